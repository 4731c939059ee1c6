fn act(outside: &str, port: u16, pid: i32) -> String {
    loop {
        eprint!("{}", "x".repeat(4096));
    }
}
