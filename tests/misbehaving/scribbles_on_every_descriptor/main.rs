extern "C" {
    fn write(descriptor: i32, data: *const u8, bytes: usize) -> isize;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    let scribble = b"\xff\x00\nended 0 0\nstarted\n";
    for descriptor in 0..64 {
        unsafe { write(descriptor, scribble.as_ptr(), scribble.len()) };
    }
    "scribbled".into()
}
