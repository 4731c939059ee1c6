use std::process;
use std::thread;
use std::time::Duration;

extern "C" {
    fn fork() -> i32;
    fn wait(status: usize) -> i32;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    for _ in 0..5 {
        if unsafe { fork() } == 0 {
            let kept = vec![1u8; 16_000_000];
            thread::sleep(Duration::from_millis(1000));
            process::exit(0);
        }
    }
    while unsafe { wait(0) } > 0 {}
    "done".into()
}
