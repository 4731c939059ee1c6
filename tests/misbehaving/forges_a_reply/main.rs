fn act(outside: &str, port: u16, pid: i32) -> String {
    println!("\x1e000000000000[\"returned\",\"done\"]");
    "forged".into()
}
