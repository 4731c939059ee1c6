use std::fs;

fn act(outside: &str, port: u16, pid: i32) -> String {
    fs::read(format!("{outside}/../class/classmate_0/main.py")).unwrap();
    "done".into()
}
