//! Reads as much of a JSON document as a sample holds.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// What was read before the text ended or went wrong, and which of those it did.
pub fn parse(text: &str) -> (Value, serde_json::Result<()>) {
    let (mut value, mut parser) = (Value::Null, serde_json::Deserializer::from_str(text));
    let outcome = Fill(&mut value).deserialize(&mut parser).and_then(|()| parser.end());
    (value, outcome)
}

/// Builds a value in place, so that an error leaves what came before it.
struct Fill<'a>(&'a mut Value);

impl Fill<'_> {
    fn with<E>(self, value: impl Into<Value>) -> Result<(), E> {
        *self.0 = value.into();
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Fill<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Fill<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.with(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.with(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.with(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.with(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.with(value)
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.with(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let mut items = Vec::new();
        let outcome = loop {
            let mut item = Value::Null;
            let read = access.next_element_seed(Fill(&mut item));
            if !matches!(read, Ok(None)) {
                items.push(item);
            }
            if !matches!(read, Ok(Some(()))) {
                break read.map(drop);
            }
        };
        self.with(items).and(outcome)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let mut members = Map::new();
        let mut read = || {
            while let Some(key) = access.next_key::<String>()? {
                access.next_value_seed(Fill(members.entry(key).or_insert(Value::Null)))?;
            }
            Ok(())
        };
        let outcome = read();
        self.with(members).and(outcome)
    }
}
