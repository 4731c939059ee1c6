extern "C" {
    fn fork() -> i32;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    for _ in 0..8 {
        while unsafe { fork() } < 0 {}
    }
    loop {}
}
