//! The faults found in one job file.

use jobc_runtime::params::BLANK;
use serde_json::{Value, json};

use super::node::{At, Span};
use super::render::{self, Source};
use super::secrets;

/// More of one severity than anyone reads. It bounds the cost of a file that is all faults.
const MOST_SHOWN: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Severity {
    Error,
    Warning,
}

#[derive(Debug)]
pub(super) struct Diagnostic {
    pub severity: Severity,
    /// `None` for a fault of the file as a whole.
    pub span: Option<Span>,
    pub message: String,
    pub help: String,
}

/// Errors and warnings. However they are shown, secrets are masked.
pub struct Diagnostics {
    name: String,
    text: String,
    /// Secrets that the text alone does not give away.
    hidden: Vec<Span>,
    found: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

/// Where a diagnostic points.
pub(crate) trait Place {
    /// `None` where a fault has been reported already.
    fn unreported(self) -> Option<Span>;
}

impl Place for Span {
    fn unreported(self) -> Option<Span> {
        Some(self)
    }
}

impl Place for At<'_> {
    fn unreported(self) -> Option<Span> {
        (!self.is_refused()).then(|| self.span())
    }
}

impl Diagnostics {
    pub(super) fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), hidden: Vec::new(), found: Vec::new(), errors: 0, warnings: 0 }
    }

    pub(super) fn about_file(name: &str, message: String, help: &str) -> Self {
        let found = vec![Diagnostic { severity: Severity::Error, span: None, message, help: help.into() }];
        Self { found, errors: 1, ..Self::new(name, "") }
    }

    pub(crate) fn error(&mut self, place: impl Place, message: impl Into<String>, help: impl Into<String>) {
        self.add(Severity::Error, place, message.into(), help.into());
    }

    pub(crate) fn warning(&mut self, place: impl Place, message: impl Into<String>, help: impl Into<String>) {
        self.add(Severity::Warning, place, message.into(), help.into());
    }

    fn add(&mut self, severity: Severity, place: impl Place, message: String, help: String) {
        let Some(span) = place.unreported() else { return };
        let count = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= MOST_SHOWN {
            let message = secrets::replace(&message, |_, _| BLANK.into());
            let after = self.found.partition_point(|other| other.span.as_ref().is_none_or(|at| at.start <= span.start));
            self.found.insert(after, Diagnostic { severity, span: Some(span), message, help });
        }
    }

    /// Keeps the value at `span` out of every snippet.
    pub(crate) fn hide(&mut self, span: Span) {
        let quoted = self.text.get(span.clone()).is_some_and(|value| value.len() > 1 && value.starts_with('"'));
        self.hidden.push(if quoted { span.start + 1..span.end - 1 } else { span });
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// In the order of the file, each with its source line, and ending in a line feed.
    pub fn render(&self, color: bool) -> String {
        if self.is_empty() {
            return String::new();
        }
        let source = Source::new(&self.name, &self.text, &self.hidden);
        let mut shown: Vec<_> = self.found.iter().map(|found| source.render(found, color) + "\n").collect();
        let left_out = self.errors + self.warnings - self.found.len();
        if left_out > 0 {
            shown.push(format!("{}: {left_out} more are not shown\n", self.name));
        }
        shown.join("\n")
    }

    /// One object each. Lines and columns count from 1, columns in characters, and are null for the whole file.
    pub fn to_json(&self) -> Vec<Value> {
        let source = Source::new(&self.name, &self.text, &self.hidden);
        let describe = |found: &Diagnostic| {
            let (line, column) = found.span.as_ref().map(|span| source.position(span.start)).unzip();
            let (end_line, end_column) = found.span.as_ref().map(|span| source.position(span.end)).unzip();
            json!({
                "severity": if found.severity == Severity::Error { "error" } else { "warning" },
                "file": self.name,
                "line": line,
                "column": column,
                "endLine": end_line,
                "endColumn": end_column,
                "message": render::sentence(&found.message),
                "help": render::sentence(&found.help),
            })
        };
        self.found.iter().map(describe).collect()
    }
}
