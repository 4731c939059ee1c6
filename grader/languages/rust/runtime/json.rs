//! Reading the runner's JSON, which is compact and well formed, and writing replies.

use crate::value::{opaque, Value};
use std::fmt::{self, Write};
use std::str::Chars;

const MAX_DEPTH: usize = 99;

pub fn write_array(items: Vec<Value>) -> String {
    let mut json = String::new();
    write(&Value::Array(items), &mut json, 0).expect("writing to a string cannot fail");
    json
}

/// `depth` counts the collections around the value.
fn write(value: &Value, json: &mut String, depth: usize) -> fmt::Result {
    match value {
        Value::None => write!(json, "null"),
        Value::Bool(truth) => write!(json, "{truth}"),
        Value::Int(whole) => write!(json, "{whole}"),
        Value::Long(digits) => write!(json, "{digits}"),
        Value::Float(number) if number.is_nan() => write!(json, r#"["inexact","nan"]"#),
        Value::Float(number) if number.is_infinite() => write!(json, r#"["inexact","{number}"]"#),
        Value::Float(number) => write!(json, "{number:?}"),
        Value::Object(class, _) => write!(json, r#"["opaque","<a {class}>"]"#),
        Value::Text(text) => write_string(text, json),
        Value::Array(items) if !value.is_collection() => write_items(items, json, depth),
        Value::Array(items) if depth < MAX_DEPTH => write_items(items, json, depth + 1),
        Value::Array(_) => write(&opaque("<nested too deeply>"), json, 0),
    }
}

fn write_items(items: &[Value], json: &mut String, depth: usize) -> fmt::Result {
    json.push('[');
    for (position, item) in items.iter().enumerate() {
        if position > 0 {
            json.push(',');
        }
        write(item, json, depth)?;
    }
    json.write_char(']')
}

fn write_string(text: &str, json: &mut String) -> fmt::Result {
    json.push('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\0'..='\x1f' => write!(json, "\\u{:04x}", letter as u32)?,
            _ => json.push(letter),
        }
    }
    json.write_char('"')
}

/// Read one value from the start of `json`, and move past it.
pub fn read(json: &mut &str) -> Value {
    if let Some(rest) = json.strip_prefix(['[', '{']) {
        *json = rest;
        return Value::Array(std::iter::from_fn(|| next_item(json)).collect());
    }
    if let Some(rest) = json.strip_prefix('"') {
        let mut letters = rest.chars();
        let text = read_string(&mut letters);
        *json = letters.as_str();
        return Value::Text(text);
    }
    let (word, rest) = json.split_at(json.find([',', ']', '}']).unwrap());
    *json = rest;
    match word {
        "null" => Value::None,
        "true" | "false" => Value::Bool(word == "true"),
        _ if word.contains(['.', 'e']) => Value::Float(word.parse().unwrap()),
        _ => word.parse().map_or_else(|_| Value::Long(word.into()), Value::Int),
    }
}

fn read_string(letters: &mut Chars) -> String {
    let mut text = String::new();
    loop {
        match letters.next() {
            None | Some('"') => return text,
            Some('\\') => text.push(read_escape(letters)),
            Some(letter) => text.push(letter),
        }
    }
}

fn read_escape(letters: &mut Chars) -> char {
    match letters.next().unwrap() {
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'u' => {
            let digits: String = letters.take(4).collect();
            char::from_u32(u32::from_str_radix(&digits, 16).unwrap()).unwrap()
        }
        other => other,
    }
}

/// The next item of an array that has been opened.
pub fn next_item(json: &mut &str) -> Option<Value> {
    if let Some(rest) = json.strip_prefix([']', '}']) {
        *json = rest;
        return None;
    }
    *json = json.strip_prefix([',', ':']).unwrap_or(json);
    Some(read(json))
}
