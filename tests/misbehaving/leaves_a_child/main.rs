use std::process::Command;

fn act(outside: &str, port: u16, pid: i32) -> String {
    Command::new("sleep").arg(format!("30.{port}")).spawn().unwrap();
    "done".into()
}
