extern "C" {
    fn clock() -> i64;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    while unsafe { clock() } < 600_000 {}
    "done".into()
}
