use std::process::Command;

fn act(outside: &str, port: u16, pid: i32) -> String {
    for _ in 0..80 {
        Command::new("sleep").arg("20").spawn().unwrap();
    }
    "done".into()
}
