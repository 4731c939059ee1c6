//! Values as the runner's JSON has them. A list is the array `["list", [1, 2]]`, and so on.

use std::fmt::Write;

const MAX_DEPTH: usize = 99;

#[derive(Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i128),
    /// The digits of an integer beyond `i128`.
    Long(String),
    Float(f64),
    Text(String),
    /// A JSON array, or an object's keys and values in turn.
    Array(Vec<Value>),
    /// An instance of one of the interface's classes, which stays where the program made it.
    Object(&'static str, *mut ()),
}

pub fn text(text: &str) -> Value {
    Value::Text(text.into())
}

pub fn node(tag: &str, items: Vec<Value>) -> Value {
    Value::Array(vec![text(tag), Value::Array(items)])
}

pub fn opaque(description: &str) -> Value {
    Value::Array(vec![text("opaque"), text(description)])
}

impl Value {
    pub fn array(&self) -> &[Value] {
        if let Value::Array(items) = self {
            items
        } else {
            &[]
        }
    }

    pub fn into_array(self) -> Vec<Value> {
        if let Value::Array(items) = self {
            items
        } else {
            vec![]
        }
    }

    pub fn text(&self) -> &str {
        if let Value::Text(text) = self {
            text
        } else {
            ""
        }
    }

    pub fn tag(&self) -> &str {
        self.array().first().map_or("", Value::text)
    }

    /// A collection's items, a dict's pairs or a record's fields.
    pub fn parts(&self) -> &[Value] {
        self.array().get(1 + (self.tag() == "record") as usize).map_or(&[], Value::array)
    }

    /// A string's or a symbol's text.
    pub fn words(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => matches!(self.tag(), "symbol" | "char").then(|| self.array()[1].text()),
        }
    }

    pub fn float(&self) -> Option<f64> {
        match (self, self.tag()) {
            (Value::Float(number), _) => Some(*number),
            (Value::Int(whole), _) => Some(*whole as f64),
            (Value::Long(digits), _) => digits.parse().ok(),
            (Value::Array(parts), "inexact") => parts[1].text().parse().ok(),
            (Value::Array(parts), "ratio") => Some(parts[1].float()? / parts[2].float()?),
            _ => None,
        }
    }

    /// Whether it is of a kind, of the record or class of that name, or is the text after `=`.
    pub fn is(&self, kind: &str) -> bool {
        match (kind, self) {
            ("None", Value::None) | ("bool", Value::Bool(_)) => true,
            ("int", _) => matches!(self, Value::Int(_) | Value::Long(_)) || self.tag() == "huge",
            ("float", _) => self.float().is_some(),
            ("str", _) => self.words().is_some(),
            ("list", _) => matches!(self.tag(), "list" | "tuple"),
            (_, Value::Object(class, _)) => *class == kind,
            _ if kind.starts_with('=') => self.words() == Some(&kind[1..]),
            _ if self.tag() == "record" => self.array()[1].text() == kind,
            _ => self.tag() == kind,
        }
    }

    /// `depth` counts the nodes around it.
    pub fn write(&self, json: &mut String, depth: usize) {
        let _ = match self {
            Value::None => write!(json, "null"),
            Value::Bool(truth) => write!(json, "{truth}"),
            Value::Int(whole) => write!(json, "{whole}"),
            Value::Long(digits) => write!(json, "{digits}"),
            Value::Float(number) if number.is_nan() => write!(json, r#"["inexact","nan"]"#),
            Value::Float(number) if number.is_infinite() => {
                write!(json, r#"["inexact","{number}"]"#)
            }
            Value::Float(number) => write!(json, "{number:?}"),
            Value::Object(class, _) => write!(json, r#"["opaque","<a {class}>"]"#),
            Value::Text(text) => {
                json.push('"');
                for letter in text.chars() {
                    match letter {
                        '"' | '\\' | '\0'..='\x1f' => {
                            drop(write!(json, "\\u{:04x}", letter as u32))
                        }
                        _ => json.push(letter),
                    }
                }
                write!(json, "\"")
            }
            Value::Array(items) => {
                let is_node = matches!(self.tag(), "list" | "tuple" | "set" | "dict" | "record");
                if is_node && depth >= MAX_DEPTH {
                    return opaque("<nested too deeply>").write(json, 0);
                }
                json.push('[');
                for (position, item) in items.iter().enumerate() {
                    json.push_str(if position > 0 { "," } else { "" });
                    item.write(json, depth + is_node as usize);
                }
                write!(json, "]")
            }
        };
    }
}

/// Read one value from the start of the runner's JSON, which is compact and well formed.
pub fn read(json: &mut &str) -> Value {
    if let Some(rest) = json.strip_prefix(['[', '{']) {
        *json = rest;
        let items = std::iter::from_fn(|| next_item(json)).collect();
        return Value::Array(items);
    }
    if let Some(rest) = json.strip_prefix('"') {
        let (mut letters, mut text) = (rest.chars(), String::new());
        while let Some(letter) = letters.next().filter(|letter| *letter != '"') {
            text.push(match (letter == '\\').then(|| letters.next().unwrap()) {
                None => letter,
                Some('u') => {
                    let digits: String = letters.by_ref().take(4).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).unwrap()).unwrap()
                }
                Some(code) => "bfnrt".find(code).map_or(code, |at| b"\x08\x0c\n\r\t"[at] as char),
            });
        }
        *json = letters.as_str();
        return Value::Text(text);
    }
    let word;
    (word, *json) = json.split_at(json.find([',', ']', '}']).unwrap());
    match word {
        "null" => Value::None,
        "true" | "false" => Value::Bool(word == "true"),
        _ if word.contains(['.', 'e']) => Value::Float(word.parse().unwrap()),
        _ => word.parse().map_or_else(|_| Value::Long(word.into()), Value::Int),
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
