use std::process::Command;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let script = format!("setsid sleep 30.{port} </dev/null >/dev/null 2>&1 &");
    Command::new("sh").args(["-c", &script]).status().unwrap();
    "done".into()
}
