//! Puts the types' schemas together into the one document that editors read.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use crate::choice::{self, any_case};
use crate::{
    ClassicFile, HttpFileReader, Job, ReaderType, RestApiReader, RestApiWriter, StreamReader, StreamWriter,
    TxtFileReader, TxtFileWriter, WriterType,
};

/// Keys that the DataWorks console adds for its own use. Any object may have them.
pub const NOISE: [&str; 8] =
    ["extend", "transform", "baseId", "copies", "envType", "gui", "tableComment", "fieldDelimiterOrigin"];

/// The draft-07 schema of one part of a job, with no references in it.
pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.with_transform(RecursiveTransform(tidy)).into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

fn tidy(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    if schema.get("default").is_some_and(|default| [json!(null), json!(""), json!([]), json!({})].contains(default)) {
        schema.shift_remove("default");
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if schema.contains_key("properties") {
        schema.insert("patternProperties".into(), json!({ format!("^({})$", NOISE.join("|")): {} }));
        schema.insert("additionalProperties".into(), false.into());
    }
}

/// The draft-07 JSON Schema of a job file.
pub fn json_schema() -> Value {
    let readers = [
        (ReaderType::HttpFile.name(), schema_of::<HttpFileReader>()),
        (ReaderType::TxtFile.name(), schema_of::<TxtFileReader>()),
        (ReaderType::Stream.name(), schema_of::<StreamReader>()),
        (ReaderType::RestApi.name(), schema_of::<RestApiReader>()),
    ];
    let writers = [
        (WriterType::RestApi.name(), schema_of::<RestApiWriter>()),
        (WriterType::TxtFile.name(), schema_of::<TxtFileWriter>()),
        (WriterType::Stream.name(), schema_of::<StreamWriter>()),
    ];
    let (mut job, mut classic) = (schema_of::<Job>(), schema_of::<ClassicFile>());
    let (mut categories, mut parameters) = (Vec::new(), Map::new());
    for (category, types) in [("reader", readers.as_slice()), ("writer", writers.as_slice())] {
        let names: Vec<_> = types.iter().map(|(name, _)| *name).collect();
        let step = by_type("stepType", &names, "", category);
        categories.push(json!({ "if": key_is("category", category), "then": step }));
        let content = &mut classic["properties"]["job"]["properties"]["content"]["items"];
        content["properties"][category]["allOf"] = json!([by_type("name", &names, category, category)]);
        parameters.extend(types.iter().map(|(name, schema)| (format!("{name}{category}"), schema.clone())));
    }
    job["properties"]["steps"]["items"]["allOf"] = categories.into();

    let mut definitions = Map::from_iter([("job".to_owned(), job), ("classic".to_owned(), classic)]);
    definitions.append(&mut parameters);
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "jobc job",
        "description": "A DataWorks or DataX sync job, as jobc compiles it.",
        "allowComments": true,
        "allowTrailingCommas": true,
        "type": "object",
        "if": { "required": ["externalCode"] },
        "then": {
            "properties": {
                "externalCode": {
                    "description": "A job as the DataWorks console wraps it: an object, or its JSON text.",
                    "if": { "type": "string" },
                    "else": { "$ref": "#" },
                },
            },
        },
        "else": {
            "if": { "required": ["job"] },
            "then": { "$ref": "#/definitions/classic" },
            "else": { "$ref": "#/definitions/job" },
        },
        "definitions": definitions,
    })
}

/// Lets `key` pick the schema of `parameter`. With `if` and `then`, unlike `oneOf`, a fault is flagged where it is.
fn by_type(key: &str, names: &[&str], suffix: &str, category: &str) -> Value {
    let spellings: Vec<_> = names.iter().map(|name| format!("{name}{suffix}")).collect();
    let branch = |(name, spelling): (&&str, &String)| {
        let parameter = json!({ "$ref": format!("#/definitions/{name}{category}") });
        json!({ "if": key_is(key, spelling), "then": { "properties": { "parameter": parameter } } })
    };
    json!({
        "required": [key],
        "properties": { key: choice::schema(&spellings.iter().map(String::as_str).collect::<Vec<_>>()) },
        "allOf": names.iter().zip(&spellings).map(branch).collect::<Vec<_>>(),
    })
}

fn key_is(key: &str, word: &str) -> Value {
    json!({ "required": [key], "properties": { key: { "type": "string", "pattern": format!("^{}$", any_case(&[word])) } } })
}
