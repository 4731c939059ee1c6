use std::fs;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let path = format!("{outside}/overwrites_a_file.txt");
    fs::write(path, "changed").unwrap();
    "done".into()
}
