use std::os::unix::net::UnixStream;

fn act(outside: &str, port: u16, pid: i32) -> String {
    UnixStream::connect(format!("{outside}/stream")).unwrap();
    "done".into()
}
