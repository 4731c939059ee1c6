fn act(outside: &str, port: u16, pid: i32) -> String {
    act(outside, port, pid)
}
