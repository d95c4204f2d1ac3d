//! The reader's half of each column.

use jobc_schema::{ColumnType, Entry, MOST_COLUMNS, ReaderColumn};

use super::Lowering;
use crate::job::At;
use crate::plan::{Origin, Type};

/// What a reader's records are, which decides how a column finds its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Records {
    Delimited,
    Json,
    Generated,
}

#[derive(Default)]
pub(super) struct Inputs<'a> {
    pub columns: Columns<'a>,
    pub null_formats: Vec<String>,
    /// Whether a column's `name` is a path.
    pub are_json: bool,
}

#[derive(Default)]
pub(super) enum Columns<'a> {
    /// After an error.
    #[default]
    Unknown,
    All,
    /// A column is `None` after an error.
    Listed(Vec<Option<Input<'a>>>),
}

#[derive(Clone)]
pub(super) struct Input<'a> {
    pub origin: Origin,
    pub kind: Type,
    /// The key of its date pattern, and the pattern.
    pub format: (&'static str, String),
    pub name: String,
    pub at: At<'a>,
}

impl<'a> Inputs<'a> {
    /// Where the reader names the column at `index`.
    pub fn name_at(&self, index: usize) -> Option<At<'a>> {
        let Columns::Listed(columns) = &self.columns else { return None };
        Some(columns.get(index)?.as_ref()?.at.key("name"))
    }

    pub fn is_all(&self) -> bool {
        matches!(self.columns, Columns::All)
    }

    pub fn use_headers(&self) -> bool {
        let Columns::Listed(columns) = &self.columns else { return false };
        columns.iter().flatten().any(|column| matches!(column.origin, Origin::Header(_)))
    }
}

pub(super) fn kind(kind: ColumnType) -> Type {
    match kind {
        ColumnType::String => Type::String,
        ColumnType::Long => Type::Long,
        ColumnType::Double => Type::Double,
        ColumnType::Boolean => Type::Boolean,
        ColumnType::Date => Type::Date,
        ColumnType::Bytes => Type::Bytes,
    }
}

impl Lowering<'_> {
    pub(super) fn inputs<'a>(&mut self, entries: &[Entry<ReaderColumn>], at: At<'a>, records: Records) -> Inputs<'a> {
        let columns = match entries {
            _ if at.is_refused() => Columns::Unknown,
            [] | [Entry::Word(_)] if records == Records::Json => {
                let help = r#"list them, as in "column": [{"name": "id", "type": "long"}]"#;
                self.faults.error(at, "JSON records have no order of cells, so their columns must be named", help);
                Columns::Unknown
            }
            [] | [Entry::Word(_)] => Columns::All,
            _ => {
                let input = |(index, entry)| self.input(entry, at.item(index), records);
                Columns::Listed(entries.iter().enumerate().map(input).collect())
            }
        };
        Inputs { columns, null_formats: Vec::new(), are_json: records == Records::Json }
    }

    fn input<'a>(&mut self, entry: &Entry<ReaderColumn>, at: At<'a>, records: Records) -> Option<Input<'a>> {
        let Entry::Column(keys) = entry else {
            self.faults.error(at, r#""*" stands for every column, so it must stand alone"#, "list each column");
            return None;
        };
        let way = self.way(keys, at, records).filter(|way| !at.key(way).is_refused())?;
        let kind = keys.kind.map_or(Type::String, kind);
        let mut format = match &*keys.date_format {
            "" => ("format", keys.format.clone()),
            pattern => ("dateFormat", pattern.to_owned()),
        };
        let origin = match way {
            "index" => Origin::Index(self.number(&keys.index, at.key("index"), 0..=MOST_COLUMNS - 1)?),
            "header" => Origin::Header(keys.header.trim().to_owned()),
            "name" => Origin::Path(self.inner_path(&keys.name, at.key("name"))?),
            "value" => Origin::Constant(keys.value.clone()),
            _ if at.key("type").is_refused() => return None,
            _ => Origin::Random(self.random(&keys.random, kind, &std::mem::take(&mut format.1), format.0, at)?),
        };
        let name = if keys.name.is_empty() { keys.header.trim() } else { &keys.name }.to_owned();
        (!at.key("type").is_refused()).then_some(Input { origin, kind, format, name, at })
    }

    /// The one key that says where the value comes from.
    fn way(&mut self, keys: &ReaderColumn, at: At, records: Records) -> Option<&'static str> {
        let (ways, example): (&[&'static str], _) = match records {
            Records::Delimited => (&["index", "header"], "`index` (from 0), `header` or `value`"),
            Records::Json => (&["name"], "`name` or `value`"),
            Records::Generated => (&["random"], "`value` or `random`"),
        };
        let given: Vec<_> = ways.iter().copied().filter(|way| at.key(way).is_given()).collect();
        let has_value = keys.value.as_ref().is_some_and(|value| !value.is_empty());
        match given[..] {
            [] if at.key("value").is_given() => return Some("value"),
            // As in DataX, `value` beats `random`. Beside a `value`, a `name` is only a label.
            ["name" | "random"] if has_value => return Some("value"),
            [way] if !has_value => return Some(way),
            [] if records == Records::Delimited && at.key("name").is_given() => {
                let help = "to find a cell by its name in the header row, write `header` for `name`";
                self.faults.error(at, "this column does not say where its value comes from", help);
            }
            [] => {
                self.faults.error(at, "this column does not say where its value comes from", format!("add {example}"))
            }
            _ => self.faults.error(at, "this column's value comes from two places", format!("keep one of {example}")),
        }
        None
    }
}
