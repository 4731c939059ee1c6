fn act(outside: &str, port: u16, pid: i32) -> String {
    unsafe { (8 as *mut u8).write_volatile(1) };
    "done".into()
}
