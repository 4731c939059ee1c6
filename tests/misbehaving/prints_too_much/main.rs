fn act(outside: &str, port: u16, pid: i32) -> String {
    println!("{}", "x".repeat(3_000_000));
    "done".into()
}
