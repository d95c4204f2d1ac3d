//! Shows a diagnostic with its source line, masked and cut to a readable width.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use jobc_runtime::params::BLANK;

use super::diagnostics::{Diagnostic, Severity};
use super::node::Span;
use super::secrets;

/// Characters shown before a fault, and from it on.
const BEFORE: usize = 50;
const AFTER: usize = 70;
/// The most characters in a message, which may quote the job.
const LONGEST_SENTENCE: usize = 400;

pub(super) struct Source<'a> {
    name: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
    /// One flag for each byte.
    secret: Vec<bool>,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a str, hidden: &[Span]) -> Self {
        let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let line_starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        let mut spans: Vec<_> = secrets::masked(text).chain(hidden.iter().cloned()).collect();
        spans.sort_unstable_by_key(|span| span.start);
        let mut secret = Vec::with_capacity(text.len());
        for span in spans {
            secret.resize(span.start.max(secret.len()), false);
            secret.resize(span.end.max(secret.len()), true);
        }
        secret.resize(text.len(), false);
        Self { name, text, line_starts, secret }
    }

    /// The line, from 1, and where it starts.
    fn line(&self, offset: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        (line, self.line_starts[line - 1])
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let (line, start) = self.line(offset);
        (line, self.text[start..offset].chars().count() + 1)
    }

    pub fn render(&self, diagnostic: &Diagnostic, color: bool) -> String {
        let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(sentence(&diagnostic.message));
        let help = Level::HELP.message(sentence(&diagnostic.help));
        // The excerpt is cut already, so the renderer need not cut it again.
        let renderer = if color { Renderer::styled() } else { Renderer::plain() }.term_width(1000);
        let Some(span) = &diagnostic.span else {
            return renderer.render(&[title.element(Origin::path(self.name)).element(help)]);
        };
        let (line, column) = self.position(span.start);
        let (shown, marked) = self.excerpt(span);
        let column_shown = shown[..marked.start].chars().count() + 1;
        let mark = AnnotationKind::Primary.span(marked);
        let snippet = Snippet::source(shown).path(self.name).line_start(line).annotation(mark);
        // The renderer counts columns in the excerpt, and has no way to be told the file's.
        let [counted, real] = [column_shown, column].map(|column| format!("{}:{line}:{column}", self.name));
        renderer.render(&[title.element(snippet).element(help)]).replacen(&counted, &real, 1)
    }

    /// The part of the line around `span`, and where `span` lies in it.
    fn excerpt(&self, span: &Span) -> (String, Span) {
        let start = self.text.floor_char_boundary(span.start);
        let line_start = self.line(start).1;
        let before = self.text[line_start..start].char_indices().rev().take(BEFORE).last();
        let first = before.map_or(start, |(at, _)| line_start + at);
        let after = self.text[start..].chars().take(AFTER).take_while(|c| !matches!(c, '\n' | '\r'));
        let last = start + after.map(char::len_utf8).sum::<usize>();
        let end = self.text.ceil_char_boundary(span.end).clamp(start, last);

        let mut shown = if first > line_start { "...".to_owned() } else { String::new() };
        shown += &self.shown(first..start);
        let mark = shown.len();
        shown += &self.shown(start..end);
        let marked = mark..shown.len();
        shown += &self.shown(end..last);
        if last < self.text.len() && !self.text[last..].starts_with(['\n', '\r']) {
            shown += "...";
        }
        (shown, marked)
    }

    fn shown(&self, span: Span) -> String {
        let mut masked = String::new();
        for (at, c) in self.text[span.clone()].char_indices().map(|(at, c)| (span.start + at, c)) {
            if !self.secret[at] {
                masked.push(c);
            } else if at == span.start || !self.secret[at - 1] {
                masked.push_str(BLANK);
            }
        }
        masked
    }
}

/// A message as it may be shown: short, and with nothing in it for a terminal to obey.
pub(super) fn sentence(text: &str) -> String {
    let mut shown = String::new();
    for (count, c) in text.chars().enumerate() {
        match c {
            _ if count == LONGEST_SENTENCE => return shown + "...",
            c if c.is_control() => shown.extend(c.escape_default()),
            c => shown.push(c),
        }
    }
    shown
}
