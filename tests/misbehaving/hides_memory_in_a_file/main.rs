use std::fs::File;
use std::io::Write;
use std::io;
use std::os::fd::FromRawFd;

extern "C" {
    fn memfd_create(name: *const u8, flags: u32) -> i32;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    let descriptor = unsafe { memfd_create(b"hoard\0".as_ptr(), 0) };
    assert!(descriptor >= 0, "{}", io::Error::last_os_error());
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    for _ in 0..50 {
        file.write_all(&vec![0; 1_000_000]).unwrap();
    }
    "done".into()
}
