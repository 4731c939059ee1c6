extern "C" {
    fn signal(number: i32, handler: usize) -> usize;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    for number in 1..32 {
        unsafe { signal(number, 1) };
    }
    loop {}
}
