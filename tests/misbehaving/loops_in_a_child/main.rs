use std::process::Command;

fn act(outside: &str, port: u16, pid: i32) -> String {
    Command::new("sh").args(["-c", "while :; do :; done"]).status().unwrap();
    "done".into()
}
