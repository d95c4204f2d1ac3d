//! JSON values that know their place in the job's text.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::Value;

pub(crate) type Span = Range<usize>;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    pub span: Span,
    /// Where its key is or, with no key, its first character.
    pub key_span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Null,
    Bool(bool),
    /// As typed, so that no digit is lost.
    Number(String),
    Text(String),
    List(Vec<Node>),
    Object(Box<IndexMap<String, Node>>),
    /// A value, or the lack of one, that has been reported.
    Refused,
}

impl Node {
    /// Another value in the same place.
    pub fn with(&self, kind: Kind) -> Self {
        Self { kind, span: self.span.clone(), key_span: self.key_span.clone() }
    }

    pub fn is_unset(&self) -> bool {
        matches!(&self.kind, Kind::Null) || matches!(&self.kind, Kind::Text(text) if text.is_empty())
    }

    /// Unset, or a list or an object with nothing in it.
    pub fn is_empty(&self) -> bool {
        match &self.kind {
            Kind::List(items) => items.is_empty(),
            Kind::Object(members) => members.is_empty(),
            _ => self.is_unset(),
        }
    }

    /// A member by its key, or an element by its index.
    pub fn child_mut(&mut self, name: &str) -> Option<&mut Self> {
        match &mut self.kind {
            Kind::Object(members) => members.get_mut(name),
            Kind::List(items) => items.get_mut(name.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// `None` for a refused value. Positions matter in a list, so one refused element takes the list with it.
    pub fn to_value(&self) -> Option<Value> {
        self.value_with(&|| None)
    }

    /// With null for each refused value, so that what lies beside one can still be validated.
    pub fn to_whole_value(&self) -> Value {
        self.value_with(&|| Some(Value::Null)).unwrap_or_default()
    }

    fn value_with(&self, refused: &impl Fn() -> Option<Value>) -> Option<Value> {
        Some(match &self.kind {
            Kind::Refused => refused()?,
            Kind::Null => Value::Null,
            Kind::Bool(flag) => Value::Bool(*flag),
            Kind::Number(digits) => digits.parse().map_or_else(|_| Value::from(0), Value::Number),
            Kind::Text(text) => Value::from(text.as_str()),
            Kind::List(items) => items.iter().map(|item| item.value_with(refused)).collect::<Option<_>>()?,
            Kind::Object(members) => {
                members.iter().filter_map(|(key, member)| Some((key, member.value_with(refused)?))).collect()
            }
        })
    }

    /// Compact JSON, with numbers as they were typed.
    pub fn to_json(&self) -> String {
        let quote = |text: &str| Value::from(text).to_string();
        match &self.kind {
            Kind::Null | Kind::Refused => "null".into(),
            Kind::Bool(flag) => flag.to_string(),
            Kind::Number(digits) => digits.clone(),
            Kind::Text(text) => quote(text),
            Kind::List(items) => format!("[{}]", items.iter().map(Self::to_json).collect::<Vec<_>>().join(",")),
            Kind::Object(members) => {
                let members = members.iter().map(|(key, member)| format!("{}:{}", quote(key), member.to_json()));
                format!("{{{}}}", members.collect::<Vec<_>>().join(","))
            }
        }
    }
}

/// A place to report a fault at: a value or, when the job lacks it, the nearest one around it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct At<'a> {
    nearest: &'a Node,
    found: bool,
    /// The last key on the way here.
    pub name: &'a str,
}

impl<'a> At<'a> {
    pub fn new(node: &'a Node) -> Self {
        Self { nearest: node, found: true, name: "" }
    }

    pub fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    pub fn key(self, name: &'a str) -> Self {
        let member = match self.node().map(|node| &node.kind) {
            Some(Kind::Object(members)) => members.get(name),
            _ => None,
        };
        self.step(member).named(name)
    }

    pub fn item(self, index: usize) -> Self {
        self.step(self.items().get(index))
    }

    fn step(self, child: Option<&'a Node>) -> Self {
        Self { nearest: child.unwrap_or(self.nearest), found: child.is_some(), ..self }
    }

    pub fn node(self) -> Option<&'a Node> {
        self.found.then_some(self.nearest)
    }

    pub fn items(self) -> &'a [Node] {
        match self.node().map(|node| &node.kind) {
            Some(Kind::List(items)) => items,
            _ => &[],
        }
    }

    /// Whether the job has this key, be its value good or not.
    pub fn is_given(self) -> bool {
        self.found
    }

    /// Whether a fault here has been reported already.
    pub fn is_refused(self) -> bool {
        let refused = |node: &Node| matches!(node.kind, Kind::Refused);
        refused(self.nearest) || self.items().iter().any(refused)
    }

    /// A scalar itself; for anything larger, its key.
    pub fn span(self) -> Span {
        match self.nearest.kind {
            Kind::List(_) | Kind::Object(_) => self.nearest.key_span.clone(),
            _ => self.nearest.span.clone(),
        }
    }
}
