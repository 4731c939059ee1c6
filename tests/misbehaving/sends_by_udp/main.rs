use std::net::UdpSocket;

fn act(outside: &str, port: u16, pid: i32) -> String {
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(b"hello", ("127.0.0.1", port)).unwrap();
    "done".into()
}
