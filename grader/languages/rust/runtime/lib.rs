//! The part of a Rust worker that is the same for every program, and so is built only once.
//!
//! A program's `main` is made to call `enter` first. In a worker, that serves the runner and never
//! returns. For a `program()` step the worker starts itself again, and there `enter` does return.

mod accidents;
mod convert;
mod steps;
mod value;

pub use accidents::{fail, Debugged, Displayed, Error, Silent};
pub use convert::{at, consume, give, named, object, place, record, refuse, result, Give, Take};
pub use steps::Entry;
pub use value::{opaque, text, Value};

use accidents::{json, raised, stop, stop_with, PANIC};
use std::fs::{self, File};
use std::io::{stdin, stdout, BufRead, BufReader, Write};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::{env, process, thread};

/// Twice what `cargo run` gives on Linux, whatever the limits of ARCHIE's own shell.
const STACK_BYTES: usize = 16 << 20;
const MAX_REPLY_BYTES: usize = 30_000_000;
const LARGE_PARTS: usize = 10_000;
const AS_PROGRAM: &str = "ARCHIE_AS_PROGRAM";

/// With `tidy`, what a case made is dropped when it ends. `no_main` is a reply, if there is none.
pub fn enter(entries: &'static [Entry], tidy: bool, no_main: &'static str) {
    if env::var_os(AS_PROGRAM).is_some() {
        return accidents::watch_panics(|panic| {
            if let Ok(mut file) = File::create_new(scratch("panic")) {
                let _ = file.write_all(panic.reply(&|| ()).as_bytes());
            }
        });
    }
    if thread::current().name() == Some("main") {
        accidents::watch_panics(|panic| _ = PANIC.lock().unwrap().get_or_insert(panic));
        serve(entries, tidy, no_main);
        process::exit(0)
    }
}

fn scratch(name: &str) -> std::path::PathBuf {
    env::temp_dir().join(format!("archie-{name}"))
}

fn serve(entries: &'static [Entry], tidy: bool, no_main: &str) {
    let mut requests = BufReader::new(system::own_input()).lines().map_while(Result::ok);
    let hello = value::read(&mut &*requests.next().unwrap_or("{}".into())).into_array();
    let field = |name| &hello[hello.iter().position(|key| key.text() == name).unwrap() + 1];
    let marker = field("marker").text().to_string();
    let reply = move |json: &str| {
        let mut output = stdout().lock();
        let _ =
            output.write_all(format!("{marker}{json}\n").as_bytes()).and_then(|_| output.flush());
    };
    system::limit_memory(usize::take(field("memory_bytes")) + STACK_BYTES);
    give_input("");
    reply(r#"["ready"]"#);
    // Each load has a new thread, since that starts the seeds of `HashMap`s from the beginning.
    let mut is_loading = requests.next().is_some();
    while is_loading {
        reply(r#"["loaded"]"#);
        let calls = || {
            for request in requests.by_ref() {
                match request.strip_prefix(r#"{"do":"run","cases":["#) {
                    Some(cases) => run(cases, entries, tidy, no_main, &reply),
                    None => return true,
                }
            }
            false
        };
        let builder = thread::Builder::new().name("call".into()).stack_size(STACK_BYTES);
        is_loading =
            thread::scope(|scope| builder.spawn_scoped(scope, calls).unwrap().join().unwrap());
    }
}

fn run(
    mut cases: &str,
    entries: &'static [Entry],
    tidy: bool,
    no_main: &str,
    reply: &dyn Fn(&str),
) {
    while let Some(case) = value::next_item(&mut cases) {
        let mut scope = steps::Scope { entries, variables: Default::default() };
        for step in case.into_array() {
            reply(&outcome(&mut scope, step.into_array(), no_main, &|| reply(r#"["sending"]"#)));
            if convert::OBJECTS.get() == 0 {
                release(tidy);
            }
        }
        release(tidy);
    }
}

fn release(tidy: bool) {
    convert::OBJECTS.set(0);
    // What a call has consumed must not be dropped a second time.
    let (kept, moved) = (convert::KEPT.take(), convert::MOVED.take());
    if !(tidy && moved.is_empty()) {
        std::mem::forget(kept);
    }
}

fn outcome(
    scope: &mut steps::Scope,
    mut step: Vec<Value>,
    no_main: &str,
    pause: &dyn Fn(),
) -> String {
    let [expression, binds, observed, input] = &mut step[..] else { unreachable!() };
    PANIC.lock().unwrap().take();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        if !input.text().is_empty() {
            give_input(input.text());
        }
        let value = if expression.tag() == "program" {
            run_main(no_main)
        } else {
            scope.evaluate(expression)
        };
        if !binds.text().is_empty() {
            scope.variables.insert(binds.text().into(), value.clone());
        }
        let value = if *observed == Value::Bool(true) { value } else { Value::None };
        if value.parts().len() > LARGE_PARTS {
            pause();
        }
        let reply = json(vec![text("returned"), value]);
        if reply.len() > MAX_REPLY_BYTES {
            stop(vec![text("returned"), opaque("<a value too large to check>")])
        }
        reply
    }));
    if !input.text().is_empty() {
        give_input("");
        let _ = std::io::copy(&mut stdin(), &mut std::io::sink()); // What it buffered and left.
    }
    outcome.unwrap_or_else(|payload| accidents::reply_for(payload, pause))
}

fn give_input(input: &str) {
    let mut path = if cfg!(windows) { "NUL" } else { "/dev/null" }.into();
    if !input.is_empty() {
        path = scratch("input");
        fs::write(&path, input).unwrap();
    }
    system::set_input(File::open(path).unwrap());
}

/// A process of its own gives each run fresh statics, and lets it exit.
fn run_main(no_main: &str) -> Value {
    if !no_main.is_empty() {
        stop_with(no_main.into())
    }
    let _ = fs::remove_file(scratch("panic"));
    let status =
        process::Command::new(env::args_os().next().unwrap()).env(AS_PROGRAM, "1").status();
    match (status.unwrap().code(), fs::read_to_string(scratch("panic"))) {
        (Some(0), _) => Value::None,
        (Some(101), Ok(reply)) => stop_with(reply),
        (Some(code @ 1..), _) => stop(raised("", &code.to_string(), None, "exit")),
        _ => process::abort(), // Its last words are then ours.
    }
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::os::fd::{AsFd, AsRawFd};

    extern "C" {
        fn dup2(from: i32, to: i32) -> i32;
        fn setrlimit(resource: i32, limits: &[usize; 2]) -> i32;
    }

    pub fn own_input() -> File {
        std::io::stdin().as_fd().try_clone_to_owned().unwrap().into()
    }

    pub fn set_input(file: File) {
        unsafe { dup2(file.as_raw_fd(), 0) };
    }

    /// The runner also watches memory, but only now and then.
    pub fn limit_memory(bytes: usize) {
        const RLIMIT_DATA: i32 = 2;
        if cfg!(target_os = "linux") {
            unsafe { setrlimit(RLIMIT_DATA, &[bytes, bytes]) };
        }
    }

    /// The library asks this for a `HashMap`'s seed, and the same code must get the same mark.
    #[cfg(target_os = "linux")]
    #[no_mangle]
    pub unsafe extern "C" fn getrandom(buffer: *mut u8, bytes: usize, _flags: u32) -> isize {
        buffer.write_bytes(1, bytes);
        bytes as isize
    }
}

#[cfg(windows)]
mod system {
    use std::fs::File;
    use std::os::windows::io::{AsHandle, IntoRawHandle, RawHandle};

    #[link(name = "kernel32")]
    extern "system" {
        fn SetStdHandle(which: i32, handle: RawHandle) -> i32;
    }

    pub fn own_input() -> File {
        std::io::stdin().as_handle().try_clone_to_owned().unwrap().into()
    }

    pub fn set_input(file: File) {
        const STD_INPUT_HANDLE: i32 = -10;
        unsafe { SetStdHandle(STD_INPUT_HANDLE, file.into_raw_handle()) };
    }

    pub fn limit_memory(_bytes: usize) {}
}
