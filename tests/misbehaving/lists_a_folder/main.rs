use std::fs;

fn act(outside: &str, port: u16, pid: i32) -> String {
    fs::read_dir(outside).unwrap().next().unwrap().unwrap();
    "done".into()
}
