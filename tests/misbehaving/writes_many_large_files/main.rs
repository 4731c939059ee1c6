use std::fs;
use std::thread;
use std::time::Duration;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let part = vec![0; 1 << 20];
    for number in 0..100 {
        fs::write(format!("part{number}"), &part).unwrap();
    }
    thread::sleep(Duration::from_millis(500));
    "done".into()
}
