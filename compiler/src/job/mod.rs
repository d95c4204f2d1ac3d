//! From a job's text to its plan, or to every fault in it.

use std::collections::BTreeMap;
use std::path::Path;

use crate::plan::Plan;

pub struct Checked {
    /// `None` exactly when there are errors.
    pub plan: Option<Plan>,
    pub diagnostics: Diagnostics,
}

pub struct Diagnostics(String);

impl Diagnostics {
    pub fn is_empty(&self) -> bool {
        false
    }

    pub fn has_errors(&self) -> bool {
        true
    }

    pub fn render(&self, _color: bool) -> String {
        format!("error: {}: jobs cannot be checked yet\n", self.0)
    }

    pub fn to_json(&self) -> Vec<serde_json::Value> {
        Vec::new()
    }
}

pub fn load(path: &Path, parameters: &BTreeMap<String, String>) -> Checked {
    check(&path.display().to_string(), "", parameters)
}

pub fn check(name: &str, _text: &str, _parameters: &BTreeMap<String, String>) -> Checked {
    Checked { plan: None, diagnostics: Diagnostics(name.to_owned()) }
}
