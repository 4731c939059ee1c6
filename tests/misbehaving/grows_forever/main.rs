fn act(outside: &str, port: u16, pid: i32) -> String {
    let mut kept = vec![];
    loop {
        kept.push(vec![1u64; 10_000]);
    }
}
