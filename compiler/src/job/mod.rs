//! From a job's text to its plan, or to every fault in it.
//!
//! The text is parsed to [`Node`]s, which keep their place in it. Each part is then normalised and
//! validated by its own schema, deserialised, and lowered. A value that is refused is marked and
//! left out, so later phases still run, and say nothing more about it.

mod diagnostics;
mod node;
mod normalise;
mod outline;
mod parse;
mod render;
pub(crate) mod secrets;
mod suggest;
mod validate;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use diagnostics::Diagnostics;
pub(crate) use node::{At, Kind, Node};
pub(crate) use outline::{Outline, Part, ReaderKeys, WriterKeys};
pub(crate) use parse::MOST_DEPTH;

use self::normalise::Normaliser;
use crate::plan::{self, Plan};

const MOST_BYTES: usize = 16 << 20;

pub struct Checked {
    /// `None` exactly when there are errors.
    pub plan: Option<Plan>,
    pub diagnostics: Diagnostics,
    /// The given parameters that shaped the code.
    pub built_in: BTreeMap<String, String>,
}

/// Reads and checks a job file. `parameters` fill only the values that shape the code.
pub fn load(path: &Path, parameters: &BTreeMap<String, String>) -> Checked {
    let name = path.display().to_string();
    match read(path).map(String::from_utf8) {
        Ok(Ok(text)) => check(&name, &text, parameters),
        Ok(Err(error)) if error.as_bytes().len() > MOST_BYTES => too_large(&name),
        Ok(Err(error)) => not_utf8(&name, error.as_bytes(), error.utf8_error().valid_up_to()),
        Err(error) => refuse(&name, format!("cannot read the job file: {error}"), "give the path of a JSON job file"),
    }
}

/// Checks a job's text. `name` is what diagnostics call it.
pub fn check(name: &str, text: &str, parameters: &BTreeMap<String, String>) -> Checked {
    if text.len() > MOST_BYTES {
        return too_large(name);
    }
    let text = text.trim_start_matches('\u{feff}');
    let mut diagnostics = Diagnostics::new(name, text);
    let mut built_in = BTreeMap::new();
    let plan = parse::file(text, &mut diagnostics)
        .map(|root| outline::read(root, Normaliser { parameters, used: &mut built_in, diagnostics: &mut diagnostics }))
        .and_then(|outline| plan::lower(&outline, parameters, &mut diagnostics));
    Checked { plan: plan.filter(|_| !diagnostics.has_errors()), diagnostics, built_in }
}

/// Stops one byte past the limit, so that an endless file is refused too.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn too_large(name: &str) -> Checked {
    refuse(name, "the job file is larger than 16 MiB".into(), "give the job's JSON here, and name the data inside it")
}

fn not_utf8(name: &str, bytes: &[u8], valid: usize) -> Checked {
    const HELP: &str = "save it as UTF-8; `encoding` is about the data, never about the job";
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes).filter(|_| valid == 0) {
        return refuse(name, format!("the job file is {}, not UTF-8", encoding.name()), HELP);
    }
    let text = String::from_utf8_lossy(&bytes[..valid]);
    let text = text.trim_start_matches('\u{feff}');
    let mut diagnostics = Diagnostics::new(name, text);
    diagnostics.error(text.len()..text.len(), "the job file is not UTF-8 from here on", HELP);
    Checked { plan: None, diagnostics, built_in: BTreeMap::new() }
}

fn refuse(name: &str, message: String, help: &str) -> Checked {
    Checked { plan: None, diagnostics: Diagnostics::about_file(name, message, help), built_in: BTreeMap::new() }
}
