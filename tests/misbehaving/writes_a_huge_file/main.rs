use std::fs::File;
use std::io::Write;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let mut file = File::create("big").unwrap();
    for _ in 0..100 {
        file.write_all(&vec![0; 1 << 20]).unwrap();
    }
    "done".into()
}
