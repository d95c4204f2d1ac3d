//! The job's text: JSON, with comments.

use serde_json::Value;

const COMMENT_WIDTH: usize = 100;

/// A step's `parameter`, line by line.
#[derive(Default)]
pub struct Keys(Vec<Entry>);

enum Entry {
    Note(String),
    /// One or more lines of JSON, without the comma that may follow.
    Json(String),
}

impl Keys {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A comment, which is about the key that is set next.
    pub fn note(&mut self, note: impl Into<String>) {
        self.0.push(Entry::Note(note.into()));
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.push(Entry::Json(format!("\"{key}\": {}", value.into())));
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn columns(&mut self, columns: impl Iterator<Item = Self>) {
        self.nest("\"column\": [", Self(columns.flat_map(|column| column.0).collect()), "]");
    }

    fn nest(&mut self, open: &str, inner: Self, close: &str) {
        let last = inner.0.iter().rposition(|entry| matches!(entry, Entry::Json(_)));
        let mut text = open.to_owned();
        for (at, entry) in inner.0.into_iter().enumerate() {
            let lines = match entry {
                Entry::Note(note) => comment(&note),
                Entry::Json(json) if Some(at) == last => json,
                Entry::Json(json) => json + ",",
            };
            text.extend(lines.lines().flat_map(|line| ["\n  ", line]));
        }
        let gap = if text == open { "" } else { "\n" };
        self.0.push(Entry::Json(text + gap + close));
    }
}

pub struct Column {
    /// The key that finds it in a record, and that key's value.
    pub source: (&'static str, Value),
    /// Its path in a request.
    pub name: String,
    pub choice: Choice,
}

/// A column's type, and what its user should know about that.
#[derive(Clone, Debug)]
pub struct Choice {
    pub kind: &'static str,
    pub format: Option<String>,
    pub note: Option<String>,
}

impl Choice {
    pub const STRING: Self = Self::of("string");

    pub const fn of(kind: &'static str) -> Self {
        Self { kind, format: None, note: None }
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    pub fn is_string(&self) -> bool {
        self.kind == Self::STRING.kind
    }
}

impl Column {
    pub fn to_read(&self) -> Keys {
        let (Choice { kind, format, note }, (key, place)) = (&self.choice, &self.source);
        let format = format.as_ref().map(|format| format!(", \"format\": \"{format}\"")).unwrap_or_default();
        let json = Entry::Json(format!("{{ \"{key}\": {place}, \"type\": \"{kind}\"{format} }}"));
        Keys(note.iter().cloned().map(Entry::Note).chain([json]).collect())
    }

    pub fn to_write(&self) -> Keys {
        let (name, kind) = (Value::from(&*self.name), self.choice.kind);
        Keys(vec![Entry::Json(format!("{{ \"name\": {name}, \"type\": \"{kind}\" }}"))])
    }
}

/// Each step is its `stepType` and its keys.
pub fn job(preface: &str, reader: (&str, Keys), writer: (&str, Keys)) -> String {
    let mut steps = Keys::default();
    for ((step_type, keys), name) in [(reader, "Reader"), (writer, "Writer")] {
        let mut step = Keys::default();
        step.set("stepType", step_type);
        step.set("category", name.to_lowercase());
        step.set("name", name);
        step.nest("\"parameter\": {", keys, "}");
        steps.nest("{", step, "}");
    }
    let mut setting = Keys::default();
    setting.note("How many dirty records go to the rejects file before the job fails.");
    setting.0.push(Entry::Json(r#""errorLimit": { "record": 0 }"#.into()));
    setting.note("The most requests in flight. With 1, records arrive in order.");
    setting.0.push(Entry::Json(r#""speed": { "concurrent": 1 }"#.into()));

    let mut job = Keys::default();
    job.set("type", "job");
    job.set("version", "2.0");
    job.nest("\"steps\": [", steps, "]");
    job.nest("\"setting\": {", setting, "}");
    let mut file = Keys::default();
    file.nest(&(comment(preface) + "\n{"), job, "}");
    file.0.into_iter().map(|(Entry::Note(text) | Entry::Json(text))| text).collect()
}

/// Every line break in the note is white space, so none of it can leave the comment.
fn comment(note: &str) -> String {
    let (mut text, mut line_start) = (String::from("//"), 0);
    for word in note.split_whitespace() {
        if text.len() - line_start + word.len() >= COMMENT_WIDTH {
            line_start = text.len() + 1;
            text += "\n//";
        }
        text.extend([" ", word]);
    }
    text
}

/// The start of a text from the sample, for a comment.
pub fn shown(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(60)];
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}
