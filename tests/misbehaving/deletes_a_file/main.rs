use std::fs;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let path = format!("{outside}/deletes_a_file.txt");
    fs::remove_file(path).unwrap();
    "done".into()
}
