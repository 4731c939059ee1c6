use std::thread;
use std::time::Duration;

fn act(outside: &str, port: u16, pid: i32) -> String {
    thread::sleep(Duration::from_secs(600));
    "done".into()
}
