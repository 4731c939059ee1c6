fn act(outside: &str, port: u16, pid: i32) -> String {
    loop {
        println!("{}", "spam".repeat(100));
    }
}
