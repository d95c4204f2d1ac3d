//! JSON with comments and trailing commas, and no other leniency.

use indexmap::IndexMap;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ParseStringErrorKind, ast, parse_to_ast};

use super::Diagnostics;
use super::node::{Kind, Node, Span};

pub(crate) const MOST_DEPTH: usize = 128;

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn file(text: &str, diagnostics: &mut Diagnostics) -> Option<Node> {
    Parser { within: None, diagnostics }.parse(text)
}

/// Parses the JSON in the string at `span`. Its escapes shift every position, so all of it lies at `span`.
pub(super) fn embedded(text: &str, span: Span, diagnostics: &mut Diagnostics) -> Option<Node> {
    Parser { within: Some(span), diagnostics }.parse(text)
}

struct Parser<'a> {
    within: Option<Span>,
    diagnostics: &'a mut Diagnostics,
}

impl Parser<'_> {
    fn parse(&mut self, text: &str) -> Option<Node> {
        match parse_to_ast(text, &CollectOptions::default(), &OPTIONS).map(|parsed| parsed.value) {
            Ok(Some(value)) => self.node(value, 1),
            Ok(None) => self.fail(0..0, "there is no JSON here", "write a job, or let `jobc init` write one"),
            Err(error) if *error.kind() == ParseErrorKind::NestingDepthExceeded => self.too_deep(error.range().start),
            Err(error) => {
                let span = error.range().start..error.range().end;
                let place = if self.within.is_some() { " in this text" } else { "" };
                self.fail(span, &format!("not valid JSON{place}: {}", reason(&error)), remedy(&error, text))
            }
        }
    }

    fn node(&mut self, value: ast::Value, depth: usize) -> Option<Node> {
        let (start, end) = (value.start(), value.end());
        let kind = match value {
            ast::Value::Array(_) | ast::Value::Object(_) if depth > MOST_DEPTH => return self.too_deep(start),
            ast::Value::NullKeyword(_) => Kind::Null,
            ast::Value::BooleanLit(flag) => Kind::Bool(flag.value),
            ast::Value::NumberLit(number) => Kind::Number(number.value.to_owned()),
            ast::Value::StringLit(text) => Kind::Text(text.value.into_owned()),
            ast::Value::Array(array) => {
                Kind::List(array.elements.into_iter().map(|item| self.node(item, depth + 1)).collect::<Option<_>>()?)
            }
            ast::Value::Object(object) => Kind::Object(Box::new(self.members(object, depth)?)),
        };
        Some(Node { kind, span: self.place(start..end), key_span: self.place(start..start + 1) })
    }

    fn members(&mut self, object: ast::Object, depth: usize) -> Option<IndexMap<String, Node>> {
        let mut members = IndexMap::new();
        for property in object.properties {
            let key_span = self.place(property.name.start()..property.name.end());
            let (key, member) = (property.name.into_string(), self.node(property.value, depth + 1)?);
            if members.contains_key(&key) {
                self.diagnostics.error(key_span, format!("`{key}` is given twice"), "keep one of them");
            } else {
                members.insert(key, Node { key_span, ..member });
            }
        }
        Some(members)
    }

    fn place(&self, span: Span) -> Span {
        self.within.clone().unwrap_or(span)
    }

    fn too_deep(&mut self, start: usize) -> Option<Node> {
        self.fail(start..start + 1, &format!("the JSON is nested more than {MOST_DEPTH} deep"), "nest it less")
    }

    fn fail(&mut self, span: Span, message: &str, help: &str) -> Option<Node> {
        self.diagnostics.error(self.place(span), message, help);
        None
    }
}

fn reason(error: &ParseError) -> String {
    match error.kind() {
        // The parser's own words quote the text, which may be a secret's.
        ParseErrorKind::String(ParseStringErrorKind::InvalidUnicodeEscapeSequence(_)) => "invalid escape".into(),
        kind => {
            let mut reason = kind.to_string();
            reason.get_mut(..1).map(str::make_ascii_lowercase);
            reason
        }
    }
}

fn remedy(error: &ParseError, text: &str) -> &'static str {
    use ParseErrorKind as Fault;
    use ParseStringErrorKind as InString;
    let rest = text.get(error.range().start..).unwrap_or_default();
    match (error.kind(), rest.trim_start().chars().next()) {
        (Fault::String(InString::UnterminatedStringLiteral | InString::UnexpectedControlCharacter), _) => {
            r#"close the string with " on the same line; inside it, write a line break as \n and a tab as \t"#
        }
        (Fault::String(_), _) => r"write a backslash as \\, as in C:\\data or \\N",
        (_, Some('“' | '”' | '‘' | '’' | '\'')) => {
            r#"write strings and keys between straight double quotes: "...""#
        }
        (_, Some('，' | '：' | '｛' | '｝' | '［' | '］' | '【' | '】')) => {
            "this is a full-width mark; type the ASCII one"
        }
        (_, Some('$')) => r#"put the parameter between quotes, as in "${name}"; that works for numbers too"#,
        (_, Some('`')) => "remove the Markdown fence around the job",
        (_, Some('#')) => "begin a comment with //",
        (_, Some('\0')) => "save the file as UTF-8",
        (Fault::ExpectedComma, _) => "add a comma",
        (Fault::ExpectedColonAfterObjectKey, _) => "add a colon after the key",
        (Fault::UnexpectedComma, _) => "remove the comma, or add the value that is missing before it",
        (Fault::UnterminatedObject, _) => "close it with }",
        (Fault::UnterminatedArray, _) => "close it with ]",
        (Fault::UnterminatedCommentBlock, _) => "close it with */",
        (Fault::MultipleRootJsonValues, _) => "a file holds one job; look for a } that closes it too early",
        (Fault::UnexpectedCloseBrace | Fault::UnexpectedCloseBracket, _) => "look for a missing value or bracket",
        _ => "put keys and text between double quotes, and look for a stray comma or bracket",
    }
}
