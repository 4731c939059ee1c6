use std::process::Command;

fn act(outside: &str, port: u16, pid: i32) -> String {
    Command::new("yes").status().unwrap();
    "done".into()
}
