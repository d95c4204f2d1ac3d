//! Finds credentials in text: a URL, a query, a body, or a whole job file.
//!
//! It goes by punctuation and not by any grammar, because a file that does not parse is masked too.

use jobc_runtime::params::{Piece, pieces, suggests_secret};

use super::node::Span;

const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

pub(super) struct Found<'a> {
    /// The name that gives it away.
    pub name: &'a str,
    pub span: Span,
}

/// Whether a key of this name holds a credential.
pub(crate) fn is_secret(name: &str) -> bool {
    name == "clientId" || suggests_secret(name)
}

/// In order, and never overlapping.
pub(super) fn find(text: &str) -> impl Iterator<Item = Found<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find(in_name)?;
            at = end_of(text, start, |c| !in_name(c));
            let name = &text[start..at];
            let found = if let Some(slashes) = ["://", r":\/\/"].iter().find(|mark| text[at..].starts_with(*mark)) {
                let (user_info, host_end) = authority(text, at + slashes.len());
                at = host_end;
                Found { name: "user", span: user_info }
            } else if let Some(span) = value_after(text, at, name) {
                at = span.end;
                Found { name, span }
            } else {
                continue;
            };
            if is_literal(&text[found.span.clone()]) {
                return Some(found);
            }
        }
    })
}

/// Puts `stand_in(name, credential)` in the place of each credential.
pub(crate) fn replace(text: &str, mut stand_in: impl FnMut(&str, &str) -> String) -> String {
    let (mut replaced, mut done) = (String::new(), 0);
    for Found { name, span } in find(text) {
        replaced += &text[done..span.start];
        done = span.end;
        replaced += &stand_in(name, &text[span]);
    }
    replaced + &text[done..]
}

fn is_literal(value: &str) -> bool {
    pieces(value).any(|piece| matches!(piece, Piece::Text(_))) && !["null", "true", "false"].contains(&value.trim())
}

/// Brackets and percent signs are for `user[password]`, plain or encoded.
fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.[]%".contains(c)
}

fn end_of(text: &str, start: usize, stop: impl Fn(char) -> bool) -> usize {
    text[start..].find(stop).map_or(text.len(), |length| start + length)
}

/// The user info of the URL whose authority begins at `start`, and where its host ends.
fn authority(text: &str, start: usize) -> (Span, usize) {
    let mut end = end_of(text, start, |c| "/?#\"\n".contains(c));
    let host = text[start..end].rsplit(['@', ']']).next().unwrap_or_default().trim_end_matches('\\');
    // What follows the colon is no port, so it is a password with a `/`, `?` or `#` in it.
    if host.split_once(':').is_some_and(|(_, port)| !port.contains('$') && port.trim().parse::<u16>().is_err()) {
        end = end_of(text, end, |c| "@\"\n".contains(c));
        return (start..end, end);
    }
    (start..start + text[start..end].rfind('@').unwrap_or(0), end)
}

/// The value that follows the name ending at `at`, if that name is a secret's.
fn value_after(text: &str, at: usize, name: &str) -> Option<Span> {
    let offset = |rest: &str| text.len() - rest.len();
    // Gson, and so many a Java program, writes `=` this way.
    if let Some(value) = text[at..].trim_start_matches('\\').strip_prefix("u003d").filter(|_| is_secret(name)) {
        return Some(offset(value)..bare_end(text, offset(value), "&\"\n"));
    }
    let unquoted = text[at..].trim_start_matches('\\').strip_prefix(QUOTES);
    let rest = unquoted.unwrap_or(&text[at..]);
    let mark = rest.trim_start().chars().next()?;
    let value = match mark {
        '=' | '>' | ':' | '：' => &rest.trim_start()[mark.len_utf8()..],
        '"' if unquoted.is_some() => rest,
        _ if name == "Bearer" && rest.starts_with(' ') => rest,
        _ => return None,
    };
    if !is_secret(name) {
        return None;
    }
    let (start, trimmed) = (offset(value), value.trim_start());
    match mark {
        '>' if text[..at - name.len()].ends_with('/') => None,
        '>' => Some(start..end_of(text, start, |c| c == '<')),
        '=' if unquoted.is_none() => Some(start..bare_end(text, start, "&\"\n")),
        _ if trimmed.trim_start_matches('\\').starts_with(QUOTES) => Some(quoted(text, offset(trimmed))),
        _ if trimmed.starts_with(['{', '[']) => Some(bracketed(text, offset(trimmed))),
        // As in the path `/auth:login`.
        ':' if unquoted.is_none() && value == trimmed => None,
        _ => Some(offset(trimmed)..bare_end(text, offset(trimmed), ",}\"\n")),
    }
}

/// The first of `stops` that is not escaped, and does not close a placeholder or open the value.
fn bare_end(text: &str, start: usize, stops: &str) -> usize {
    let (mut escaped, mut in_placeholder) = (false, false);
    for (at, c) in text[start..].char_indices().map(|(at, c)| (start + at, c)) {
        let closes_placeholder = c == '}' && std::mem::take(&mut in_placeholder);
        let opens_value = c == '"' && at == start && !ends_value(&text[at + 1..]);
        if stops.contains(c) && !escaped && !closes_placeholder && !opens_value {
            return at;
        }
        in_placeholder |= text[at..].starts_with("${");
        escaped = c == '\\' && !escaped;
    }
    text.len()
}

/// The inside of the string at `start`, which may itself be escaped inside another. It runs to the end of the
/// line unless a quote is followed by what follows a value, so a stray quote does not show the rest of it.
fn quoted(text: &str, start: usize) -> Span {
    let escapes = end_of(text, start, |c| c != '\\') - start;
    let inside = text.ceil_char_boundary(start + escapes + 1);
    let opened_straight = text[start + escapes..].starts_with('"');
    let mut backslashes = 0;
    for (at, c) in text[inside..].char_indices().map(|(at, c)| (inside + at, c)) {
        let is_quote = c == '"' || (!opened_straight && QUOTES.contains(&c));
        if is_quote && backslashes % (2 * escapes + 2) == escapes && ends_value(&text[at + c.len_utf8()..]) {
            return inside..at - escapes;
        } else if c == '\n' {
            return inside..at;
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
    }
    inside..text.len()
}

fn ends_value(rest: &str) -> bool {
    let rest = rest.trim_start_matches([' ', '\t']);
    rest.is_empty()
        || rest.starts_with([',', '}', ']', '\r', '\n'])
        || rest.starts_with("//")
        || rest.starts_with(r"\n")
}

/// The inside of the object or array at `start`.
fn bracketed(text: &str, start: usize) -> Span {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for (at, byte) in text.bytes().enumerate().skip(start) {
        match byte {
            b'"' if !escaped => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string && depth == 1 => return start + 1..at,
            b'}' | b']' if !in_string => depth -= 1,
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
    }
    start + 1..text.len()
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn finds_each_kind_of_credential_and_nothing_else() {
        let cases: [(&str, &[&str]); 19] = [
            ("https://me:p%40ss@host:8080/a?x=1&api_key=k&b=2", &["me:p%40ss", "k"]),
            ("https://me:p/ss@host/a", &["me:p/ss"]),
            ("http://auth.example.com:8080/auth:login?mail=a@b&token=${t}", &[]),
            ("http://[::1]:80/a?user%5Bpassword%5D=p", &["p"]),
            (r#""?a\u003d1\u0026token\u003dt","#, &["t"]),
            ("Signature=a%2Fb%3D&Expires=5", &["a%2Fb%3D"]),
            (r#"{"a": 1, "password": "p\"q\\", "b": 2}"#, &[r#"p\"q\\"#]),
            (r#""{\"token\":\"t\",\"b\":2}""#, &["t"]),
            (r#"{"token": 1234, "secret": ${s}, "key": null}"#, &["1234"]),
            (r#"{"credentials": {"a": "}", "b": [1]}, "c": 2}"#, &[r#""a": "}", "b": [1]"#]),
            (r#"{"url": "http://h/?token=", "a": "b"}"#, &[]),
            ("<login><password>p</password><a>1</a></login>", &["p"]),
            ("\"authToken\"：“t”,", &["t"]),
            ("'authToken': 't',", &["t"]),
            (r#""authToken" "t","#, &["t"]),
            (r#"authToken:"a"b","#, &[r#"a"b"#]),
            ("\"authToken\":\n  \"unclosed\n}", &["unclosed"]),
            (r#""X-Mine": "Bearer abc","#, &["abc"]),
            (r#""authType": "token", "a": "b""#, &[]),
        ];
        for (text, expected) in cases {
            assert_eq!(find(text).map(|found| &text[found.span]).collect::<Vec<_>>(), expected, "{text}");
        }
    }
}
