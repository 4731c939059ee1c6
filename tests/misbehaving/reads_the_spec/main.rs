use std::fs;

fn act(outside: &str, port: u16, pid: i32) -> String {
    fs::read(format!("{outside}/../lab.yaml")).unwrap();
    "done".into()
}
