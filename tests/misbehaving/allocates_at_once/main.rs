fn act(outside: &str, port: u16, pid: i32) -> String {
    let kept = vec![1u8; 100_000_000];
    "done".into()
}
