//! What a job learns only when it runs: `${name}` parameters, secrets and data sources.

mod assignments;
mod datasources;
mod env_file;
mod fill;
pub(crate) mod json;
mod secrets;
mod template;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Mutex;
use std::{env, fs};

pub use assignments::parse_assignments;
pub use datasources::DataSource;
pub use env_file::{env_line, read_env_file};
pub(crate) use fill::{content_type_of, encode_component};
pub use secrets::{BLANK, Masker, SECRET_PREFIX, suggests_secret, words};
pub(crate) use secrets::{is_merely_a_key, is_secret_parameter};
pub use template::{Piece, pieces, placeholders, split_bare};

use crate::{Error, Result, lock};

/// What the command line says about parameters.
#[derive(Clone, Default)]
pub struct Inputs {
    /// From [`parse_assignments`].
    pub assignments: BTreeMap<String, String>,
    pub env_file: Option<PathBuf>,
    pub datasources: Option<PathBuf>,
}

/// The values of one run. The default has none but the environment's.
#[derive(Default)]
pub struct Params {
    assignments: BTreeMap<String, String>,
    env_file: BTreeMap<String, String>,
    datasources: BTreeMap<String, DataSource>,
    used: Mutex<BTreeSet<String>>,
    masker: Masker,
}

impl Params {
    /// Reads the env file and the named data sources, and checks that all that they and the job need is set.
    pub fn load(inputs: Inputs, needed: &[&str], datasources: &[&str]) -> Result<Self> {
        let mut params = Self::from(inputs.assignments);
        if let Some(path) = inputs.env_file.or_else(default_env_file) {
            params.env_file = read_env_file(&path)?;
        }
        let mut faults = Vec::new();
        // A name that cannot be filled is reported below, with the other unset parameters.
        let names: Vec<_> = datasources.iter().filter_map(|name| params.text(name).ok()).collect();
        if !names.is_empty() {
            let from_environment = || env::var_os("JOBC_DATASOURCES").filter(|path| !path.is_empty()).map(Into::into);
            let path = inputs.datasources.or_else(from_environment).unwrap_or_else(|| "datasources.json".into());
            match datasources::load(&path, &names) {
                Ok(loaded) => params.datasources = loaded,
                Err(error) => faults.push(error.message),
            }
        }
        let in_datasources = params.datasources.values().flat_map(DataSource::templates).flat_map(placeholders);
        let in_names = datasources.iter().copied().flat_map(placeholders);
        let mut unset = BTreeSet::new();
        for name in needed.iter().copied().chain(in_names).chain(in_datasources) {
            if params.lookup(name)?.is_none() {
                unset.insert(name);
            }
        }
        if !unset.is_empty() {
            faults.push(unset_message(&Vec::from_iter(unset)));
        }
        if faults.is_empty() { Ok(params) } else { Err(Error::usage(faults.join("\n"))) }
    }

    /// The names given with `-p` that nothing has asked for so far.
    pub fn unused(&self) -> Vec<String> {
        let used = lock(&self.used);
        self.assignments.keys().filter(|name| !used.contains(*name)).cloned().collect()
    }

    pub fn masker(&self) -> Masker {
        self.masker.clone()
    }

    /// One of the data sources named to [`Params::load`].
    pub fn datasource(&self, name: &str) -> Result<&DataSource> {
        let name = self.text(name)?;
        self.datasources.get(&name).ok_or_else(|| Error::usage(format!("the data source `{name}` was not loaded")))
    }

    /// Fills a template with the values as they are.
    pub fn text(&self, template: &str) -> Result<String> {
        self.fill(template, |_, value| Ok(value.to_owned()))
    }

    /// Fills the setting called `key` and reads it as a number; `None` when it is empty.
    pub fn number<T: FromStr>(&self, key: &str, template: &str) -> Result<Option<T>> {
        let expected = match ("0.5".parse::<T>().is_ok(), "-1".parse::<T>().is_ok(), "0".parse::<T>().is_ok()) {
            (true, ..) => "a number",
            (_, true, _) => "a whole number",
            (.., true) => "a whole number from 0 up",
            _ => "a whole number from 1 up",
        };
        // Rust reads `inf` and `NaN` as floats, and 1e999 as infinity.
        let finite = |text: &str| text.parse::<f64>().is_ok_and(f64::is_finite);
        self.setting(key, template, expected, |text| text.parse().ok().filter(|_| finite(text)))
    }

    /// Fills the setting called `key` and reads it as true or false; `None` when it is empty.
    pub fn flag(&self, key: &str, template: &str) -> Result<Option<bool>> {
        self.setting(key, template, "true or false", |text| text.to_ascii_lowercase().parse().ok())
    }

    fn setting<T>(&self, key: &str, template: &str, kind: &str, read: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let text = self.text(template)?;
        if text.trim().is_empty() {
            return Ok(None);
        }
        let origin = if text == template { String::new() } else { format!(" (from `{template}`)") };
        read(text.trim()).map(Some).ok_or_else(|| Error::usage(format!("{key} must be {kind}, not `{text}`{origin}")))
    }

    /// Fills a template. `escape` is given the text so far and a value, and may refuse with a reason.
    fn fill(&self, template: &str, escape: impl Fn(&str, &str) -> Result<String, &'static str>) -> Result<String> {
        let mut filled = String::new();
        let insert = |filled: &mut String, name: &str| -> Result<()> {
            let mut value = self.lookup(name)?.ok_or_else(|| Error::usage(unset_message(&[name])))?;
            if !name.starts_with(SECRET_PREFIX) {
                value = escape(filled, &value).map_err(|why| Error::usage(format!("the parameter {name} {why}")))?;
            }
            filled.push_str(&value);
            Ok(())
        };
        for piece in pieces(template) {
            match piece {
                Piece::Placeholder(name) => insert(&mut filled, name)?,
                Piece::Text(mut text) => {
                    let given = |name: &str| self.assignments.contains_key(name);
                    while let Some((before, name, after)) = split_bare(text, given) {
                        filled.push_str(before);
                        insert(&mut filled, name)?;
                        text = after;
                    }
                    filled.push_str(text);
                }
            }
        }
        Ok(filled)
    }

    fn lookup(&self, name: &str) -> Result<Option<String>> {
        lock(&self.used).insert(name.to_owned());
        let value = match (self.assignments.get(name), env::var(name)) {
            (Some(value), _) => Some(value.clone()),
            (None, Ok(value)) => Some(value),
            (None, Err(env::VarError::NotPresent)) => self.env_file.get(name).cloned(),
            (None, Err(env::VarError::NotUnicode(_))) => {
                return Err(Error::usage(format!("the environment variable {name} is not UTF-8; set it again")));
            }
        };
        if let Some(value) = &value
            && is_secret_parameter(name)
        {
            self.masker.hide(value);
        }
        Ok(value)
    }
}

/// Values from `-p` and the environment alone: no file is read.
impl From<BTreeMap<String, String>> for Params {
    fn from(assignments: BTreeMap<String, String>) -> Self {
        Self { assignments, ..Self::default() }
    }
}

fn unset_message(names: &[&str]) -> String {
    let subject = if names.len() == 1 { "parameter is" } else { "parameters are" };
    let lifted = if names.iter().any(|name| name.starts_with(SECRET_PREFIX)) {
        "; jobc wrote the job's own credentials to a .env file: keep it beside the binary, or name it with --env-file"
    } else {
        ""
    };
    format!(
        "{} {subject} not set: {}. Give each with -p name=value, in the environment or in the env file{lifted}",
        names.len(),
        names.join(", ")
    )
}

/// `BINARY.env` beside the binary, or else in the working folder.
fn default_env_file() -> Option<PathBuf> {
    let beside = env::current_exe().ok().or_else(|| env::args_os().next().map(Into::into))?.with_added_extension("env");
    let here = PathBuf::from(beside.file_name()?);
    [beside, here].into_iter().find(|path| path.is_file())
}

/// Reads UTF-8, or the UTF-16 with a BOM that Windows tools write.
pub(crate) fn read_text(path: &Path, what: &str) -> Result<String> {
    let fault = |why: &dyn std::fmt::Display| Error::usage(format!("cannot read the {what} {}: {why}", path.display()));
    let bytes = fs::read(path).map_err(|error| fault(&error))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed { Err(fault(&"it is not UTF-8; save it as UTF-8")) } else { Ok(text.into_owned()) }
}
