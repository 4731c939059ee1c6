use std::fs;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let path = format!("{outside}/links_to_a_file.txt");
    fs::hard_link(path, "mine").unwrap();
    "done".into()
}
