//! The characters that give a text file its structure.

use super::Lowering;
use crate::job::At;

/// Reads the typed-out forms `\t`, `\n`, `\r` and `\u001b`. Any other backslash is itself.
pub(super) fn unescape(mut text: &str) -> String {
    let mut meant = String::new();
    while let Some(c) = text.chars().next() {
        let (c, length) = text.strip_prefix('\\').and_then(escape).unwrap_or((c, c.len_utf8()));
        meant.push(c);
        text = &text[length..];
    }
    meant
}

/// The character that follows a backslash means, and the length of the whole form.
fn escape(text: &str) -> Option<(char, usize)> {
    match text.chars().next()? {
        't' => Some(('\t', 2)),
        'n' => Some(('\n', 2)),
        'r' => Some(('\r', 2)),
        'u' => {
            let digits = text.get(1..5).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, 6))
        }
        _ => None,
    }
}

pub(super) fn or_default(text: &str, default: &str) -> String {
    if text.is_empty() { default.to_owned() } else { unescape(text) }
}

pub(super) fn is_line_end(text: &str) -> bool {
    matches!(text, "\n" | "\r\n" | "\r")
}

/// Far beyond any real delimiter. It bounds the cost of comparing two.
const LONGEST: usize = 256;

impl Lowering<'_> {
    /// Refuses a delimiter that could be taken for the end of a record.
    pub(super) fn check_delimiters(&mut self, field: &str, line: Option<&str>, at: At, line_at: At) {
        if let Some((_, at)) = [(Some(field), at), (line, line_at)].iter().find(|it| it.0.unwrap_or("").len() > LONGEST)
        {
            self.faults.error(*at, format!("`{}` is longer than {LONGEST} bytes", at.name), "use a shorter one");
        } else if field.contains(['\n', '\r']) {
            let help = "to take each line as one cell, use a character that the data lacks, such as \\u0001";
            self.faults.error(at, format!("`{}` holds a line break", at.name), help);
        } else if line.is_some_and(|line| field.contains(line) || line.contains(field)) {
            let message = format!("`{}` overlaps `{}`, so a row could be split in two ways", line_at.name, at.name);
            self.faults.error(line_at, message, "choose them so that neither holds the other");
        }
    }

    /// One ASCII character, such as a quote.
    pub(super) fn mark(&mut self, text: &str, default: &str, at: At) -> Option<u8> {
        match or_default(text, default).as_bytes() {
            &[byte] if !matches!(byte, b'\n' | b'\r' | b' ' | b'\t') => Some(byte),
            _ => {
                let message = format!("`{}` must be one ASCII character, and no space or line break", at.name);
                self.faults.error(at, message, format!("the default is `{default}`"));
                None
            }
        }
    }
}
