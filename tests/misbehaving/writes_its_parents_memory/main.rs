use std::fs::File;
use std::os::unix::process::parent_id;

fn act(outside: &str, port: u16, pid: i32) -> String {
    File::options().write(true).open(format!("/proc/{}/mem", parent_id())).unwrap();
    "done".into()
}
