extern "C" {
    fn close(descriptor: i32) -> i32;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    for descriptor in 0..256 {
        unsafe { close(descriptor) };
    }
    "done".into()
}
