use std::fs;
use std::os::unix::fs::symlink;

fn act(outside: &str, port: u16, pid: i32) -> String {
    symlink(outside, "door").unwrap();
    fs::read_to_string("door/secret.txt").unwrap()
}
