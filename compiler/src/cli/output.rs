//! Data goes to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use crate::{Error, Result};

/// A reader that has seen enough, as `head` has, is no fault.
pub fn print(data: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{}", data.to_string().trim_end_matches('\n')) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Colour is dropped where it is not wanted: off a terminal, or under `NO_COLOR`.
pub fn say(text: impl Display) {
    // There is nowhere left to report a failure.
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn status(verb: &str, text: impl Display) {
    labelled(AnsiColor::Green, verb, text);
}

pub fn warning(text: impl Display) {
    labelled(AnsiColor::Yellow, "warning:", text);
}

pub fn error(text: impl Display) {
    labelled(AnsiColor::Red, "error:", text);
}

fn labelled(color: AnsiColor, label: &str, text: impl Display) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    say(format_args!("{style}{label}{style:#} {text}"));
}

/// A word as it must be typed into a shell.
pub fn quoted(word: impl Display) -> String {
    let word = word.to_string();
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-./:=@".contains(c));
    if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
