//! Pairs the reader's columns with the writer's, and checks each cast.

use jobc_runtime::params::{Piece, pieces};
use jobc_runtime::value::{self, Pattern, check_constant};
use jobc_schema::{Entry, WriterColumn};

use super::Lowering;
use super::inputs::{Columns, Input, Inputs, kind};
use crate::job::{At, secrets};
use crate::plan::{Column, Conversion, Origin, Template, Type, Typed};

/// The writer's half of every column.
pub(super) struct Targets<'a> {
    /// Empty when the writer takes the reader's columns as they are.
    pub columns: Vec<WriterColumn>,
    pub at: At<'a>,
    /// The pattern for dates whose column has none.
    pub date_format: &'a str,
    /// Whether the names are fields of a request's body, where a constant may be a credential.
    pub sent: bool,
}

impl<'a> Targets<'a> {
    pub fn new(entries: &[Entry<WriterColumn>], at: At<'a>) -> Self {
        let column = |entry: &Entry<WriterColumn>| match entry {
            Entry::Word(name) => WriterColumn { name: name.clone(), ..WriterColumn::default() },
            Entry::Column(column) => column.clone(),
        };
        let is_all = matches!(entries, [Entry::Word(word)] if word == "*");
        let columns = if is_all { Vec::new() } else { entries.iter().map(column).collect() };
        Self { columns, at, date_format: "", sent: false }
    }
}

/// A pattern that has been reported.
pub(super) struct BadPattern;

impl Lowering<'_> {
    pub(super) fn columns(&mut self, inputs: &Inputs, targets: &Targets) -> Vec<Column> {
        let cell = |index| Input {
            origin: Origin::Index(index),
            kind: Type::String,
            format: ("", String::new()),
            name: String::new(),
            at: targets.at.item(index),
        };
        let cells: Vec<_> = (0..targets.columns.len()).map(|index| Some(cell(index))).collect();
        let listed = match &inputs.columns {
            Columns::Unknown => return Vec::new(),
            Columns::All => &cells,
            Columns::Listed(listed) => listed,
        };
        let paired = targets.columns.len() == listed.len();
        if !paired && !targets.columns.is_empty() {
            let message = format!("the reader has {}, and the writer {}", count(listed.len()), count(cells.len()));
            self.faults.error(targets.at, message, "columns pair up by position, so give both the same number");
        }
        let unnamed = WriterColumn::default();
        let pair = |(index, input): (usize, &Option<Input>)| {
            let (input, at) = (input.as_ref()?, targets.at.item(index));
            let target = targets.columns.get(index);
            let is_secret = targets.sent && target.is_some_and(|target| target.name.split('.').any(secrets::is_secret));
            if is_secret && matches!(input.origin, Origin::Constant(_)) {
                self.faults.hide(input.at.key("value").span());
            }
            let target = target.filter(|_| paired && !at.key("type").is_refused()).unwrap_or(&unnamed);
            let mut column = self.column(input, target, at, targets.date_format)?;
            if let Origin::Constant(value) = &input.origin {
                let value = value.as_deref().filter(|value| !inputs.null_formats.iter().any(|null| null == value));
                let value = value.map(|value| self.constant(value, &column, input.at.key("value"), is_secret));
                column.origin = Origin::Constant(value);
            }
            Some(column)
        };
        listed.iter().enumerate().filter_map(pair).collect()
    }

    fn column(&mut self, input: &Input, target: &WriterColumn, at: At, date_format: &str) -> Option<Column> {
        let (read, write) = (input.kind, target.kind.map_or(input.kind, kind));
        let Some(conversion) = Conversion::between(read, write) else {
            let message = format!("a {read:?} cannot be cast to a {write:?}").to_lowercase();
            self.faults.error(at.key("type"), message, "give both columns one type, or read this one as a string");
            return None;
        };
        let (reads_date, writes_date) = match conversion {
            Conversion::Date => (true, true),
            Conversion::DateAsEpoch => (true, false),
            Conversion::EpochAsDate => (false, true),
            _ => (false, false),
        };
        let read_at = input.at.key(input.format.0);
        let read_format = self.format_if(reads_date, &input.format.1, read_at);
        let own_format = self.format_if(writes_date, &target.format, at.key("format"));
        let write_format = if own_format.is_empty() && write == Type::Date { date_format } else { own_format };
        let patterns = (self.pattern(read_format, read_at, true), self.pattern(write_format, at.key("format"), false));
        let (Ok(read_pattern), Ok(write_pattern)) = patterns else { return None };
        if conversion.needs_zone(read_pattern.as_ref(), write_pattern.as_ref()) && !self.has_zone {
            if self.zone.is_some() {
                let help = r#"add "common": {"column": {"timeZone": "Asia/Shanghai"}}, with your zone, to `setting`"#;
                self.faults.error(at, "this column's conversion needs a `timeZone`", help);
            }
            return None;
        }
        let typed = |kind, format: &str| Typed { kind, pattern: (!format.is_empty()).then(|| format.to_owned()) };
        Some(Column {
            origin: input.origin.clone(),
            read: typed(read, read_format),
            write: typed(write, write_format),
            conversion,
            name: if target.name.is_empty() { &input.name } else { &target.name }.clone(),
        })
    }

    fn format_if<'a>(&mut self, is_date: bool, format: &'a str, at: At) -> &'a str {
        if !is_date && !format.is_empty() {
            self.faults.warning(at, format!("`{}` has no effect, as this is no date", at.name), "remove it");
        }
        if is_date { format } else { "" }
    }

    /// `None` for no pattern.
    pub(super) fn pattern(&mut self, text: &str, at: At, to_read: bool) -> Result<Option<Pattern>, BadPattern> {
        if text.is_empty() {
            return Ok(None);
        }
        let usable = |pattern: Pattern| if to_read { pattern.check_readable().map(|()| pattern) } else { Ok(pattern) };
        Pattern::parse(text).and_then(usable).map(Some).map_err(|why| {
            let (what, help) = split_advice(why, "a Java date pattern looks like `yyyy-MM-dd'T'HH:mm:ss.SSSXXX`");
            self.faults.error(at, format!("the pattern `{text}` {what}"), help);
            BadPattern
        })
    }

    fn constant(&mut self, value: &str, column: &Column, at: At, is_secret: bool) -> Template {
        let text = pieces(value).map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
        if let (Some(text), Some(zone), false) = (text.collect::<Option<String>>(), &self.zone, self.is_open(value)) {
            let sides = [&column.read, &column.write];
            let [read, write] = sides.map(|side| side.pattern.as_deref().and_then(|text| Pattern::parse(text).ok()));
            let read = value::Typed { kind: column.read.kind, pattern: read.as_ref() };
            let write = value::Typed { kind: column.write.kind, pattern: write.as_ref() };
            if let Err(why) = check_constant(&text, read, write, &[], zone) {
                let (what, _) = split_advice(why, "");
                let shown = if is_secret { String::new() } else { format!(" `{text}`") };
                self.faults.error(at, format!("the constant{shown} {what}"), "change it, or the column's `type`");
            }
        }
        if is_secret { self.lift(value, at, &format!("column {}", column.name)) } else { self.template(value) }
    }
}

/// The runtime words a fault as "what is wrong; what to do".
fn split_advice<'a>(why: &'a str, otherwise: &'a str) -> (&'a str, &'a str) {
    why.split_once("; ").unwrap_or((why, otherwise))
}

pub(super) fn count(columns: usize) -> String {
    format!("{columns} column{}", if columns == 1 { "" } else { "s" })
}
