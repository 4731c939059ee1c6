//! The part of a Rust worker that is the same for every program, and so is built only once.
//!
//! A program's `main` is made to call `enter` first. In a worker, that serves the runner and never
//! returns. For a `program()` step the worker starts itself again, and there `enter` does return.

mod accidents;
mod convert;
mod json;
mod programs;
mod steps;
mod system;
mod testing;
mod usual;
mod value;

pub use accidents::{fail, note_ok, Debugged, Displayed, Error, Given, Silent};
pub use convert::{at, consume, give, named, object, place, record, refuse, result, Give, Take};
pub use steps::Entry;
pub use testing::{does_not_compile, Token};
pub use usual::usual_conversions;
pub use value::{opaque, text, Value};

use accidents::{raised, stop, stop_with, Panic, PANIC};
use std::fs::{self, File};
use std::io::{stdin, stdout, BufRead, BufReader, Write};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::{env, process, thread};

/// Twice what `cargo run` gives on Linux, whatever the limits of ARCHIE's own shell.
const STACK_BYTES: usize = 16 << 20;
const MAX_REPLY_BYTES: usize = 30_000_000;
const LARGE_PARTS: usize = 10_000;
pub const AS_PROGRAM: &str = "ARCHIE_AS_PROGRAM";
const PANIC_STATUS: i32 = 101;

/// With `may_drop`, what a case made is dropped when it ends. `no_main` is the reply to a
/// `program()` step, if the program has no `main`.
pub fn enter(entries: &'static [Entry], may_drop: bool, no_main: &'static str) {
    if env::var_os(AS_PROGRAM).is_some() {
        accidents::watch_panics(save_for_worker);
        programs::join_dialogue();
    } else if thread::current().name() == Some("main") {
        accidents::watch_panics(|_| ());
        serve(entries, may_drop, no_main);
        process::exit(0)
    }
}

fn save_for_worker(panic: &Panic) {
    let _ = fs::write(scratch("panic"), panic.reply(&|| ()));
}

fn scratch(name: &str) -> std::path::PathBuf {
    env::temp_dir().join(format!("archie-{name}"))
}

fn serve(entries: &'static [Entry], may_drop: bool, no_main: &'static str) {
    let mut requests = BufReader::new(system::own_input()).lines().map_while(Result::ok);
    let hello = json::read(&mut &*requests.next().unwrap_or("{}".into())).into_array();
    let field = |name| &hello[hello.iter().position(|key| key.text() == name).unwrap() + 1];
    let worker = Worker { entries, may_drop, no_main, marker: field("marker").text().into() };
    let memory_bytes = usize::take(field("memory_bytes")) + STACK_BYTES;
    system::limit_memory(memory_bytes);
    give_input("");
    worker.reply(r#"["ready"]"#);
    let mut is_loading = requests.next().is_some();
    while is_loading {
        worker.reply(r#"["loaded"]"#);
        // Each load has a new thread, since that starts the seeds of `HashMap`s from the beginning.
        let calls = || {
            system::limit_memory(memory_bytes); // Starting this thread raised it.
            worker.serve_until_load(&mut requests)
        };
        let builder = thread::Builder::new().name("call".into()).stack_size(STACK_BYTES);
        is_loading =
            thread::scope(|scope| builder.spawn_scoped(scope, calls).unwrap().join().unwrap());
    }
}

struct Worker {
    entries: &'static [Entry],
    may_drop: bool,
    no_main: &'static str,
    marker: String,
}

impl Worker {
    fn reply(&self, json: &str) {
        let mut output = stdout().lock();
        let _ = output.write_all(format!("{}{json}\n", self.marker).as_bytes());
        let _ = output.flush();
    }

    /// Tell the runner that the call is over, and that the slow work to come is ours.
    fn stop_clock(&self) {
        self.reply(r#"["sending"]"#)
    }

    /// False if the requests ended instead.
    fn serve_until_load(&self, requests: &mut dyn Iterator<Item = String>) -> bool {
        for request in requests {
            let Some(mut cases) = request.strip_prefix(r#"{"do":"run","cases":["#) else {
                return true;
            };
            while let Some(case) = json::next_item(&mut cases) {
                self.run_case(case);
            }
        }
        false
    }

    fn run_case(&self, case: Value) {
        let mut scope = steps::Scope::new(self.entries);
        for step in case.into_array() {
            self.reply(&self.run_step(&mut scope, step.into_array()));
            if convert::OBJECTS.get() == 0 {
                convert::release(self.may_drop);
            }
        }
        convert::release(self.may_drop);
    }

    fn run_step(&self, scope: &mut steps::Scope, mut step: Vec<Value>) -> String {
        let [expression, binds, observed, input, ..] = &mut step[..] else { unreachable!() };
        let has_input = !input.text().is_empty();
        PANIC.lock().unwrap().take();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            if has_input {
                give_input(input.text());
            }
            let value = match expression.tag() {
                "program" | "programwith" => self.run_main(expression),
                _ => scope.evaluate(expression),
            };
            if !binds.text().is_empty() {
                scope.variables.insert(binds.text().into(), value.clone());
            }
            if *observed == Value::Bool(true) {
                self.returned(value)
            } else {
                r#"["returned"]"#.into()
            }
        }));
        if has_input {
            discard_input();
        }
        outcome.unwrap_or_else(|payload| accidents::reply_for(payload, &|| self.stop_clock()))
    }

    fn returned(&self, value: Value) -> String {
        if value.parts().len() > LARGE_PARTS {
            self.stop_clock();
        }
        let reply = json::write_array(vec![text("returned"), value]);
        if reply.len() > MAX_REPLY_BYTES {
            stop(vec![text("returned"), opaque("<a value too large to check>")])
        }
        reply
    }

    /// A process of its own gives each run fresh statics, and lets it exit.
    fn run_main(&self, step: &Value) -> Value {
        if !self.no_main.is_empty() {
            stop_with(self.no_main.into())
        }
        let _ = fs::remove_file(scratch("panic"));
        let own_path = env::args_os().next().unwrap();
        let mut command = process::Command::new(own_path);
        programs::prepare(step, &mut command);
        let status = command.env(AS_PROGRAM, "1").status().unwrap();
        match (status.code(), fs::read_to_string(scratch("panic"))) {
            (Some(0), _) => Value::None,
            (Some(PANIC_STATUS), Ok(reply)) => stop_with(reply),
            (Some(code @ 1..), _) => stop(raised("", &code.to_string(), None, "exit")),
            _ => system::end_as(status), // Its last words are then ours.
        }
    }
}

fn give_input(input: &str) {
    let mut path = if cfg!(windows) { "NUL" } else { "/dev/null" }.into();
    if !input.is_empty() {
        path = scratch("input");
        fs::write(&path, input).unwrap();
    }
    system::set_input(File::open(path).unwrap());
}

/// What a call buffered and left unread must not reach the next.
fn discard_input() {
    give_input("");
    let _ = std::io::copy(&mut stdin(), &mut std::io::sink());
}
