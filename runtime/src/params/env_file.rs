//! Env files: `NAME=value` lines. Nothing is expanded, so a `$` in a password is a `$`.

use std::collections::BTreeMap;
use std::path::Path;

use super::read_text;
use super::template::is_name;
use crate::{Error, Result};

/// One line, with its line feed, that reads back as exactly `value`.
pub fn env_line(name: &str, value: &str) -> String {
    if value.chars().all(|c| c.is_ascii_alphanumeric() || "_-.,:/=+@%".contains(c)) {
        format!("{name}={value}\n")
    } else if !value.contains(['\'', '\n', '\r']) {
        format!("{name}='{value}'\n")
    } else {
        let escape = |text: String, &(letter, meaning): &(char, char)| text.replace(meaning, &format!("\\{letter}"));
        format!("{name}=\"{}\"\n", ESCAPES.iter().fold(value.to_owned(), escape))
    }
}

/// What follows a backslash between double quotes, and what it means.
const ESCAPES: [(char, char); 6] = [('\\', '\\'), ('"', '"'), ('$', '$'), ('`', '`'), ('n', '\n'), ('r', '\r')];

/// Reads an env file. The last value of a name wins.
pub fn read_env_file(path: &Path) -> Result<BTreeMap<String, String>> {
    parse(&read_text(path, "env file")?).map_err(|error| error.within(path.display()))
}

fn parse(text: &str) -> Result<BTreeMap<String, String>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut values = BTreeMap::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let after = if rest.starts_with('#') {
            split_line(rest).1
        } else {
            let (name, value, after) = entry(rest).map_err(|fault| {
                let line = text[..text.len() - rest.len()].matches('\n').count() + 1;
                Error::usage(format!("line {line}: {fault}"))
            })?;
            values.insert(name.to_owned(), value);
            after
        };
        rest = after.trim_start();
    }
    Ok(values)
}

/// The name and value that `text` starts with, and the lines after them.
fn entry(text: &str) -> Result<(&str, String, &str), &'static str> {
    const SHAPE: &str = "expected NAME=value";
    let (name, rest) = text.split_once('=').ok_or(SHAPE)?;
    let name = name.strip_prefix("export ").unwrap_or(name).trim_matches(BLANKS);
    if !is_name(name) {
        return Err(SHAPE);
    }
    let start = rest.trim_start_matches(BLANKS);
    let quoted = if let Some(inside) = start.strip_prefix('\'') {
        inside.split_once('\'').map(|(value, after)| (value.to_owned(), after))
    } else if let Some(inside) = start.strip_prefix('"') {
        unescape(inside)
    } else if start.starts_with(['“', '‘']) {
        return Err("the value starts with a typographic quote; put it between straight quotes");
    } else {
        let (line, after) = split_line(rest);
        let comment = line.match_indices('#').map(|(at, _)| at).find(|&at| line[..at].ends_with(BLANKS));
        return Ok((name, line[..comment.unwrap_or(line.len())].trim_matches(BLANKS).to_owned(), after));
    };
    let (value, after) = quoted.ok_or("the value's quote is never closed")?;
    let (tail, after) = split_line(after);
    let is_comment = tail.starts_with(BLANKS) && tail.trim_start().starts_with('#');
    if !is_comment && !tail.trim().is_empty() {
        return Err("text follows the closing quote; between double quotes, write a quote as \\\"");
    }
    Ok((name, value, after))
}

const BLANKS: [char; 2] = [' ', '\t'];

fn split_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

/// Reads up to the closing double quote.
fn unescape(text: &str) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '"' => return Some((value, chars.as_str())),
            '\\' => {
                let next = chars.next()?;
                match ESCAPES.iter().find(|&&(letter, _)| letter == next) {
                    Some(&(_, meaning)) => value.push(meaning),
                    None => value.extend(['\\', next]),
                }
            }
            c => value.push(c),
        }
    }
}
