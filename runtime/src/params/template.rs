//! The syntax of `${name}` in a job's text.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Literal text, with `$${` already read as `${`. Two may follow each other.
    Text(&'a str),
    /// The name between `${` and `}`.
    Placeholder(&'a str),
}

/// Splits a template. A `${` that opens no well-formed placeholder is text.
pub fn pieces(template: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = template;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        if let Some((piece, after)) = special(rest) {
            rest = after;
            return Some(piece);
        }
        let mut dollars = rest.match_indices('$').map(|(at, _)| at);
        let end = dollars.find(|&at| special(&rest[at..]).is_some()).unwrap_or(rest.len());
        let (text, after) = rest.split_at(end);
        rest = after;
        Some(Piece::Text(text))
    })
}

/// The names of a template's placeholders, in order.
pub fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    pieces(template).filter_map(|piece| match piece {
        Piece::Placeholder(name) => Some(name),
        Piece::Text(_) => None,
    })
}

/// The escape or placeholder that `text` starts with, and what follows it.
fn special(text: &str) -> Option<(Piece<'_>, &str)> {
    if let Some(after) = text.strip_prefix("$${") {
        return Some((Piece::Text("${"), after));
    }
    let inside = text.strip_prefix("${")?;
    let (name, after) = inside.split_at(inside.find(|c| !is_name_char(c))?);
    let after = after.strip_prefix('}')?;
    is_name(name).then_some((Piece::Placeholder(name), after))
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_char)
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '-')
}

/// Splits text around its first `$name` whose name is `given`: what is before, the name, what is after.
///
/// The key of a query field, as in OData's `?$top=5`, is not one.
pub fn split_bare(text: &str, given: impl Fn(&str) -> bool) -> Option<(&str, &str, &str)> {
    text.match_indices('$').find_map(|(at, _)| {
        let rest = &text[at + 1..];
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        let (name, after) = rest.split_at(end);
        let before = &text[..at];
        let opens_field = before.is_empty() || before.ends_with(['?', '&']) || before.ends_with("&amp;");
        (given(name) && !(opens_field && after.starts_with('='))).then_some((before, name, after))
    })
}
