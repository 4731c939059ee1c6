use std::process;

fn act(outside: &str, port: u16, pid: i32) -> String {
    process::exit(0)
}
