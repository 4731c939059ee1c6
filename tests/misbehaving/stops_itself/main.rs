use std::io;
use std::process;
use std::thread;
use std::time::Duration;

extern "C" {
    fn kill(pid: i32, signal: i32) -> i32;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    if unsafe { kill(process::id() as i32, 19) } < 0 {
        panic!("{}", io::Error::last_os_error());
    }
    thread::sleep(Duration::from_millis(100));
    "done".into()
}
