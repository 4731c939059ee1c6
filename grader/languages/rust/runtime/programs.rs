//! A program's arguments and files, and its side of a dialogue.

use crate::accidents::{raised, stop};
use crate::value::{text, Value};
use std::path::Path;
use std::process::Command;
use std::{fs, io};

const IN_DIALOGUE: &str = "ARCHIE_IN_DIALOGUE";
const STOPS_TO_WAIT: &str = "stops";

/// Lay out the files of a `programwith` step, and tell the command the rest.
pub fn prepare(step: &Value, command: &mut Command) {
    let [_, arguments, files, is_dialogue, stops_to_wait] = step.array() else { return };
    command.args(arguments.array().iter().map(Value::text));
    for file in files.array() {
        let path = Path::new(".").join(file.array()[0].text());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, file.array()[1].text()).unwrap();
    }
    if *is_dialogue == Value::Bool(true) {
        let ending = if *stops_to_wait == Value::Bool(true) { STOPS_TO_WAIT } else { "ends" };
        command.env(IN_DIALOGUE, ending).stderr(io::stdout());
    }
}

pub fn file_text(name: &str) -> Value {
    match fs::read(name) {
        Ok(bytes) => text(&String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n")),
        Err(error) => stop(raised("", &format!("{name}: {error}"), None, "")),
    }
}

#[cfg(unix)]
pub use keyboard::join_dialogue;

#[cfg(not(unix))]
pub fn join_dialogue() {}

/// In a dialogue, input comes a line at a time, and the output has a mark where each was read.
#[cfg(unix)]
mod keyboard {
    use std::ffi::c_void;
    use std::io::{stdout, Write};
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::{env, process};

    const READ_MARK: &[u8] = b"\x05";

    static IS_ON: AtomicBool = AtomicBool::new(false);
    static STOPS: AtomicBool = AtomicBool::new(false);
    static IS_WITHIN_LINE: AtomicBool = AtomicBool::new(false);

    #[repr(C)]
    struct Span {
        start: *mut c_void,
        bytes: usize,
    }

    extern "C" {
        fn readv(descriptor: i32, spans: *const Span, count: i32) -> isize;
    }

    pub fn join_dialogue() {
        if let Ok(ending) = env::var(super::IN_DIALOGUE) {
            IS_ON.store(true, Relaxed);
            STOPS.store(ending == super::STOPS_TO_WAIT, Relaxed);
        }
    }

    /// This stands in front of the C library's own.
    #[no_mangle]
    pub unsafe extern "C" fn read(descriptor: i32, start: *mut c_void, bytes: usize) -> isize {
        if descriptor != 0 || bytes == 0 || !IS_ON.load(Relaxed) {
            return readv(descriptor, &Span { start, bytes }, 1);
        }
        let mut count = 0;
        while count < bytes && readv(0, &Span { start: start.add(count), bytes: 1 }, 1) == 1 {
            if !IS_WITHIN_LINE.swap(true, Relaxed) {
                mark_read();
            }
            count += 1;
            if *start.cast::<u8>().add(count - 1) == b'\n' {
                IS_WITHIN_LINE.store(false, Relaxed);
                break;
            }
        }
        if count == 0 && STOPS.load(Relaxed) {
            mark_read();
            process::exit(0)
        }
        count as isize
    }

    /// It goes through the program's own buffer, so a prompt that was not flushed comes first.
    fn mark_read() {
        let _ = stdout().write_all(READ_MARK);
        let _ = stdout().flush();
    }
}
