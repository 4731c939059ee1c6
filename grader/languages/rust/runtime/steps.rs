//! Evaluating the tree of a step. A variable holds plain data, or the place of an object.

use crate::accidents::{raised, stop, stop_with, LAST_RESULT};
use crate::convert::{give, named, LENT};
use crate::value::{node, text, Value};
use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};

/// A name, what calls it if anything can, and the reply that says that it is missing or unfit.
pub type Entry = (&'static str, Option<fn(&[Value]) -> Value>, &'static str);

thread_local!(pub(crate) static UNFIT: Cell<&'static str> = Cell::new(""));

pub struct Scope {
    entries: &'static [Entry],
    /// How many evaluations have begun and not returned.
    unfinished: usize,
    pub variables: BTreeMap<String, Value>,
}

fn lacks(what: &str) -> ! {
    stop(raised("", &format!("there is no such {what}"), None, "undefined"))
}

impl Scope {
    pub fn new(entries: &'static [Entry]) -> Self {
        Scope { entries, unfinished: 0, variables: BTreeMap::new() }
    }

    pub fn evaluate(&mut self, expression: &mut Value) -> Value {
        self.unfinished += 1;
        let value = self.evaluate_by_tag(expression);
        self.unfinished -= 1;
        value
    }

    /// A call's `Result` as a value. What has no `Result` is left as it is, and so equals neither.
    fn whole_result(&mut self, call: &mut Value) -> Value {
        let before = self.unfinished;
        LAST_RESULT.take();
        let outcome = catch_unwind(AssertUnwindSafe(|| self.evaluate(call)));
        // An `Err` of one of its arguments is not the call's own.
        let is_own = self.unfinished == before + 1;
        match (outcome, LAST_RESULT.take()) {
            (Ok(value), Some(Ok(()))) => named("Ok", &[], vec![value]),
            (Ok(value), _) => value,
            (Err(_), Some(Err(error))) if is_own => named("Err", &[], vec![error]),
            (Err(payload), _) => resume_unwind(payload),
        }
    }

    fn evaluate_by_tag(&mut self, expression: &mut Value) -> Value {
        let Value::Array(tree) = expression else { lacks("step") };
        let (tag, tree) = tree.split_first_mut().unwrap();
        match (tag.text(), tree) {
            ("constant", [value]) => std::mem::take(value),
            ("variable", [name]) => {
                self.variables.get(name.text()).cloned().unwrap_or_else(|| lacks("variable"))
            }
            ("call", [name, Value::Array(given), ..]) => self.call(name.text(), None, given),
            ("method", [target, name, Value::Array(given), ..]) => match name.text() {
                "__setattr__" | "__setitem__" => self.set_part(target, given),
                name => {
                    let owner = self.evaluate(target);
                    self.call(name, Some(owner), given)
                }
            },
            ("attribute", [target, name, ..]) => match self.evaluate(target) {
                owner @ Value::Object(..) => self.call(name.text(), Some(owner), &mut []),
                mut owner => std::mem::take(part(&mut owner, name)),
            },
            ("filetext", [name]) => crate::programs::file_text(name.text()),
            ("index", [target, key]) => self.index(target, key),
            ("collection", [kind, Value::Array(given)]) => self.collection(kind.text(), given),
            ("builtin", [name, call]) if name.text() == "result" => self.whole_result(call),
            ("builtin", [name, target]) => match self.evaluate(target) {
                owner @ Value::Object(..) => {
                    self.call(&format!("__{}__", name.text()), Some(owner), &mut [])
                }
                value => builtin(name.text(), value),
            },
            _ => lacks("step"),
        }
    }

    /// `given` holds the key or the field's name, and then the new value.
    fn set_part(&mut self, target: &mut Value, given: &mut [Value]) -> Value {
        let mut owner = self.evaluate(target);
        let key = self.evaluate(&mut given[0]);
        if let Value::Object(..) = owner {
            return self.call(&format!("{}=", key.text()), Some(owner), &mut given[1..]);
        }
        let value = self.evaluate(&mut given[1]);
        if owner.is("dict") && position_in(&owner, &key).is_none() {
            parts_mut(&mut owner).push(Value::Array(vec![key, value]));
        } else {
            *part(&mut owner, &key) = value;
        }
        self.assign(target, owner);
        Value::None
    }

    fn index(&mut self, target: &mut Value, key: &Value) -> Value {
        let mut owner = self.evaluate(target);
        // Evaluating uses a constant up, and `place` may need the key again.
        let key = self.evaluate(&mut key.clone());
        if let Some(words) = owner.words() {
            owner = node("list", letters(words));
        }
        std::mem::take(part(&mut owner, &key))
    }

    fn collection(&mut self, kind: &str, given: &mut [Value]) -> Value {
        let mut items: Vec<_> = given.iter_mut().map(|item| self.evaluate(item)).collect();
        if kind == "dict" {
            items = items.chunks(2).map(|pair| Value::Array(pair.to_vec())).collect();
        }
        node(kind, items)
    }

    fn call(&mut self, name: &str, owner: Option<Value>, given: &mut [Value]) -> Value {
        let name = match owner {
            Some(Value::Object(class, _)) => format!("{class}.{name}"),
            Some(_) => lacks("method"),
            None => name.into(),
        };
        let entry = self.entries.iter().find(|(entry_name, ..)| *entry_name == name);
        let &(_, function, unfit) = entry.unwrap_or_else(|| lacks("name"));
        let function = function.unwrap_or_else(|| stop_with(unfit.into()));
        let mut values = Vec::from_iter(owner);
        let first_argument = values.len();
        values.extend(given.iter_mut().map(|argument| self.evaluate(argument)));
        UNFIT.set(unfit);
        LAST_RESULT.take();
        let outcome = catch_unwind(AssertUnwindSafe(|| function(&values)));
        self.keep_changes(given, &values[first_argument..]);
        outcome.unwrap_or_else(|payload| resume_unwind(payload))
    }

    /// Store what a call did to the arguments that it borrowed mutably.
    fn keep_changes(&mut self, expressions: &[Value], arguments: &[Value]) {
        for (source, changed) in LENT.take() {
            if let Some(position) = arguments.iter().position(|value| std::ptr::eq(value, source)) {
                self.assign(&expressions[position], give(unsafe { &*changed }));
            }
        }
    }

    fn assign(&mut self, target: &Value, value: Value) {
        if let Some(place) = self.place(target) {
            *place = value;
        }
    }

    /// Where an expression's value is stored, if it is part of a variable's plain data.
    fn place(&mut self, target: &Value) -> Option<&mut Value> {
        let tree = target.array();
        let key = match target.tag() {
            "variable" => return self.variables.get_mut(tree[1].text()),
            "attribute" => tree[2].clone(),
            "index" => self.evaluate(&mut tree[2].clone()),
            _ => return None,
        };
        let owner = self.place(&tree[1]).filter(|owner| matches!(owner, Value::Array(_)))?;
        Some(part(owner, &key))
    }
}

fn letters(words: &str) -> Vec<Value> {
    words.chars().map(|letter| Value::Text(letter.into())).collect()
}

/// Where a record has a field, a dict has a key, or a list has an index.
fn position_in(owner: &Value, key: &Value) -> Option<usize> {
    let parts = owner.parts();
    match (owner.tag(), key) {
        ("record", _) => owner.array()[3].array().iter().position(|field| field == key),
        ("dict", _) => parts.iter().position(|pair| order(&pair.array()[0], key).is_eq()),
        (_, Value::Int(index)) => {
            let from_start = if *index < 0 { index + parts.len() as i128 } else { *index };
            usize::try_from(from_start).ok().filter(|position| *position < parts.len())
        }
        _ => None,
    }
}

fn parts_mut(owner: &mut Value) -> &mut Vec<Value> {
    let position = owner.position_of_parts();
    let Value::Array(whole) = owner else { lacks("part") };
    let Value::Array(parts) = &mut whole[position] else { lacks("part") };
    parts
}

/// The field, item or entry at `key`.
fn part<'a>(owner: &'a mut Value, key: &Value) -> &'a mut Value {
    let Some(position) = position_in(owner, key) else {
        stop(raised("panic", "there is nothing at that index or key", None, ""))
    };
    let is_dict = owner.is("dict");
    match (is_dict, &mut parts_mut(owner)[position]) {
        (true, Value::Array(pair)) => &mut pair[1],
        (_, found) => found,
    }
}

fn builtin(name: &str, value: Value) -> Value {
    let mut items = match (name, &value, value.words()) {
        ("str", Value::Int(whole), _) => return text(&whole.to_string()),
        ("str", _, Some(words)) => return text(words),
        (_, _, Some(words)) => letters(words),
        _ if value.is("dict") => value.parts().iter().map(|pair| pair.array()[0].clone()).collect(),
        _ if value.is("list") || value.is("set") => value.parts().to_vec(),
        _ => lacks("collection"),
    };
    if name == "sorted" {
        items.sort_by(order);
    }
    if name == "len" {
        Value::Int(items.len() as i128)
    } else {
        node("list", items)
    }
}

fn order(one: &Value, other: &Value) -> Ordering {
    match (one, other, one.float().zip(other.float())) {
        (Value::Int(a), Value::Int(b), _) => a.cmp(b),
        (Value::Bool(a), Value::Bool(b), _) => a.cmp(b),
        (_, _, Some((a, b))) => a.total_cmp(&b),
        _ => {
            let mut parts = one.parts().iter().zip(other.parts()).map(|(a, b)| order(a, b));
            let lengths = one.parts().len().cmp(&other.parts().len());
            one.words().cmp(&other.words()).then(parts.find(|each| each.is_ne()).unwrap_or(lengths))
        }
    }
}
