//! Evaluating the tree of a step. A variable holds plain data, or the place of an object.

use crate::accidents::{raised, stop, stop_with};
use crate::convert::{give, LENT};
use crate::value::{node, text, Value};
use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};

/// A name, what calls it if anything can, and the reply that says that it is missing or unfit.
pub type Entry = (&'static str, Option<fn(&[Value]) -> Value>, &'static str);

thread_local!(pub(crate) static UNFIT: Cell<&'static str> = Cell::new(""));

pub struct Scope {
    pub entries: &'static [Entry],
    pub variables: BTreeMap<String, Value>,
}

fn lacks(what: &str) -> ! {
    stop(raised("", &format!("there is no such {what}"), None, "undefined"))
}

impl Scope {
    pub fn evaluate(&mut self, expression: &mut Value) -> Value {
        let Value::Array(tree) = expression else { lacks("step") };
        let (tag, tree) = tree.split_first_mut().unwrap();
        match (tag.text(), tree) {
            ("constant", [value]) => std::mem::take(value),
            ("variable", [name]) => {
                self.variables.get(name.text()).cloned().unwrap_or_else(|| lacks("variable"))
            }
            ("call", [name, Value::Array(given), ..]) => self.call(name.text(), None, given),
            ("method", [target, name, Value::Array(given), ..]) => {
                let mut owner = self.evaluate(target);
                if !matches!(name.text(), "__setattr__" | "__setitem__") {
                    return self.call(name.text(), Some(owner), given);
                }
                let key = self.evaluate(&mut given[0]);
                if let Value::Object(..) = owner {
                    return self.call(&format!("{}=", key.text()), Some(owner), &mut given[1..]);
                }
                *part(&mut owner, &key, true) = self.evaluate(&mut given[1]);
                self.assign(target, owner);
                Value::None
            }
            ("attribute", [target, name, ..]) => match self.evaluate(target) {
                owner @ Value::Object(..) => self.call(name.text(), Some(owner), &mut []),
                mut owner => std::mem::take(part(&mut owner, name, false)),
            },
            ("index", [target, key]) => {
                let (mut owner, key) = (self.evaluate(target), self.evaluate(&mut key.clone()));
                if let Some(words) = owner.words() {
                    owner = node("list", letters(words));
                }
                std::mem::take(part(&mut owner, &key, false))
            }
            ("collection", [kind, Value::Array(given)]) => {
                let items: Vec<_> = given.iter_mut().map(|item| self.evaluate(item)).collect();
                let pairs = || items.chunks(2).map(|pair| Value::Array(pair.to_vec())).collect();
                node(kind.text(), if kind.text() == "dict" { pairs() } else { items })
            }
            ("builtin", [name, target]) => match self.evaluate(target) {
                owner @ Value::Object(..) => {
                    self.call(&format!("__{}__", name.text()), Some(owner), &mut [])
                }
                value => builtin(name.text(), value),
            },
            _ => lacks("step"),
        }
    }

    fn call(&mut self, name: &str, owner: Option<Value>, given: &mut [Value]) -> Value {
        let name = match owner {
            Some(Value::Object(class, _)) => format!("{class}.{name}"),
            Some(_) => lacks("method"),
            None => name.into(),
        };
        let &(_, function, unfit) =
            self.entries.iter().find(|e| e.0 == name).unwrap_or_else(|| lacks("name"));
        let function = function.unwrap_or_else(|| stop_with(unfit.into()));
        let skipped = owner.iter().len();
        let values: Vec<_> =
            owner.into_iter().chain(given.iter_mut().map(|each| self.evaluate(each))).collect();
        UNFIT.set(unfit);
        let outcome = catch_unwind(AssertUnwindSafe(|| function(&values)));
        for (source, changed) in LENT.take() {
            if let Some(at) = values[skipped..].iter().position(|value| std::ptr::eq(value, source))
            {
                self.assign(&given[at], give(unsafe { &*changed }));
            }
        }
        outcome.unwrap_or_else(|payload| resume_unwind(payload))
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
        Some(part(owner, &key, false))
    }
}

fn letters(words: &str) -> Vec<Value> {
    words.chars().map(|letter| Value::Text(letter.into())).collect()
}

/// The field, item or entry at `key`. With `adding`, a dict makes room for a new one.
fn part<'a>(owner: &'a mut Value, key: &Value, adding: bool) -> &'a mut Value {
    let (is_record, is_dict) = (owner.tag() == "record", owner.is("dict"));
    let count = owner.parts().len();
    let at = match key {
        _ if is_record => owner.array()[3].array().iter().position(|field| field == key),
        _ if is_dict => {
            let found = owner.parts().iter().position(|pair| order(&pair.array()[0], key).is_eq());
            found.or(adding.then_some(count))
        }
        Value::Int(at) => usize::try_from(if *at < 0 { at + count as i128 } else { *at })
            .ok()
            .filter(|at| *at < count),
        _ => None,
    };
    let (Some(at), Value::Array(whole)) = (at, owner) else {
        stop(raised("panic", "there is nothing at that index or key", None, ""))
    };
    let Value::Array(parts) = &mut whole[1 + is_record as usize] else { lacks("part") };
    if at == count {
        parts.push(Value::Array(vec![key.clone(), Value::None]));
    }
    match (is_dict, &mut parts[at]) {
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
            one.words().cmp(&other.words()).then(parts.find(|o| o.is_ne()).unwrap_or(lengths))
        }
    }
}
