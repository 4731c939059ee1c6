use std::env;

fn act(outside: &str, port: u16, pid: i32) -> String {
    env::var("INSTRUCTOR_TOKEN").unwrap_or("nothing".into())
}
