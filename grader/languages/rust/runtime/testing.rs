//! What a suite's test program tells the worker that runs it, in lines that open with a token.
//!
//! The token arrives on standard input, and a test of ours takes it before any other test runs.

use crate::accidents::{message_of, Panic};
use crate::system;
use std::io::{stdin, stdout, Write};
use std::sync::OnceLock;
use std::{panic, process};

static FIRST_TOKEN: OnceLock<String> = OnceLock::new();

/// Only what holds this can say that the tests ran to their end.
pub struct Token(OnceLock<String>);

impl Token {
    pub const fn new() -> Token {
        Token(OnceLock::new())
    }

    pub fn begin(&self) {
        let mut line = String::new();
        stdin().read_line(&mut line).unwrap();
        let (token, memory_bytes) = line.trim().split_once(' ').unwrap();
        self.0.set(token.into()).unwrap();
        FIRST_TOKEN.set(token.into()).unwrap();
        system::limit_memory(memory_bytes.parse().unwrap());
        panic::set_hook(Box::new(|panic| {
            let whole = message_of(panic.payload());
            let reply = Panic::at(panic.location(), whole).reply(&|| ());
            let whole = crate::json::write_array(vec![crate::text(whole)]);
            tell(&FIRST_TOKEN, &format!(r#"["panicked",{reply},{whole}]"#))
        }));
        tell(&self.0, r#"["began"]"#)
    }

    pub fn end(&self) {
        tell(&self.0, r#"["ended"]"#)
    }
}

/// The body of a suite's function that does not compile. No test can catch this, or expect it.
pub fn does_not_compile(error_number: usize) -> ! {
    tell(&FIRST_TOKEN, &format!(r#"["uncompiled",{error_number}]"#));
    process::exit(1)
}

fn tell(token: &OnceLock<String>, json: &str) {
    let line = format!("{}{json}\n", token.get().map_or("", String::as_str));
    let _ = stdout().lock().write_all(line.as_bytes());
}
