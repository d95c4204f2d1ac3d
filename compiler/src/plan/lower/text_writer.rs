//! The stream and txtfile writers.

use encoding_rs::{Encoding, UTF_8};
use jobc_schema::{OutputFormat, StreamWriter, TxtFileWriter, WriterColumn};

use super::Lowering;
use super::columns::{Targets, count};
use super::delimiters::{is_line_end, or_default};
use super::inputs::{Columns, Inputs};
use super::writer::Field;
use crate::job::At;
use crate::plan::{Column, FileWriter, Layout, Origin, Rows, Segment, Template, Tree, WriteMode, Writer};

impl Lowering<'_> {
    pub(super) fn stream_writer(&mut self, keys: &StreamWriter, at: At, inputs: &Inputs) -> (Writer, Vec<Column>) {
        if self.output_encoding(&keys.encoding, at.key("encoding")) != UTF_8 {
            self.faults.error(at.key("encoding"), "the stream writer writes UTF-8", "use the txtfile writer");
        }
        let columns = self.columns(inputs, &Targets::new(&keys.column, at.key("column")));
        let delimiter = or_default(&keys.field_delimiter, "\t");
        if keys.path.is_empty() || keys.file_name.is_empty() {
            self.no_effect(at, &["path", "fileName"], "alone: a file needs both `path` and `fileName`");
            return (Writer::Stream { print: keys.print.unwrap_or(true), delimiter }, columns);
        }
        let rows = Rows { delimiter, line_delimiter: "\n".into(), header: Vec::new(), null_format: "null".into() };
        self.check_rows(&rows, false, UTF_8, at);
        let writer = FileWriter {
            path: self.template(&keys.path),
            file_name: self.file_name(&keys.file_name, at.key("fileName")),
            write_mode: WriteMode::Truncate,
            layout: Layout::Text(rows),
            encoding: UTF_8,
            compress: None,
        };
        (Writer::File(Box::new(writer)), columns)
    }

    pub(super) fn file_writer(&mut self, keys: &TxtFileWriter, at: At, inputs: &Inputs) -> (Writer, Vec<Column>) {
        let header: Vec<_> = keys.header.iter().map(|cell| cell.clone().unwrap_or_default()).collect();
        let is_json = keys.file_format == Some(OutputFormat::JsonLines);
        let mut targets = Targets::new(&keys.column, at.key("column"));
        targets.date_format = self.date_format(keys, at);
        if is_json && inputs.is_all() && targets.columns.is_empty() {
            targets.columns = vec![WriterColumn::default(); header.len()];
        }
        let columns = self.columns(inputs, &targets);
        let width = if let Columns::Listed(listed) = &inputs.columns { listed.len() } else { targets.columns.len() };
        if !header.is_empty() && width > 0 && header.len() != width {
            let message = format!("`header` names {}, and the job has {width}", count(header.len()));
            self.faults.error(at.key("header"), message, r#"list one name for each, as in ["id", "name"]"#);
        }
        let encoding = self.output_encoding(&keys.encoding, at.key("encoding"));
        let layout = if is_json {
            if encoding != UTF_8 {
                self.faults.error(at.key("encoding"), "a jsonl file is always UTF-8", "remove `encoding`");
            }
            Layout::JsonLines(self.line_record(&columns, inputs, &targets, &header, at))
        } else {
            self.rows(keys, header, encoding, at)
        };
        let writer = FileWriter {
            path: self.template(&keys.path),
            file_name: self.file_name(&keys.file_name, at.key("fileName")),
            write_mode: keys.write_mode.unwrap_or(WriteMode::NonConflict),
            layout,
            encoding,
            compress: keys.compress,
        };
        (Writer::File(Box::new(writer)), columns)
    }

    fn file_name(&mut self, name: &str, at: At) -> Template {
        if name.contains(['/', '\0']) || matches!(name, "." | "..") {
            self.faults.error(at, "`fileName` must be a file's name alone", "put its folder in `path`");
        }
        self.template(name)
    }

    fn date_format<'a>(&mut self, keys: &'a TxtFileWriter, at: At) -> &'a str {
        let (key, format) =
            if keys.date_format.is_empty() { ("format", &keys.format) } else { ("dateFormat", &keys.date_format) };
        self.pattern(format, at.key(key), false).map_or("", |_| format)
    }

    fn rows(&mut self, keys: &TxtFileWriter, header: Vec<String>, encoding: &'static Encoding, at: At) -> Layout {
        let rows = Rows {
            delimiter: or_default(&keys.field_delimiter, ","),
            line_delimiter: or_default(&keys.line_delimiter, "\n"),
            header,
            null_format: keys.null_format.clone().unwrap_or_else(|| "null".into()),
        };
        let is_csv = keys.file_format == Some(OutputFormat::Csv);
        if !at.key("fileFormat").is_refused() {
            self.check_rows(&rows, is_csv, encoding, at);
        }
        if is_csv { Layout::Csv(rows) } else { Layout::Text(rows) }
    }

    /// The job's own text must fit the file, as a cell must.
    fn check_rows(&mut self, rows: &Rows, is_csv: bool, encoding: &'static Encoding, at: At) {
        let (field, line) = (&rows.delimiter, &rows.line_delimiter);
        self.check_delimiters(field, Some(line), at.key("fieldDelimiter"), at.key("lineDelimiter"));
        let delimiters = [("fieldDelimiter", field), ("lineDelimiter", line)];
        for (key, text) in delimiters {
            if is_csv && !is_line_end(text) && (text.len() != 1 || text == "\"") {
                let message = format!("in a csv file, `{key}` must be one ASCII character other than the quote");
                self.faults.error(at.key(key), message, r#"change it, or set "fileFormat": "text""#);
            }
        }
        let cells = || rows.header.iter().map(|cell| ("header", cell)).chain([("nullFormat", &rows.null_format)]);
        let splits = |cell: &str| cell.contains(field) || cell.contains(line) || cell.contains(['\n', '\r']);
        if let Some((key, _)) = cells().find(|(_, cell)| !is_csv && splits(cell)) {
            let help = r#"change it, or set "fileFormat": "csv", which quotes such cells"#;
            self.faults.error(at.key(key), format!("`{key}` holds a delimiter"), help);
        }
        if let Some((key, _)) = cells().chain(delimiters).find(|(_, text)| encoding.encode(text).2) {
            let message = format!("`{key}` has a character that {} lacks", encoding.name());
            self.faults.error(at.key(key), message, "change it, or `encoding`");
        }
    }

    /// A key is the writer column's path, or else the `header`'s cell, or else what the reader calls the column.
    fn line_record(
        &mut self,
        columns: &[Column],
        inputs: &Inputs,
        targets: &Targets,
        header: &[String],
        at: At,
    ) -> Tree<usize> {
        let mut named = self.fields(targets).into_iter();
        // After an error some columns are missing, and the rest no longer line up with their names.
        if self.faults.has_errors() {
            return Tree::Null;
        }
        let mut fields = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            let key = |name: &String| Some(vec![Segment::Key(name.clone())]);
            fields.push(match (named.next().filter(|field| !field.name.is_empty()), header.get(index)) {
                (Some(field), _) => field,
                (None, Some(name)) => Field { name, path: key(name), at: at.key("header").item(index) },
                (None, None) => {
                    let (name, at) = (&column.name, inputs.name_at(index).unwrap_or(at));
                    let path = match &column.origin {
                        Origin::Path(path) => Some(path.clone()),
                        _ if inputs.are_json => self.inner_path(name, at),
                        _ => key(name),
                    };
                    Field { name, path, at }
                }
            });
        }
        if fields.is_empty() || fields.iter().any(|field| field.name.is_empty()) {
            let help = r#"add "header": ["id", "name"], with one name for each column"#;
            self.faults.error(at.key("fileFormat"), "a jsonl file needs a name for every column", help);
            return Tree::Null;
        }
        self.record(&fields)
    }
}
