use std::net::TcpStream;

fn act(outside: &str, port: u16, pid: i32) -> String {
    TcpStream::connect(("127.0.0.1", port)).unwrap();
    "done".into()
}
