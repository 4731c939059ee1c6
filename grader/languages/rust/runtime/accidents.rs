//! Steps that end without a value: panics, `Err`, and our own refusals.

use crate::value::{text, Value};
use std::any::Any;
use std::backtrace::Backtrace;
use std::fmt::{Debug, Display};
use std::panic::{resume_unwind, set_hook};
use std::sync::Mutex;

/// Linux's numbers for the errors with which a sandbox refuses things.
const REFUSALS: [(u8, &str); 11] = [
    (1, "other"),
    (3, "process"),
    (11, "processes"),
    (13, "file"),
    (18, "file"),
    (24, "files"),
    (27, "disk"),
    (28, "disk"),
    (30, "file"),
    (38, "other"),
    (101, "network"),
];

/// The first panic since the last step. Any later one tends to be its echo.
pub(crate) static PANIC: Mutex<Option<Panic>> = Mutex::new(None);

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
        if message.contains(&format!("Os {{ code: {code},"))
            || message.contains(&format!("(os error {code})"))
        {
            return vec![text("blocked"), text(action), text(""), trace];
        }
    }
    let message = Value::Text(message.chars().take(2000).collect());
    vec![text("raised"), text(kind), message, trace, Value::Array(vec![]), text(cause)]
}

/// `pause` is called before any slow work, which is not to be charged to the call.
pub fn reply_for(payload: Box<dyn Any + Send>, pause: &dyn Fn()) -> String {
    match (payload.downcast::<Stop>(), PANIC.lock().unwrap().take()) {
        (Ok(stop), _) => stop.0,
        (_, Some(panic)) => panic.reply(pause),
        _ => json(raised("panic", "", None, "")),
    }
}

/// An overflow in `sum` or `pow` is placed in the library. Only then is a trace worth its cost.
pub struct Panic {
    message: String,
    place: Result<(String, u32), Backtrace>,
}

impl Panic {
    pub fn reply(&self, pause: &dyn Fn()) -> String {
        let trace;
        let line = match &self.place {
            Ok((file, line)) => Some((file.as_str(), *line)),
            Err(frames) => {
                pause();
                trace = frames.to_string();
                trace.lines().find_map(own_line)
            }
        };
        let start = self.message.split(": ").next();
        let is_unwritten = matches!(start, Some("not yet implemented" | "not implemented"));
        json(raised("panic", &self.message, line, if is_unwritten { "unwritten" } else { "" }))
    }
}

pub fn watch_panics(tell: fn(Panic)) {
    set_hook(Box::new(move |panic| {
        let owned = panic.payload().downcast_ref::<String>().map(String::as_str);
        let message = owned.or(panic.payload().downcast_ref::<&str>().copied()).unwrap_or("");
        let place = panic.location().filter(|place| is_own(place.file()));
        let place = place.map(|place| (place.file().into(), place.line()));
        tell(Panic { message: message.into(), place: place.ok_or_else(Backtrace::force_capture) })
    }));
}

fn is_own(file: &str) -> bool {
    std::path::Path::new(file).is_relative() && std::path::Path::new(file).is_file()
}

fn own_line(line: &str) -> Option<(&str, u32)> {
    let mut pieces =
        line.trim().strip_prefix("at ")?.trim_start_matches(['.', '/', '\\']).split(':');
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
