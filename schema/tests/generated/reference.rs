//! Writes the job reference from the schema.

use jobc_schema::{
    ClassicFile, Connection, FileKeys, HttpFileReader, Job, RUN_TIME, RestApiReader, RestApiWriter, Setting,
    StreamReader, StreamWriter, TxtFileReader, TxtFileWriter, schema_of,
};
use serde_json::Value;

pub fn page() -> String {
    let (file, http) = (("File keys", schema_of::<FileKeys>()), ("HTTP keys", schema_of::<Connection>()));
    let sections = [
        section("The job", &schema_of::<Job>(), &[]),
        section("Settings", &schema_of::<Setting>(), &[]),
        section("Reader: httpfile", &schema_of::<HttpFileReader>(), &[&file, &http]),
        section("Reader: txtfile", &schema_of::<TxtFileReader>(), &[&file]),
        section("Reader: stream", &schema_of::<StreamReader>(), &[]),
        section("Reader: restapi", &schema_of::<RestApiReader>(), &[&http]),
        section("Writer: restapi", &schema_of::<RestApiWriter>(), &[&http]),
        section("Writer: txtfile", &schema_of::<TxtFileWriter>(), &[]),
        section("Writer: stream", &schema_of::<StreamWriter>(), &[]),
        section(file.0, &file.1, &[]),
        section(http.0, &http.1, &[]),
        section("Classic DataX files", &schema_of::<ClassicFile>(), &[]),
    ];
    include_str!("introduction.md").to_owned() + &sections.concat()
}

/// Keys that several steps share have a section of their own.
fn section(title: &str, schema: &Value, shared: &[&(&str, Value)]) -> String {
    let mut own = schema.clone();
    let mut text = format!("\n## {title}\n\n{}", schema["description"].as_str().unwrap());
    for (_, keys) in shared {
        own["properties"].as_object_mut().unwrap().retain(|key, _| keys["properties"].get(key).is_none());
    }
    let links = shared.iter().map(|(title, _)| format!("[{title}](#{})", title.to_lowercase().replace(' ', "-")));
    if !shared.is_empty() {
        text += &format!(" It also takes the {}.", links.collect::<Vec<_>>().join(" and the "));
    }
    text + "\n\n| Key | Meaning | Default or example |\n|---|---|---|\n" + &rows("", &own)
}

fn rows(prefix: &str, object: &Value) -> String {
    let mut text = String::new();
    let keys = object["properties"].as_object().into_iter().flatten();
    for (key, schema) in keys.filter(|(_, schema)| schema["doNotSuggest"] != true) {
        let required = object["required"].as_array().is_some_and(|required| required.contains(&key.as_str().into()));
        text += &row(&format!("{prefix}{key}"), schema, required);
        if key != "setting" {
            text += &rows(&format!("{prefix}{key}."), schema);
            text += &rows(&format!("{prefix}{key}[]."), &schema["items"]);
        }
    }
    text
}

fn row(path: &str, schema: &Value, required: bool) -> String {
    let is_late = [schema, &schema["items"], &schema["additionalProperties"]].iter().any(|it| it[RUN_TIME] == true);
    let mut meaning = schema["description"].as_str().unwrap_or_else(|| panic!("{path} has no doc comment")).to_owned();
    if let Some(choices) = schema["anyOf"][0]["enum"].as_array() {
        let choices: Vec<_> = choices.iter().map(|choice| choice.as_str().unwrap()).collect();
        meaning += &format!(" Takes `{}`.", choices.join("`, `"));
    }
    let value = match (schema.get("default"), schema["examples"].get(0)) {
        (Some(default), _) => format!("default `{default}`"),
        (None, Some(example)) => format!("e.g. `{example}`"),
        (None, None) => String::new(),
    };
    let key = format!("`{path}`{}{}", if is_late { " ▶" } else { "" }, if required { " (required)" } else { "" });
    format!("| {} |\n", [key, meaning, value].map(|cell| cell.replace('|', r"\|")).join(" | "))
}
