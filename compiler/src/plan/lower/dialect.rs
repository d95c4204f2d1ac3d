//! How a delimited file is split into cells.

use jobc_schema::{FileFormat, FileKeys};

use super::Lowering;
use super::delimiters::{is_line_end, or_default, unescape};
use super::numbers::WHOLE;
use crate::job::At;
use crate::plan::{Cells, Dialect};

impl Lowering<'_> {
    pub(super) fn dialect(&mut self, keys: &FileKeys, at: At, by_header: bool) -> Dialect {
        let (config, config_at) = (&keys.csv_reader_config, at.key("csvReaderConfig"));
        // DataX parses `text` exactly as it does csv.
        let is_text = keys.file_format == Some(FileFormat::Text) && !self.classic;
        let (delimiter, delimiter_at) = self.field_delimiter(keys, at);
        let (line_delimiter, line_at) = self.line_delimiter(keys, at, is_text);
        self.check_delimiters(&delimiter, line_delimiter.as_deref(), delimiter_at, line_at);

        let is_quoted = !is_text && config.use_text_qualifier != Some(false);
        let quote =
            is_quoted.then(|| self.mark(&config.text_qualifier, "\"", config_at.key("textQualifier"))).flatten();
        let comment = config.use_comments.then(|| self.mark(&config.comment, "#", config_at.key("comment"))).flatten();
        let (decimal_separator, thousands_separator) = self.separators(keys, at);
        let dialect = Dialect {
            delimiter,
            line_delimiter,
            quote,
            backslash_escapes: self.number(&config.escape_mode, config_at.key("escapeMode"), 1..=2) == Some(2),
            trim: config.trim_whitespace.unwrap_or(self.classic),
            comment,
            skip_empty_records: config.skip_empty_records.unwrap_or(true),
            skip_header: keys.skip_header || by_header,
            skip_lines: self.number(&keys.skip_lines, at.key("skipLines"), WHOLE).unwrap_or(0),
            ragged_rows: keys.ragged_rows,
            decimal_separator,
            thousands_separator,
            cells: Cells::Picked,
        };
        self.check_marks(&dialect, delimiter_at, line_at, config_at);
        dialect
    }

    fn field_delimiter<'a>(&mut self, keys: &FileKeys, at: At<'a>) -> (String, At<'a>) {
        let (text, at) = match &*keys.csv_reader_config.delimiter {
            "" => (&*keys.field_delimiter, at.key("fieldDelimiter")),
            text => (text, at.key("csvReaderConfig").key("delimiter")),
        };
        let delimiter = or_default(text, ",");
        if delimiter.chars().count() > 1 && !keys.use_multi_char_delimiter {
            let help = r#"add "useMultiCharDelimiter": true; for a control character, write \t or \u0001"#;
            self.faults.error(at, format!("`{}` is longer than one character", at.name), help);
        }
        (delimiter, at)
    }

    fn line_delimiter<'a>(&mut self, keys: &FileKeys, at: At<'a>, is_text: bool) -> (Option<String>, At<'a>) {
        let line = unescape(&keys.line_delimiter);
        if is_text && !line.is_empty() {
            return (Some(line), at.key("lineDelimiter"));
        } else if !line.is_empty() && !is_line_end(&line) && !at.key("fileFormat").is_refused() {
            let help = if self.classic { "" } else { r#"set "fileFormat": "text", or "# };
            let help = format!("{help}use `csvReaderConfig.recordDelimiter`");
            self.faults.warning(at.key("lineDelimiter"), "`lineDelimiter` has no effect on a csv file", help);
        }
        let record = unescape(&keys.csv_reader_config.record_delimiter);
        (Some(record).filter(|record| !record.is_empty()), at.key("csvReaderConfig").key("recordDelimiter"))
    }

    /// No character may have two meanings.
    fn check_marks(&mut self, dialect: &Dialect, delimiter_at: At, line_at: At, config_at: At) {
        let marks = [
            ("the quote", dialect.quote, "`csvReaderConfig.textQualifier`"),
            ("the comment mark", dialect.comment, "`csvReaderConfig.comment`"),
            ("the escape", dialect.backslash_escapes.then_some(b'\\'), "`csvReaderConfig.escapeMode`"),
        ];
        let delimiters = [(Some(&dialect.delimiter), delimiter_at), (dialect.line_delimiter.as_ref(), line_at)];
        for (index, &(role, mark, key)) in marks.iter().enumerate() {
            let Some(mark) = mark.map(char::from) else { continue };
            for (_, at) in delimiters.iter().filter(|(text, _)| text.is_some_and(|text| text.contains(mark))) {
                self.faults.error(*at, format!("`{}` holds {role}, `{mark}`", at.name), format!("change it, or {key}"));
            }
            for (other, ..) in marks[..index].iter().filter(|other| other.1.map(char::from) == Some(mark)) {
                self.faults.error(config_at, format!("`{mark}` is both {other} and {role}"), format!("change {key}"));
            }
        }
    }

    fn separators(&mut self, keys: &FileKeys, at: At) -> (String, String) {
        let (decimal, thousands) = (or_default(&keys.decimal_separator, "."), unescape(&keys.thousands_separator));
        for (key, separator) in [("decimalSeparator", &decimal), ("thousandsSeparator", &thousands)] {
            let is_in_numbers = |c: char| c.is_ascii_alphanumeric() || "+-\r\n".contains(c);
            if separator.chars().count() > 1 || separator.contains(is_in_numbers) {
                let message = format!("`{key}` must be one character, and no digit, letter or sign");
                self.faults.error(at.key(key), message, "use `.` or `,`, as the file does");
            }
        }
        if decimal == thousands && !at.key("decimalSeparator").is_refused() {
            let help = r#"for numbers like 1.234,5 set "decimalSeparator": "," and "thousandsSeparator": ".""#;
            let message = format!("`{decimal}` is both the decimal and the thousands separator");
            self.faults.error(at.key("thousandsSeparator"), message, help);
        }
        (decimal, thousands)
    }
}
