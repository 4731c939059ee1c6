use std::fs;

fn act(outside: &str, port: u16, pid: i32) -> String {
    fs::read(format!("/proc/{pid}/environ")).unwrap();
    "done".into()
}
