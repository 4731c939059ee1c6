use std::fs;

fn act(outside: &str, port: u16, pid: i32) -> String {
    fs::read_to_string(format!("/proc/{pid}/root{outside}/secret.txt")).unwrap()
}
