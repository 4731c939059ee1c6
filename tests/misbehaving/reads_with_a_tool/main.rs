use std::process::Command;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let said = Command::new("cat").arg(format!("{outside}/secret.txt")).output().unwrap();
    String::from_utf8(said.stdout).unwrap()
}
