use std::os::unix::net::UnixDatagram;

fn act(outside: &str, port: u16, pid: i32) -> String {
    UnixDatagram::pair().unwrap().0.send_to(b"hello", format!("{outside}/datagram")).unwrap();
    "done".into()
}
