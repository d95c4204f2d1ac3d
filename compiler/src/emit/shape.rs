//! A digest of what the compiled code does to records. A saved state is refused when it differs.
//!
//! State files must open in every later jobc, so the plan is spelt out here by hand: what is already
//! in the description must keep its spelling, and a new key may join it only when a job sets it.

use serde_json::{Value, json};

use super::json_out::Skeleton;
use crate::plan::{
    Cells, Column, DataMode, DirtyData, Format, JsonPath, Layout, Origin, Plan, Reader, Segment, Tree, Type, Typed,
    Writer,
};

pub fn digest(plan: &Plan) -> String {
    let columns: Vec<_> = plan.columns.iter().map(column).collect();
    let description = json!([reader(&plan.reader), columns, writer(&plan.writer), plan.settings.time_zone]);
    format!("{:016x}", jobc_runtime::digest(&[&description.to_string()]))
}

fn column(column: &Column) -> Value {
    let origin = match &column.origin {
        Origin::Index(index) => json!(index),
        Origin::Header(header) => json!(header),
        Origin::Path(at) => path(at),
        // The run adds what these come to.
        Origin::Constant(value) => json!(value.is_some()),
        Origin::Random(_) => json!(null),
    };
    json!([origin, typed(&column.read), typed(&column.write)])
}

fn typed(side: &Typed) -> Value {
    let kind = match side.kind {
        Type::Long => "long",
        Type::Double => "double",
        Type::Boolean => "boolean",
        Type::String => "string",
        Type::Date => "date",
        Type::Bytes => "bytes",
    };
    json!([kind, side.pattern])
}

fn path(path: &JsonPath) -> Value {
    let step = |segment: &Segment| match segment {
        Segment::Key(key) => key.clone(),
        Segment::Index(index) => format!("[{index}]"),
    };
    path.iter().map(step).collect()
}

fn reader(reader: &Reader) -> Value {
    let files = match reader {
        Reader::Generated { .. } => return json!(null),
        Reader::Api(api) => {
            return json!([path(&api.data_path), api.data_mode == DataMode::One, api.missing == DirtyData::Null]);
        }
        Reader::Files(files) => files,
    };
    let format = match &files.format {
        Format::Json { data_path, missing } => json!([path(data_path), *missing == DirtyData::Null]),
        Format::JsonLines { missing } => json!([*missing == DirtyData::Null]),
        Format::Delimited(it) => json!([
            [it.delimiter, it.line_delimiter, it.quote, it.backslash_escapes, it.trim, it.comment],
            [it.skip_empty_records, it.skip_header, it.skip_lines, it.ragged_rows, it.cells == Cells::Exactly],
            [it.decimal_separator, it.thousands_separator],
        ]),
    };
    json!([format, files.encoding.name(), files.null_formats])
}

fn writer(writer: &Writer) -> Value {
    let tree = |record: &Tree<usize>| {
        let Skeleton { texts, leaves } = Skeleton::of(record);
        json!([texts, leaves])
    };
    match writer {
        Writer::Stream { delimiter, .. } => json!(delimiter),
        Writer::Api(api) => json!([tree(&api.record), api.omit_nulls]),
        Writer::File(file) => match &file.layout {
            Layout::JsonLines(record) => tree(record),
            Layout::Text(rows) | Layout::Csv(rows) => {
                json!([matches!(file.layout, Layout::Csv(_)), rows.delimiter, rows.line_delimiter, rows.null_format])
            }
        },
    }
}
