use std::io;

extern "C" {
    fn kill(pid: i32, signal: i32) -> i32;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    if unsafe { kill(-pid, 15) } < 0 {
        panic!("{}", io::Error::last_os_error());
    }
    "done".into()
}
