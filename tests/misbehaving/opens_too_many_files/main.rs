use std::fs::File;

fn act(outside: &str, port: u16, pid: i32) -> String {
    let kept: Vec<_> = (0..500).map(|_| File::open(".").unwrap()).collect();
    "done".into()
}
