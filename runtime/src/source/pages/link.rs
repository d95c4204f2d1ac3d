//! The `Link` header (RFC 8288).

use reqwest::header::{self, HeaderMap};

/// The target of the link whose relation is `next`.
pub(super) fn next_link(headers: &HeaderMap) -> Option<String> {
    headers.get_all(header::LINK).iter().find_map(|value| next_in(&String::from_utf8_lossy(value.as_bytes())))
}

fn next_in(mut links: &str) -> Option<String> {
    loop {
        let (target, mut rest) = links.split_once('<')?.1.split_once('>')?;
        let mut ended = false;
        while !ended {
            let parameter;
            (parameter, rest, ended) = split_parameter(rest);
            if let Some((name, relations)) = parameter.split_once('=')
                && name.trim().eq_ignore_ascii_case("rel")
                && relations.split(['"', '\'', ' ', '\t']).any(|relation| relation.eq_ignore_ascii_case("next"))
            {
                return Some(target.trim().to_owned());
            }
        }
        links = rest;
    }
}

/// Splits at the first `;` or `,` outside quotes, and says whether the link ends there.
fn split_parameter(text: &str) -> (&str, &str, bool) {
    let (mut quoted, mut escaped) = (false, false);
    for (at, c) in text.char_indices() {
        match c {
            _ if escaped => escaped = false,
            '\\' => escaped = quoted,
            '"' => quoted = !quoted,
            ';' | ',' if !quoted => return (&text[..at], &text[at + 1..], c == ','),
            _ => {}
        }
    }
    (text, "", true)
}

#[cfg(test)]
mod tests {
    use super::next_in;

    #[test]
    fn finds_next_however_it_is_written() {
        for links in [
            r#"</a?x=1,2;3>; rel="next""#,
            r#"</first>; rel="prev", </a?x=1,2;3>;REL=Next"#,
            r#"</first>; title="a, \"<b>\"; rel=next"; rel=first,</a?x=1,2;3> ; type=json ; rel = "last next""#,
        ] {
            assert_eq!(next_in(links).as_deref(), Some("/a?x=1,2;3"), "{links}");
        }
        assert_eq!(["", "<", r#"</a>; rel="next-archive""#, "</a?rel=next>"].map(next_in), [None, None, None, None]);
    }
}
