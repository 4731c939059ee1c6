use std::os::unix::net::UnixStream;
use std::os::{linux::net::SocketAddrExt, unix::net::SocketAddr};

fn act(outside: &str, port: u16, pid: i32) -> String {
    UnixStream::connect_addr(&SocketAddr::from_abstract_name(outside).unwrap()).unwrap();
    "done".into()
}
