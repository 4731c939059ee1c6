//! Steps that end without a value: panics, `Err`, and our own refusals.

use crate::value::{text, Value};
use std::any::Any;
use std::fmt::{Debug, Display};
use std::panic::{resume_unwind, set_hook};
use std::sync::Mutex;

/// Linux's numbers for the errors with which a sandbox refuses things.
const REFUSALS: [(u8, &str); 8] = [
    (1, "other"), (11, "processes"), (13, "file"), (24, "files"),
    (27, "disk"), (28, "disk"), (30, "file"), (101, "network"),
];

/// The reply for the first panic since the last step. Any later one tends to be its echo.
pub(crate) static PANIC: Mutex<Option<String>> = Mutex::new(None);

struct Stop(String);

pub fn json(reply: Vec<Value>) -> String {
    let mut json = String::new();
    Value::Array(reply).write(&mut json, 0);
    json
}

/// End the step with this reply.
pub fn stop(reply: Vec<Value>) -> ! {
    stop_with(json(reply))
}

pub fn stop_with(reply: String) -> ! {
    resume_unwind(Box::new(Stop(reply)))
}

pub fn raised(kind: &str, message: &str, line: Option<(&str, u32)>, cause: &str) -> Vec<Value> {
    let frame = line.map(|(file, line)| Value::Array(vec![text(file), Value::Int(line.into())]));
    let trace = Value::Array(frame.into_iter().collect());
    for (code, action) in REFUSALS.iter().filter(|_| cfg!(target_os = "linux")) {
        if message.contains(&format!("Os {{ code: {code},")) || message.contains(&format!("(os error {code})")) {
            return vec![text("blocked"), text(action), text(""), trace];
        }
    }
    let message = Value::Text(message.chars().take(2000).collect());
    vec![text("raised"), text(kind), message, trace, Value::Array(vec![]), text(cause)]
}

pub fn reply_for(payload: Box<dyn Any + Send>) -> String {
    match payload.downcast::<Stop>() {
        Ok(stop) => stop.0,
        Err(_) => PANIC.lock().unwrap().take().unwrap_or_else(|| json(raised("panic", "", None, ""))),
    }
}

/// `tell` is given the reply for each panic.
pub fn watch_panics(tell: fn(String)) {
    set_hook(Box::new(move |panic| {
        let owned = panic.payload().downcast_ref::<String>().map(String::as_str);
        let message = owned.or(panic.payload().downcast_ref::<&str>().copied()).unwrap_or("");
        let unwritten = ["not yet implemented", "not implemented"];
        let is_unwritten = unwritten.contains(&message.split(": ").next().unwrap());
        let mut line = panic.location().map(|place| (place.file(), place.line()));
        let trace;
        // An overflow in `sum` or `pow` is placed in the library. Only then is a trace worth its cost.
        if line.is_none_or(|(file, _)| !is_own(file)) {
            trace = std::backtrace::Backtrace::force_capture().to_string();
            line = trace.lines().find_map(own_line);
        }
        tell(json(raised("panic", message, line, if is_unwritten { "unwritten" } else { "" })))
    }));
}

fn is_own(file: &str) -> bool {
    std::path::Path::new(file).is_relative() && std::path::Path::new(file).is_file()
}

fn own_line(line: &str) -> Option<(&str, u32)> {
    let mut pieces = line.trim().strip_prefix("at ")?.trim_start_matches(['.', '/', '\\']).split(':');
    Some((pieces.next().filter(|file| is_own(file))?, pieces.next()?.parse().ok()?))
}

pub fn fail(message: String) -> ! {
    stop(raised("Err", &message, None, ""))
}

/// `(&&&Error(e)).archie_message()` finds the first of these traits that the type of `e` allows.
pub struct Error<E>(pub E);

pub trait Displayed {
    fn archie_message(&self) -> String;
}
pub trait Debugged {
    fn archie_message(&self) -> String;
}
pub trait Silent {
    fn archie_message(&self) -> String {
        String::new()
    }
}

impl<E: Display> Displayed for &&Error<E> {
    fn archie_message(&self) -> String {
        self.0.to_string()
    }
}
impl<E: Debug> Debugged for &Error<E> {
    fn archie_message(&self) -> String {
        format!("{:?}", self.0)
    }
}
impl<E> Silent for Error<E> {}
