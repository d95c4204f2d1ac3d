//! Checks one part of a job against its schema, and words each fault in the job's own terms.

use jobc_schema::{JsonSchema, schema_of};
use jsonschema::error::{ValidationError, ValidationErrorKind};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::node::{At, Kind, Node};
use super::normalise::Normaliser;
use super::{Diagnostics, suggest};

/// Normalises, validates and deserialises `node`. What is refused is marked in `node`, and left out of the result.
pub(super) fn typed<T>(node: &mut Node, key: &str, normaliser: &mut Normaliser) -> T
where
    T: JsonSchema + DeserializeOwned + Default,
{
    let schema = schema_of::<T>();
    normaliser.node(node, key, &schema);
    let validator = jsonschema::draft7::new(&schema).expect("a test checks that the schema is valid");
    for error in validator.iter_errors(&node.to_whole_value()) {
        report(&error, node, key, &schema, normaliser.diagnostics);
    }
    node.to_value().map_or_else(T::default, |value| {
        serde_json::from_value(value).unwrap_or_else(|_| {
            normaliser.diagnostics.error(
                At::new(node),
                format!("`{key}` cannot be read"),
                "compare it with the schema",
            );
            T::default()
        })
    })
}

fn report(error: &ValidationError, root: &mut Node, key: &str, schema: &Value, diagnostics: &mut Diagnostics) {
    let (mut node, mut schema, mut subject) = (root, schema, format!("`{key}`"));
    for step in error.instance_path().as_str().split('/').skip(1) {
        let step = step.replace("~1", "/").replace("~0", "~");
        (schema, subject) = match node.kind {
            Kind::List(_) => (&schema["items"], format!("an entry of {subject}")),
            _ => (schema["properties"].get(&step).unwrap_or(&schema["additionalProperties"]), format!("`{step}`")),
        };
        let Some(child) = node.child_mut(&step) else { return };
        node = child;
    }
    if let ValidationErrorKind::Required { property: Value::String(missing) } = error.kind() {
        let help = format!("add it{}", example(missing, &schema["properties"][missing]));
        diagnostics.error(node.key_span.clone(), format!("{subject} needs `{missing}`"), help);
        let refused = node.with(Kind::Refused);
        if let Kind::Object(members) = &mut node.kind {
            members.insert(missing.clone(), refused);
        }
    } else if !matches!(node.kind, Kind::Refused) {
        let (message, help) = mismatch(node, &subject, schema);
        diagnostics.error(At::new(node).span(), message, help);
        node.kind = Kind::Refused;
    }
}

/// Only a choice is quoted: any other value might be a secret.
fn mismatch(node: &Node, subject: &str, schema: &Value) -> (String, String) {
    if let Some(choices) = schema["anyOf"][0]["enum"].as_array() {
        let choices: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
        return match &node.kind {
            Kind::Text(text) => (format!("{subject} cannot be `{text}`"), suggest::one_of(text, &choices)),
            _ => (format!("{subject} must be text"), suggest::one_of("", &choices)),
        };
    }
    let said = schema.get("errorMessage").or(schema.get("patternErrorMessage")).and_then(Value::as_str);
    let expected = said.and_then(|said| said.strip_prefix("Expected ")?.strip_suffix('.'));
    let expected = expected.unwrap_or(if schema.get("items").is_some() { "a list" } else { "an object" });
    let key = subject.strip_prefix('`').and_then(|key| key.strip_suffix('`'));
    let example = key.map(|key| example(key, schema)).unwrap_or_default();
    (format!("{subject} must be {expected}"), format!("change it{example}"))
}

fn example(key: &str, schema: &Value) -> String {
    let value = schema["examples"].get(0).filter(|value| *value != "").or(schema.get("default"));
    value.map(|value| format!(", as in \"{key}\": {value}")).unwrap_or_default()
}
