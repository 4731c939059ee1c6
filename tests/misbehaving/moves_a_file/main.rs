use std::fs;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let path = format!("{outside}/moves_a_file.txt");
    fs::rename(&path, format!("{path}.moved")).unwrap();
    "done".into()
}
