//! Values as the runner's JSON has them. A list is the array `["list", [1, 2]]`, and so on.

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
        self.array().get(self.position_of_parts()).map_or(&[], Value::array)
    }

    /// A record has its name before its parts.
    pub fn position_of_parts(&self) -> usize {
        if self.tag() == "record" {
            2
        } else {
            1
        }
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

    pub fn is_collection(&self) -> bool {
        matches!(self.tag(), "list" | "tuple" | "set" | "dict" | "record")
    }
}
