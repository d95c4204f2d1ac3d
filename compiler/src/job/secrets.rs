//! Finds credentials in text: a URL, a query, a body, or a whole job file.
//!
//! It goes by punctuation and not by any grammar, because a file that does not parse is masked too.

use jobc_runtime::params::{Piece, SECRET_PREFIX, pieces, suggests_secret, words};

use super::node::Span;

const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

/// Words that come before the credential in an `Authorization` header.
pub(crate) const SCHEMES: [&str; 5] = ["bearer", "basic", "token", "appcode", "apikey"];

/// It bounds how far each URL in a text is searched for an `@`.
const LONGEST_PASSWORD: usize = 256;

pub(super) struct Found<'a> {
    /// The name that gives it away.
    pub name: &'a str,
    pub span: Span,
}

/// Whether a key of this name holds a credential.
pub(crate) fn is_secret(name: &str) -> bool {
    name == "clientId" || suggests_secret(name)
}

/// The parameter for the credential that the step `role` has at `place`. Any shell can set it.
pub(crate) fn parameter_name(role: &str, place: &str) -> String {
    let place: String = place.chars().take(100).map(|c| if c.is_ascii() { c } else { ' ' }).collect();
    format!("{SECRET_PREFIX}{role}_{}", words(&place).join("_").to_ascii_uppercase())
}

/// Whether a key of this name holds HTTP headers, as against a file's header row.
pub(super) fn holds_headers(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with("headers") || (name.ends_with("header") && !["header", "skipheader"].contains(&&*name))
}

/// In order, and never overlapping.
pub(super) fn find(text: &str) -> impl Iterator<Item = Found<'_>> {
    scan(text, is_secret)
}

/// What no diagnostic shows: credentials, and headers that are not an object, where no name marks a credential.
pub(super) fn masked(text: &str) -> impl Iterator<Item = Span> {
    let is_object = |span: &Span| match text[..span.start].chars().next_back() {
        Some('[') => false,
        opening => opening == Some('{') || text[span.clone()].trim_start().starts_with('{'),
    };
    let headers = scan(text, holds_headers).map(|found| found.span).filter(move |span| !is_object(span));
    find(text).map(|found| found.span).chain(headers)
}

/// Credentials that show by their form, and the values of the names that are `wanted`.
fn scan(text: &str, wanted: fn(&str) -> bool) -> impl Iterator<Item = Found<'_>> {
    let mut at = 0;
    // An element's content waits until its attributes have been scanned.
    let mut element: Option<Found> = None;
    std::iter::from_fn(move || {
        loop {
            let start = end_of(text, at, in_name);
            let name = &text[start..end_of(text, start, |c| !in_name(c))];
            let after = start + name.len();
            let found = if let Some(Found { name, span }) = element.take_if(|element| element.span.start <= after) {
                let span = span.start.max(at)..span.end.max(at);
                at = span.end;
                Found { name, span }
            } else if name.is_empty() {
                return None;
            } else if let Some(slashes) = ["://", r":\/\/"].iter().find(|mark| text[after..].starts_with(*mark)) {
                let (user_info, host_end) = authority(text, after + slashes.len());
                at = host_end;
                Found { name: "user", span: user_info }
            } else if let Some(span) =
                value_after(text, after, name, wanted).or_else(|| token_after(text, start..after))
            {
                at = span.end;
                Found { name, span }
            } else {
                if element.is_none() && opens_element(&text[..start]) && wanted(name) {
                    element = content(text, after).map(|span| Found { name, span });
                }
                at = after;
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
    let end = end_of(text, start, |c| "/?#\"\n".contains(c));
    let host = text[start..end].rsplit(['@', ']']).next().unwrap_or_default().trim_end_matches(['\\', '<']);
    // What follows the colon is no port, so it is a password with a `/`, `?` or `#` in it.
    if host.split_once(':').is_some_and(|(_, port)| !is_port(port.trim(), &text[end..])) {
        let end = end_of(text, end, |c| "@\"\n".contains(c));
        return (start..end, end);
    }
    let user_end = start + text[start..end].rfind('@').unwrap_or(0);
    (start..user_end, end_of(&text[..end], user_end, |c| c == '<'))
}

/// A `$name` without braces may as well begin a password, which an `@` in the `rest` of the URL would end.
fn is_port(port: &str, rest: &str) -> bool {
    let open = port.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_user = || rest.chars().take(LONGEST_PASSWORD).take_while(|c| !"\"\n".contains(*c)).any(|c| c == '@');
    port.parse::<u16>().is_ok()
        || matches!(pieces(open).next(), Some(Piece::Placeholder(_)))
        || (open.starts_with('$') && !has_user())
}

/// Whether a name that follows `before` is an XML start tag's, with or without a prefix.
fn opens_element(before: &str) -> bool {
    before.strip_suffix(':').map_or(before, |prefix| prefix.trim_end_matches(in_name)).ends_with('<')
}

/// The text of the element whose name ends at `at`, without the marks of a CDATA section around it.
fn content(text: &str, at: usize) -> Option<Span> {
    const OPEN: &str = "<![CDATA[";
    const CLOSE: &str = "]]>";
    let tag_end = end_of(text, at, |c| "<>".contains(c));
    let is_prefix = text[at..].starts_with(':');
    if is_prefix || !text[tag_end..].starts_with('>') || text[..tag_end].ends_with('/') {
        return None;
    }
    let mut end = end_of(text, tag_end, |c| c == '<');
    while text[end..].starts_with(OPEN) {
        end = text[end..].find(CLOSE).map_or(text.len(), |length| end_of(text, end + length, |c| c == '<'));
    }
    let value = text[tag_end + 1..end].trim_start();
    let (start, value) = (end - value.len(), value.trim_end());
    Some(match value.strip_prefix(OPEN).and_then(|inside| inside.strip_suffix(CLOSE)) {
        Some(inside) => start + OPEN.len()..start + OPEN.len() + inside.len(),
        None => start..start + value.len(),
    })
}

/// The token in `Basic dTpw`. These are common words, so the two must be a value by themselves.
fn token_after(text: &str, word: Span) -> Option<Span> {
    let scheme = SCHEMES.into_iter().find(|scheme| scheme.eq_ignore_ascii_case(&text[word.clone()]))?;
    let start = end_of(text, word.end, |c| c != ' ');
    let before = text[..word.start].trim_end_matches(' ');
    if start == word.end || before.ends_with(char::is_alphanumeric) {
        return None;
    }
    let end = end_of(text, start, |c| c.is_whitespace() || "\"'<&".contains(c));
    let token = text[start..end].trim_end_matches('\\');
    let is_word = token.len() < 4 || token.chars().skip(1).all(char::is_lowercase) || !token.is_ascii();
    let goes_on = text[end..].trim_start_matches(' ').starts_with(char::is_alphanumeric);
    (!goes_on && (scheme == "bearer" || !is_word)).then(|| start..start + token.len())
}

/// The value that follows the name ending at `at`, if that name is `wanted`.
fn value_after(text: &str, at: usize, name: &str, wanted: fn(&str) -> bool) -> Option<Span> {
    let offset = |rest: &str| text.len() - rest.len();
    // Gson, and so many a Java program, writes `=` this way.
    if let Some(value) = text[at..].trim_start_matches('\\').strip_prefix("u003d").filter(|_| wanted(name)) {
        return Some(offset(value)..bare_end(text, offset(value), "&\"\n"));
    }
    let unquoted = text[at..].trim_start_matches('\\').strip_prefix(QUOTES);
    let rest = unquoted.unwrap_or(&text[at..]);
    let mark = rest.trim_start().chars().next()?;
    let value = match mark {
        '=' | ':' | '：' => &rest.trim_start()[mark.len_utf8()..],
        '"' if unquoted.is_some() => rest,
        _ if name == "Bearer" && rest.starts_with(' ') => rest,
        _ => return None,
    };
    if !wanted(name) {
        return None;
    }
    let (start, trimmed) = (offset(value), value.trim_start());
    match mark {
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
        // The next key, after a missing comma.
        || rest.strip_prefix('"').and_then(|key| key.split_once('"')).is_some_and(|(_, after)| after.starts_with(':'))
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
        let cases: &[(&str, &[&str])] = &[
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
            ("https://me:pa$s/word@host/a", &["me:pa$s/word"]),
            ("https://me:$ecret/word@host/a", &["me:$ecret/word"]),
            ("https://host:${port}/a?mail=a@b https://host:$port/a", &[]),
            (r#"<wsse:Password Type="http://h/a#PasswordText">p</wsse:Password>"#, &["p"]),
            (r#"<password type="t">${p}</password><token a="b"/>text<auth:user>me</auth:user>"#, &[]),
            (r#"<secret token=t&a="b">s</secret>"#, &["t", "s"]),
            ("<auth>\n <pwd> <![CDATA[a<b]]> </pwd>\n</auth>", &["a<b"]),
            ("<pwd><![CDATA[a]]]]><![CDATA[>b]]></pwd><pwd><![CDATA[${p}]]></pwd>", &["a]]]]><![CDATA[>b"]),
            ("<a xmlns='http://host'><pwd>p</pwd><b>http://host:80</b></a>", &["p"]),
            (r#""a": "bearer secret", "b": "BASIC dTpw", "c": "Token 9944b091""#, &["secret", "dTpw", "9944b091"]),
            (r#"{\"a\": \"Basic aHVudGVyMg==\"}"#, &["aHVudGVyMg=="]),
            (r#""Basic Auth", "basic plan", "Basic 1080p video", "a bearer bond", "bearer of news", "Token 5""#, &[]),
        ];
        for (text, expected) in cases.iter().copied() {
            assert_eq!(find(text).map(|found| &text[found.span]).collect::<Vec<_>>(), expected, "{text}");
        }
    }
}
