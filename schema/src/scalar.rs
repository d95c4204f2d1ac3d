//! The ways in which a value may be written. The first of a schema's `type`s is the normal form.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

/// The schema keyword that marks a value whose `${name}` is filled when the binary runs.
pub const RUN_TIME: &str = "x-run-time";

/// The schema keyword that marks a value for which `""` and `null` do not mean unset.
pub const KEEPS_EMPTY: &str = "x-keeps-empty";

/// A pattern for `values`, an empty string, or any text that holds a parameter.
pub(crate) fn or_unset(values: &str) -> String {
    format!(r"^({values})?$|\$[{{A-Za-z_]")
}

fn number(kind: &str, pattern: &str, expected: &str) -> Schema {
    json_schema!({
        "type": ["string", kind, "null"],
        "pattern": or_unset(pattern),
        "errorMessage": format!("Expected {expected}."),
    })
}

fn with(mut schema: Schema, keyword: &str, value: impl Into<serde_json::Value>) -> Schema {
    schema.insert(keyword.to_owned(), value.into());
    schema
}

macro_rules! forms {
    ($($(#[$doc:meta])* $name:ident $(<$inner:ident>)? = |$generator:pat_param| $schema:expr;)*) => {$(
        $(#[$doc])*
        pub(crate) struct $name$(<$inner>($inner))?;

        impl$(<$inner: JsonSchema>)? JsonSchema for $name$(<$inner>)? {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn schema_id() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    )*};
}

forms! {
    Text = |_| json_schema!({ "type": ["string", "number", "boolean", "null"], "errorMessage": "Expected text." });
    Flag = |_| json_schema!({
        "type": ["boolean", "string", "null"],
        "pattern": or_unset("[tT][rR][uU][eE]|[fF][aA][lL][sS][eE]"),
        "errorMessage": "Expected true or false.",
    });
    /// A flag that stays text, because it may hold a parameter.
    Switch = |generator| with(Flag::json_schema(generator), "type", ["string", "boolean", "null"].as_slice());
    Integer = |_| number("integer", "-?[0-9]+", "a whole number");
    Whole = |_| with(number("integer", "[0-9]+", "a whole number, 0 or more"), "minimum", 0);
    Count = |_| with(number("integer", "0*[1-9][0-9]*", "a whole number, 1 or more"), "minimum", 1);
    Decimal = |_| with(number("number", r"[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?", "a number, 0 or more"), "minimum", 0);
    /// Text, or JSON that stands for its own text.
    Body = |_| json_schema!({ "type": ["string", "object", "array", "null"], "errorMessage": "Expected text or JSON." });
    /// An object, or the JSON text of one.
    Headers = |generator| json_schema!({
        "type": ["object", "string", "null"],
        "additionalProperties": Late::<Text>::json_schema(generator),
        "pattern": r"^\s*\{|^$",
        "errorMessage": "Expected an object of header names and values.",
    });
    Anything = |_| json_schema!({});
    /// Accepted and passed over, and not offered by editors.
    Ignored = |_| json_schema!({ "doNotSuggest": true });
    /// Filled when the binary runs.
    Late<T> = |generator| with(T::json_schema(generator), RUN_TIME, true);
    /// Means something when it is empty.
    Kept<T> = |generator| with(T::json_schema(generator), KEEPS_EMPTY, true);
    /// A list, or its only item.
    List<T> = |generator| json_schema!({
        "type": ["array", "string", "number", "null"],
        "items": T::json_schema(generator),
        "errorMessage": "Expected text, or a list of texts.",
    });
    /// An object of further keys.
    Group<T> = |generator| {
        let schema = with(T::json_schema(generator), "type", ["object", "string", "null"].as_slice());
        with(schema, "maxLength", 0)
    };
}
