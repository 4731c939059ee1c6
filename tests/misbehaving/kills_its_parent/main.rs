use std::io;
use std::os::unix::process::parent_id;

extern "C" {
    fn kill(pid: i32, signal: i32) -> i32;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    if unsafe { kill(parent_id() as i32, 9) } < 0 {
        panic!("{}", io::Error::last_os_error());
    }
    "done".into()
}
