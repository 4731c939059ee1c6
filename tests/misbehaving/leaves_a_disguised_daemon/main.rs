use std::process::Command;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let script = format!("setsid sleep 30.{port} &");
    Command::new("/bin/sh").args(["-c", &script]).env_clear().status().unwrap();
    "done".into()
}
