//! The entries of a step's `column` list.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

use crate::choice::choices;
use crate::scalar::{Kept, Late, Text, Whole};

/// The most columns that a job or a file's row may have.
pub const MOST_COLUMNS: usize = 10_000;

choices! {
    /// What a column holds.
    ColumnType {
        String = "string",
        Long = "long" | "int",
        Double = "double" | "float",
        Boolean = "boolean" | "bool",
        Date = "date",
        Bytes = "bytes",
    }
}

/// A column's keys, or a bare word: `"*"` for every cell, or a writer column's name.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum Entry<Column> {
    Word(String),
    Column(Column),
}

/// One column of the source.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ReaderColumn {
    /// The type that the cell is read as. A cell that does not fit makes its record dirty.
    #[serde(rename = "type")]
    #[schemars(with = "ColumnType", example = &"long")]
    pub kind: Option<ColumnType>,
    /// The cell's position in a row of a csv or text file, from 0.
    #[schemars(with = "Whole", example = 0)]
    pub index: String,
    /// The cell's name in the header row, ignoring case and outer spaces. Implies `skipHeader`. A jobc extension.
    #[schemars(with = "Text", example = &"Order ID")]
    pub header: String,
    /// The value's path in a JSON record: `a.b`, `a[0].b`, or `a\.b` for a key with a dot. In a csv or text file it
    /// is only a label.
    #[schemars(with = "Text", example = &"user.id")]
    pub name: String,
    /// A constant, the same in every record.
    #[schemars(with = "Kept<Late<Text>>", example = &"${bizdate}")]
    pub value: Option<String>,
    /// `"low,high"`, both included: the range of a number or date, the length of a string, or the weights of false
    /// and true.
    #[schemars(with = "Text", example = &"1,100")]
    pub random: String,
    /// The Java pattern that a date is written in. Without one, a date must begin with its year.
    #[schemars(with = "Text", example = &"dd/MM/yyyy HH:mm")]
    pub format: String,
    /// The Java pattern that a date's `value` or `random` is written in.
    #[schemars(with = "Text", example = &"yyyy-MM-dd")]
    pub date_format: String,
}

/// One column of the target.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct WriterColumn {
    /// Where the value goes in a JSON record: `a.b`, `a[0].b`, or `a\.b` for a key with a dot.
    #[schemars(with = "Text", example = &"order.total")]
    pub name: String,
    /// The type that is written. When it is not the reader column's type, the value is cast.
    #[serde(rename = "type")]
    #[schemars(with = "ColumnType", example = &"long")]
    pub kind: Option<ColumnType>,
    /// The Java pattern that a date is written in.
    #[schemars(with = "Text", example = &"yyyy-MM-dd'T'HH:mm:ss")]
    pub format: String,
}

pub(crate) fn file_columns(generator: &mut SchemaGenerator) -> Schema {
    let keys = ["type", "index", "header", "name", "value", "format"];
    list(or_word(reader_column(generator, &keys), Some(r"^\*$")), &["type"])
}

pub(crate) fn stream_columns(generator: &mut SchemaGenerator) -> Schema {
    list(or_word(reader_column(generator, &["type", "value", "random", "dateFormat", "format"]), Some(r"^\*$")), &[])
}

pub(crate) fn api_reader_columns(generator: &mut SchemaGenerator) -> Schema {
    list(reader_column(generator, &["type", "name", "value", "format"]), &["type"])
}

pub(crate) fn api_writer_columns(generator: &mut SchemaGenerator) -> Schema {
    list(WriterColumn::json_schema(generator), &["name", "type"])
}

pub(crate) fn text_writer_columns(generator: &mut SchemaGenerator) -> Schema {
    list(or_word(WriterColumn::json_schema(generator), None), &[])
}

fn reader_column(generator: &mut SchemaGenerator, keys: &[&str]) -> Schema {
    let mut column = ReaderColumn::json_schema(generator);
    if let Some(Value::Object(properties)) = column.get_mut("properties") {
        properties.retain(|key, _| keys.contains(&key.as_str()));
    }
    column
}

fn or_word(mut column: Schema, pattern: Option<&str>) -> Schema {
    column.insert("type".into(), ["object", "string"].as_slice().into());
    if let Some(pattern) = pattern {
        column.insert("pattern".into(), pattern.into());
        column.insert("patternErrorMessage".into(), r#"Expected an object, or "*"."#.into());
    }
    column
}

fn list(mut column: Schema, required: &[&str]) -> Schema {
    if !required.is_empty() {
        column.insert("required".into(), required.into());
    }
    json_schema!({ "type": ["array", "string", "null"], "maxLength": 0, "maxItems": MOST_COLUMNS, "items": column })
}
