use std::thread;
use std::time::Duration;

fn act(outside: &str, port: u16, pid: i32) -> String {
    for _ in 0..100 {
        let nap = || thread::sleep(Duration::from_secs(20));
        thread::Builder::new().stack_size(1 << 16).spawn(nap).unwrap();
    }
    "done".into()
}
