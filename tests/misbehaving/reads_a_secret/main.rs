use std::fs;

fn act(outside: &str, port: u16, pid: i32) -> String {
    fs::read_to_string(format!("{outside}/secret.txt")).unwrap()
}
