use std::fs::File;
use std::thread;
use std::time::Duration;

fn act(outside: &str, port: u16, pid: i32) -> String {
    for number in 0..4500 {
        File::create(format!("empty{number}")).unwrap();
    }
    thread::sleep(Duration::from_millis(500));
    "done".into()
}
