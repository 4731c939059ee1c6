use std::fs::File;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let path = format!("{outside}/creates_a_file.txt");
    File::create_new(path + ".new").unwrap();
    "done".into()
}
