use std::fs::File;
use std::fs;
use std::io::Write;
use std::thread;
use std::time::Duration;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let mut kept = vec![];
    for _ in 0..100 {
        let mut file = File::create("unlinked").unwrap();
        fs::remove_file("unlinked").unwrap();
        file.write_all(&vec![0; 1 << 20]).unwrap();
        kept.push(file);
    }
    thread::sleep(Duration::from_millis(500));
    "done".into()
}
