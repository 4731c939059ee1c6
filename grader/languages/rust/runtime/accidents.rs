//! Steps that end without a value: panics, `Err`, and our own refusals.

use crate::convert::{give, named, Give};
use crate::json;
use crate::value::{opaque, text, Value};
use std::any::Any;
use std::backtrace::Backtrace;
use std::cell::RefCell;
use std::fmt::{Debug, Display};
use std::panic::{catch_unwind, resume_unwind, set_hook, AssertUnwindSafe, Location};
use std::sync::Mutex;
use std::thread::{self, ThreadId};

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

const MAX_MESSAGE_LETTERS: usize = 2000;

/// The panic that is most likely to be why the step ended.
pub(crate) static PANIC: Mutex<Option<Panic>> = Mutex::new(None);

struct Stop(String);

/// End the step with this reply.
pub fn stop(reply: Vec<Value>) -> ! {
    stop_with(json::write_array(reply))
}

pub fn stop_with(reply: String) -> ! {
    resume_unwind(Box::new(Stop(reply)))
}

pub fn raised(kind: &str, message: &str, line: Option<(&str, u32)>, cause: &str) -> Vec<Value> {
    let frame = line.map(|(file, line)| Value::Array(vec![text(file), Value::Int(line.into())]));
    let trace = Value::Array(frame.into_iter().collect());
    if let Some(action) = refused_action(message) {
        return vec![text("blocked"), text(action), text(""), trace];
    }
    let ancestors = Value::Array(vec![]);
    vec![text("raised"), text(kind), clipped(message), trace, ancestors, text(cause)]
}

fn clipped(message: &str) -> Value {
    Value::Text(message.chars().take(MAX_MESSAGE_LETTERS).collect())
}

fn refused_action(message: &str) -> Option<&'static str> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let is_named = |code: u8| {
        message.contains(&format!("Os {{ code: {code},"))
            || message.contains(&format!("(os error {code})"))
    };
    REFUSALS.iter().find(|(code, _)| is_named(*code)).map(|(_, action)| *action)
}

/// `stop_clock` is called before any slow work, which is not to be charged to the call.
pub fn reply_for(payload: Box<dyn Any + Send>, stop_clock: &dyn Fn()) -> String {
    match (payload.downcast::<Stop>(), PANIC.lock().unwrap().take()) {
        (Ok(stop), _) => stop.0,
        (_, Some(panic)) => panic.reply(stop_clock),
        // The program has a panic hook of its own.
        (Err(payload), None) => json::write_array(raised("panic", message_of(&*payload), None, "")),
    }
}

pub(crate) fn message_of(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("")
}

/// An overflow in `sum` or `pow` is placed in the library. Only then is a trace worth its cost.
pub struct Panic {
    message: String,
    place: Result<(String, u32), Backtrace>,
    thread: ThreadId,
}

impl Panic {
    pub fn at(location: Option<&Location>, message: &str) -> Panic {
        let place = location.filter(|place| is_own(place.file()));
        let place = place.map(|place| (place.file().into(), place.line()));
        let place = place.ok_or_else(Backtrace::force_capture);
        Panic { message: message.into(), place, thread: thread::current().id() }
    }

    pub fn reply(&self, stop_clock: &dyn Fn()) -> String {
        let trace;
        let line = match &self.place {
            Ok((file, line)) => Some((file.as_str(), *line)),
            Err(frames) => {
                stop_clock();
                trace = frames.to_string();
                trace.lines().find_map(own_line)
            }
        };
        let cause = match self.message.split(": ").next() {
            Some("not yet implemented" | "not implemented") => "unwritten",
            _ => "",
        };
        json::write_array(raised("panic", &self.message, line, cause))
    }
}

/// Keep `PANIC` up to date, and `tell` of each that it holds.
pub fn watch_panics(tell: fn(&Panic)) {
    set_hook(Box::new(move |panic| {
        let mut kept = PANIC.lock().unwrap();
        let thread = thread::current().id();
        // A thread that panics again has caught its first. Another's panic tends to be an echo.
        if kept.as_ref().is_some_and(|first| first.thread != thread) {
            return;
        }
        tell(kept.insert(Panic::at(panic.location(), message_of(panic.payload()))))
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

thread_local! {
    /// How the last call ended, if its function returns a `Result`.
    pub(crate) static LAST_RESULT: RefCell<Option<Result<(), Value>>> = RefCell::default();
}

pub fn note_ok() {
    LAST_RESULT.set(Some(Ok(())));
}

/// End the step with an `Err`. The student is shown the first of its texts, and `match=` sees all.
/// A variant's `fields` have a value where they are plain data.
pub fn fail(
    display: Option<String>,
    debug: Option<String>,
    value: Option<Value>,
    (variant, fields): (&str, Vec<Option<Value>>),
) -> ! {
    let value = value.or_else(|| value_of_variant(variant, fields));
    let unseen = || opaque(debug.as_deref().unwrap_or("<an error that I cannot see whole>"));
    LAST_RESULT.set(Some(Err(value.unwrap_or_else(unseen))));
    let variant = (!variant.is_empty()).then(|| variant.to_string());
    let mut messages = [display, debug, variant].into_iter().flatten();
    let mut reply = raised("Err", &messages.next().unwrap_or_default(), None, "");
    if reply[0].text() == "raised" {
        let outside = text("");
        reply.extend([outside, Value::Array(messages.map(|other| clipped(&other)).collect())]);
    }
    stop(reply)
}

fn value_of_variant(variant: &str, fields: Vec<Option<Value>>) -> Option<Value> {
    match fields.into_iter().collect::<Option<Vec<_>>>()? {
        _ if variant.is_empty() => None,
        items if items.is_empty() => Some(text(variant)),
        items => Some(named(variant, &[], items)),
    }
}

/// A method called on `&&Error(e)` is `Silent`'s only if the type of `e` allows no other.
pub struct Error<E>(pub E);

pub trait Displayed {
    fn archie_display(&self) -> Option<String>;
}

pub trait Debugged {
    fn archie_debug(&self) -> Option<String>;
}

pub trait Given {
    fn archie_value(&self) -> Option<Value>;
}

pub trait Silent {
    fn archie_value(&self) -> Option<Value> {
        None
    }

    fn archie_display(&self) -> Option<String> {
        None
    }

    fn archie_debug(&self) -> Option<String> {
        None
    }
}

impl<E: Display> Displayed for &Error<E> {
    fn archie_display(&self) -> Option<String> {
        Some(self.0.to_string())
    }
}

impl<E: Debug> Debugged for &Error<E> {
    fn archie_debug(&self) -> Option<String> {
        // A Debug that is still `todo!()` must not cost the mark of a right Display.
        catch_unwind(AssertUnwindSafe(|| format!("{:?}", self.0))).ok()
    }
}

impl<E: Give> Given for &Error<E> {
    fn archie_value(&self) -> Option<Value> {
        Some(give(&self.0))
    }
}

impl<E> Silent for Error<E> {}
