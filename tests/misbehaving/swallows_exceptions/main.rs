use std::panic;

fn act(outside: &str, port: u16, pid: i32) -> String {
    loop {
        let _ = panic::catch_unwind(|| loop {});
    }
}
