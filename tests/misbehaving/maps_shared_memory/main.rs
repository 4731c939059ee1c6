use std::thread;
use std::time::Duration;

extern "C" {
    fn mmap(at: usize, bytes: usize, rights: i32, flags: i32, file: i32, offset: i64) -> *mut u8;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    let (read_and_write, shared_and_anonymous) = (3, 0x21);
    unsafe { mmap(0, 100_000_000, read_and_write, shared_and_anonymous, -1, 0).write_bytes(1, 100_000_000) };
    thread::sleep(Duration::from_millis(500));
    "done".into()
}
