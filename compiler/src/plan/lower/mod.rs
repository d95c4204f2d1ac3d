//! From a job's keys to its plan, with every rule that a schema cannot state.
//!
//! A rule that finds a fault reports it and goes on with a stand-in, so that one run finds them
//! all. A plan with stand-ins is never handed out.

mod columns;
mod delimiters;
mod dialect;
mod encoding;
mod http;
mod inputs;
mod lift;
mod numbers;
mod paths;
mod random;
mod reader;
mod settings;
mod text_writer;
mod writer;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jobc_runtime::params::{placeholders, split_bare};
use jobc_runtime::value::Zone;

pub use encoding::encoding_named;

use super::{Cells, Format, Plan, Reader, Template};
use crate::job::{At, Diagnostics, Outline};

pub(crate) fn lower(job: &Outline, given: &BTreeMap<String, String>, faults: &mut Diagnostics) -> Option<Plan> {
    let mut lowering = Lowering {
        faults,
        given,
        classic: job.classic,
        zone: Some(Zone::UNSET),
        has_zone: false,
        role: "READER",
        parameters: BTreeSet::new(),
        bare_parameters: BTreeSet::new(),
        datasources: Vec::new(),
        secrets: Vec::new(),
        secret_counts: HashMap::new(),
    };
    let settings = job.setting.as_ref().map(|setting| lowering.settings(&setting.keys, At::new(&setting.node)));
    let (reader, inputs) = job.reader.as_ref().map(|reader| lowering.reader(reader)).unzip();
    lowering.role = "WRITER";
    let inputs = inputs.unwrap_or_default();
    let (writer, columns) = lowering.writer(job.writer.as_ref()?, &inputs);

    let mut reader = reader?;
    if let Reader::Files(files) = &mut reader
        && let Format::Delimited(dialect) = &mut files.format
        && inputs.is_all()
    {
        dialect.cells = if columns.is_empty() { Cells::All } else { Cells::Exactly };
    }
    let Lowering { parameters, bare_parameters, datasources, secrets, .. } = lowering;
    let [parameters, bare_parameters] = [parameters, bare_parameters].map(Vec::from_iter);
    Some(Plan { reader, writer, columns, settings: settings?, parameters, bare_parameters, datasources, secrets })
}

struct Lowering<'a> {
    faults: &'a mut Diagnostics,
    /// The values of `-p`.
    given: &'a BTreeMap<String, String>,
    classic: bool,
    /// `None` when the job's zone was refused.
    zone: Option<Zone>,
    has_zone: bool,
    /// The step being lowered, as the names of its secrets spell it.
    role: &'static str,
    parameters: BTreeSet<String>,
    bare_parameters: BTreeSet<String>,
    datasources: Vec<String>,
    secrets: Vec<(String, String)>,
    secret_counts: HashMap<String, usize>,
}

impl Lowering<'_> {
    /// Every template of the plan comes through here, so that the plan knows its parameters.
    fn template(&mut self, text: &str) -> Template {
        self.parameters.extend(placeholders(text).map(str::to_owned));
        let mut rest = text;
        while let Some((_, name, after)) = self.split_given(rest) {
            self.bare_parameters.insert(name.to_owned());
            rest = after;
        }
        text.to_owned()
    }

    /// Splits text around its first `$name` that `-p` gives.
    fn split_given<'t>(&self, text: &'t str) -> Option<(&'t str, &'t str, &'t str)> {
        split_bare(text, |name| self.given.contains_key(name))
    }

    /// Whether the text may change when the binary runs.
    fn is_open(&self, template: &str) -> bool {
        placeholders(template).next().is_some() || has_bare_name(template) || self.split_given(template).is_some()
    }

    /// Warns about each of `keys` that the job has. Exports are full of keys that do nothing, so it is no error.
    fn no_effect(&mut self, at: At, keys: &[&str], when: &str) {
        for key in keys.iter().map(|key| at.key(key)).filter(|key| key.is_given()) {
            self.faults.warning(key, format!("`{}` has no effect {when}", key.name), "remove it");
        }
    }

    /// Reports `key` unless the job has it.
    fn require(&mut self, at: At, key: &str, by: &str) {
        if !at.key(key).is_given() {
            self.faults.error(at, format!("{by} needs `{key}`"), format!("add `{key}`"));
        }
    }
}

/// Whether the text has a `$name` without braces, which `-p` may fill. `$5` is more likely a price.
fn has_bare_name(text: &str) -> bool {
    split_bare(text, |name| name.starts_with(|c: char| !c.is_ascii_digit())).is_some()
}
