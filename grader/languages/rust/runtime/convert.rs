//! Between values and the types that a program chose. The driver adds the program's own types.
//!
//! What is lent to the program, or made by it, is kept while anything could refer to it. So every
//! reference here can claim to be `'static`, and so fit any lifetime in a signature.
//!
//! What may be inlined is compiled again for every program, so most of this may not be.

use crate::accidents::{stop, stop_with};
use crate::value::{node, opaque, text, Value};
use std::alloc::{alloc, handle_alloc_error, Layout};
use std::any::type_name;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::{hash::Hash, mem::ManuallyDrop, rc::Rc, sync::Arc};

/// Far deeper than the judge looks, yet an end to a structure that holds itself.
const MAX_DEPTH: usize = 5000;

thread_local! {
    static KEPT: RefCell<Vec<Box<dyn Give>>> = RefCell::default();
    /// What the current call has borrowed mutably, by the value that it was made from.
    pub(crate) static LENT: RefCell<Vec<(*const Value, *const dyn Give)>> = RefCell::default();
    /// The objects that calls have consumed, each with the reply to any later use.
    static MOVED: RefCell<Vec<(Value, &'static str)>> = RefCell::default();
    static DEPTH: Cell<usize> = Cell::new(0);
    /// How many objects the current case has been given.
    pub(crate) static OBJECTS: Cell<usize> = Cell::new(0);
}

pub trait Give {
    fn give(&self) -> Value;
}

pub trait Take: Give + Sized + 'static {
    fn take(value: &Value) -> Self;

    fn lend(value: &Value, mutably: bool) -> &'static mut Self {
        let thing = ManuallyDrop::new(Self::take(value));
        unsafe { &mut *(lend(value, &raw const thing as *const Self, mutably) as *mut Self) }
    }
}

/// Indexing would compile a check of its bounds into every line of the driver.
#[inline(never)]
pub fn at(values: &[Value], position: usize) -> &Value {
    &values[position]
}

pub fn give(thing: &dyn Give) -> Value {
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let value = if depth < MAX_DEPTH { thing.give() } else { opaque("<nested too deeply>") };
    DEPTH.set(depth);
    value
}

/// A call's result, which lives on if there are objects in it.
#[inline(never)]
pub fn result<T: Give + 'static>(thing: T) -> Value {
    let thing = ManuallyDrop::new(thing);
    unsafe { result_at(&raw const thing as *const T) }
}

unsafe fn result_at(thing: *const dyn Give) -> Value {
    let before = OBJECTS.get();
    DEPTH.set(0);
    let value = give(&*keep(thing));
    if OBJECTS.get() == before {
        drop(KEPT.with_borrow_mut(Vec::pop));
    }
    value
}

/// Move a thing to the heap. `Box::new` would be compiled anew for each type of each program.
unsafe fn keep(mut thing: *const dyn Give) -> *mut dyn Give {
    let layout = Layout::for_value(&*thing);
    let place = if layout.size() > 0 { alloc(layout) } else { layout.align() as *mut u8 };
    if place.is_null() {
        handle_alloc_error(layout);
    }
    place.copy_from_nonoverlapping(thing.cast(), layout.size());
    let address = (&raw mut thing).cast::<*mut u8>();
    assert_eq!(*address, thing as *mut u8, "a wide pointer starts with its address");
    *address = place;
    KEPT.with_borrow_mut(|kept| kept.push(Box::from_raw(thing.cast_mut())));
    thing.cast_mut()
}

unsafe fn lend(value: &Value, thing: *const dyn Give, mutably: bool) -> *mut () {
    let place = keep(thing);
    if mutably {
        LENT.with_borrow_mut(|lent| lent.push((value, place)));
    }
    place.cast()
}

/// Let go of all that calls have made or been lent.
pub(crate) fn release(may_drop: bool) {
    OBJECTS.set(0);
    let (kept, moved) = (KEPT.take(), MOVED.take());
    // What a call has consumed must not be dropped a second time.
    if !may_drop || !moved.is_empty() {
        std::mem::forget(kept);
    }
}

pub fn refuse<T>(value: &Value) -> T {
    cannot_hold(value, type_name::<T>())
}

fn cannot_hold(value: &Value, holder: &str) -> ! {
    stop(vec![text("cannothold"), value.clone(), text(&without_paths(holder))])
}

/// `alloc::vec::Vec<program::Pet>` becomes `Vec<Pet>`.
fn without_paths(type_name: &str) -> String {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut pieces: Vec<_> = type_name.split("::").collect();
    let last = pieces.pop().unwrap();
    let start: String = pieces.iter().map(|piece| piece.trim_end_matches(is_in_name)).collect();
    start + last
}

/// With no name, it is a tuple.
pub fn record(name: &str, fields: &[&str], things: &[&dyn Give]) -> Value {
    named(name, fields, things.iter().map(|thing| give(*thing)).collect())
}

pub fn named(name: &str, fields: &[&str], items: Vec<Value>) -> Value {
    if name.is_empty() {
        return node("list", items);
    }
    let fields = fields.iter().map(|field| text(field)).collect();
    Value::Array(vec![text("record"), text(name), Value::Array(items), Value::Array(fields)])
}

pub fn object(class: &'static str, place: *const ()) -> Value {
    OBJECTS.set(OBJECTS.get() + 1);
    Value::Object(class, place as *mut ())
}

pub fn place(value: &Value, class: &str) -> *mut () {
    MOVED.with_borrow(|moved| {
        if let Some((_, reply)) = moved.iter().find(|(object, _)| object == value) {
            stop_with(reply.to_string())
        }
    });
    match value {
        Value::Object(found, place) if *found == class => *place,
        _ => cannot_hold(value, class),
    }
}

/// As `place`, for a call that takes the object away.
pub fn consume(value: &Value, class: &str) -> *mut () {
    let place = place(value, class);
    MOVED.with_borrow_mut(|moved| moved.push((value.clone(), crate::steps::UNFIT.get())));
    place
}

fn items<T: Take>(value: &Value, kind: &str) -> Vec<T> {
    if !value.is(kind) && !value.is("list") {
        return refuse(value);
    }
    let mut items = Vec::with_capacity(value.parts().len());
    for part in value.parts() {
        items.push(T::take(part));
    }
    items
}

fn listed<'a, T: Give + 'a>(tag: &str, things: impl IntoIterator<Item = &'a T>) -> Value {
    let mut things = things.into_iter();
    gather(tag, &mut || things.next().map(|thing| thing as &dyn Give))
}

fn gather<'a>(tag: &str, next: &mut dyn FnMut() -> Option<&'a dyn Give>) -> Value {
    node(tag, std::iter::from_fn(next).map(give).collect())
}

macro_rules! takes {
    ($([$($generics:tt)*] $kind:ty, |$value:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Take for $kind {
            #[inline(never)]
            fn take($value: &Value) -> Self { $body }
        }
    )*};
}

macro_rules! gives {
    ($([$($generics:tt)*] $kind:ty, |$thing:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Give for $kind {
            #[inline(never)]
            fn give(&self) -> Value { let $thing = self; $body }
        }
    )*};
}

macro_rules! integers {
    ($($kind:ty)*) => {$(
        takes! { [] $kind, |value| match value {
            Value::Int(whole) => Self::try_from(*whole).ok(),
            Value::Long(digits) => digits.parse().ok(),
            _ => None,
        }.unwrap_or_else(|| refuse(value)); }
        gives! { [] $kind, |whole| {
            i128::try_from(*whole).map_or_else(|_| Value::Long(whole.to_string()), Value::Int)
        }; }
    )*};
}

macro_rules! tuples {
    ($(($($name:ident $at:tt)*))*) => {$(
        takes! { [$($name: Take),*] ($($name,)*), |value| {
            let fits = value.is("list") && value.parts().len() == [$($at),*].len();
            if fits { ($($name::take(&value.parts()[$at]),)*) } else { refuse(value) }
        }; }
        gives! { [$($name: Give),*] ($($name,)*), |tuple| record("", &[], &[$(&tuple.$at),*]); }
    )*};
}

macro_rules! pointers {
    ($($pointer:ident)*) => {$(
        takes! {
            [T: Take] $pointer<T>, |value| $pointer::new(T::take(value));
            [T: Take] $pointer<[T]>, |value| items::<T>(value, "list").into();
            [] $pointer<str>, |value| String::take(value).into();
        }
        gives! { [T: Give + ?Sized] $pointer<T>, |pointer| (**pointer).give(); }
    )*};
}

macro_rules! maps {
    ($($map:ident $set:ident [$($bound:tt)*])*) => {$(
        takes! {
            [T: Take + $($bound)*] $set<T>, |value| items::<T>(value, "set").into_iter().collect();
            [K: Take + $($bound)*, V: Take] $map<K, V>, |value| {
                let pair = |pair: &Value| (K::take(&pair.array()[0]), V::take(&pair.array()[1]));
                let pairs = if value.is("dict") { value.parts() } else { refuse(value) };
                pairs.iter().map(pair).collect()
            };
        }
        gives! {
            [T: Give] $set<T>, |set| listed("set", set);
            [K: Give, V: Give] $map<K, V>, |map| {
                let pairs = map.iter().map(|(key, item)| Value::Array(vec![give(key), give(item)]));
                node("dict", pairs.collect())
            };
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
pointers!(Box Rc Arc);
maps!(HashMap HashSet [Hash + Eq] BTreeMap BTreeSet [Ord]);
tuples!((A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4));
tuples!((A 0 B 1 C 2 D 3 E 4 F 5) (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7));

/// The number that an `f32` prints as, so that `0.1` goes in and comes out as `0.1`.
fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap()
}

takes! {
    [] (), |value| if !value.is("None") { refuse(value) };
    [] bool, |value| if let Value::Bool(truth) = value { *truth } else { refuse(value) };
    [] f64, |value| value.float().unwrap_or_else(|| refuse(value));
    [] f32, |value| match value.float() {
        Some(wide) if widen(wide as f32) == wide || wide as f32 as f64 == wide => wide as f32,
        Some(wide) if wide.is_nan() => f32::NAN,
        _ => refuse(value),
    };
    [] char, |value| value.words().and_then(|w| w.parse().ok()).unwrap_or_else(|| refuse(value));
    [] String, |value| value.words().map_or_else(|| refuse(value), String::from);
    [] Cow<'static, str>, |value| String::take(value).into();
    [] &'static str, |value| String::lend(value, false);
    [] &'static mut str, |value| String::lend(value, true);
    [T: Take] &'static T, |value| T::lend(value, false);
    [T: Take] &'static mut T, |value| T::lend(value, true);
    [T: Take] &'static [T], |value| Vec::<T>::lend(value, false);
    [T: Take] &'static mut [T], |value| Vec::<T>::lend(value, true);
    [T: Take] RefCell<T>, |value| RefCell::new(T::take(value));
    [T: Take] Option<T>, |value| if value.is("None") { None } else { Some(T::take(value)) };
    [T: Take] Vec<T>, |value| items(value, "list");
    [T: Take] VecDeque<T>, |value| items::<T>(value, "list").into();
    [T: Take] LinkedList<T>, |value| items::<T>(value, "list").into_iter().collect();
    [T: Take, const N: usize] [T; N], |value| {
        items::<T>(value, "list").try_into().unwrap_or_else(|_| refuse(value))
    };
}

gives! {
    [] (), |_nothing| Value::None;
    [] bool, |truth| Value::Bool(*truth);
    [] f64, |number| Value::Float(*number);
    [] f32, |number| Value::Float(widen(*number));
    [] char, |letter| Value::Text(letter.to_string());
    [] str, |words| text(words);
    [] String, |words| text(words);
    [] Cow<'_, str>, |words| text(words);
    [T: Give + ?Sized] &T, |thing| (**thing).give();
    [T: Give + ?Sized] &mut T, |thing| (**thing).give();
    [T: Give] RefCell<T>, |cell| cell.borrow().give();
    [T: Give] Option<T>, |option| match option { Some(thing) => thing.give(), None => Value::None };
    [T: Give] [T], |things| listed("list", things);
    [T: Give] Vec<T>, |things| listed("list", things);
    [T: Give] VecDeque<T>, |things| listed("list", things);
    [T: Give] LinkedList<T>, |things| listed("list", things);
    [T: Give, const N: usize] [T; N], |things| listed("list", things);
}
