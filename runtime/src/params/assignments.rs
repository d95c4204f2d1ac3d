//! The values of `-p`.

use std::collections::BTreeMap;

use super::template::is_name;
use crate::{Error, Result};

/// Reads `name=value` and DataX's `-Da=1 -Db='two words'`. The last value of a name wins.
pub fn parse_assignments(arguments: &[String]) -> Result<BTreeMap<String, String>> {
    let mut values = BTreeMap::new();
    for (index, argument) in arguments.iter().enumerate() {
        // The argument may hold a secret, so a fault gives only its position.
        let fault = |what: &str| {
            Error::usage(format!("-p number {} {what}; write -p name=value or -p \"-Da=1 -Db='two words'\"", index + 1))
        };
        let assignments = if argument.trim_start().starts_with("-D") {
            let words = words(argument).ok_or_else(|| fault("has an unclosed quote"))?;
            let assignments = words.iter().map(|word| word.strip_prefix("-D").map(str::to_owned));
            assignments.collect::<Option<_>>().ok_or_else(|| fault("has a word that does not start with -D"))?
        } else {
            vec![argument.clone()]
        };
        for assignment in assignments {
            let (name, value) = assignment.split_once('=').ok_or_else(|| fault("has no `=`"))?;
            if !is_name(name) {
                return Err(fault("needs a name of letters, digits, `_`, `.` and `-` before its `=`"));
            }
            values.insert(name.to_owned(), value.to_owned());
        }
    }
    Ok(values)
}

/// Splits at spaces outside quotes. Unlike a shell it keeps backslashes, so that `C:\temp` survives.
fn words(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut quote = None;
    for c in text.chars() {
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '\'' | '"') => quote = Some(c),
            None if c.is_ascii_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    quote.is_none().then_some(words)
}
