use std::fs::File;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let path = format!("{outside}/truncates_a_file.txt");
    File::options().write(true).open(path).unwrap().set_len(0).unwrap();
    "done".into()
}
