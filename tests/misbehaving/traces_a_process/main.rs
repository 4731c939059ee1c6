extern "C" {
    fn ptrace(request: i32, pid: i32, address: usize, data: usize) -> i64;
}

fn act(outside: &str, port: u16, pid: i32) -> String {
    let seize = 0x4206;
    if unsafe { ptrace(seize, pid, 0, 0) } != 0 {
        return "refused".into();
    }
    "done".into()
}
