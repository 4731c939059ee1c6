use std::thread;

fn act(outside: &str, port: u16, pid: i32) -> String {
    thread::spawn(|| loop {}).join().unwrap()
}
