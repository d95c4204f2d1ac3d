//! Brings what people write to the normal form that the schema's types hold. The schema is the guide.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use jobc_runtime::params::{Params, placeholders};
use jobc_schema::{KEEPS_EMPTY, NOISE, RUN_TIME};
use serde_json::{Map, Value};

use super::node::{At, Kind, Node};
use super::{Diagnostics, parse, secrets, suggest};

pub(super) struct Normaliser<'a> {
    pub parameters: &'a BTreeMap<String, String>,
    /// Those of `parameters` that have filled a value.
    pub used: &'a mut BTreeMap<String, String>,
    pub diagnostics: &'a mut Diagnostics,
}

impl Normaliser<'_> {
    /// Whatever does not fit the schema is left as it is, for validation to report.
    pub fn node(&mut self, node: &mut Node, key: &str, schema: &Value) {
        let form = Form(schema);
        if form.normal() == "array" && form.takes_lone_item() && matches!(node.kind, Kind::Text(_) | Kind::Number(_)) {
            node.kind = Kind::List(vec![node.clone()]);
        }
        if let Kind::Text(text) = &node.kind
            && let Some(kind) = self.text(text, At::new(node), key, form)
        {
            node.kind = kind;
        }
        // To JSON Schema, and so to an editor, 512.0 is an integer.
        if let Kind::Number(digits) = &mut node.kind
            && let Some((whole, fraction)) = digits.split_once('.').filter(|_| form.takes("integer"))
            && fraction.bytes().all(|digit| digit == b'0')
        {
            digits.truncate(whole.len());
        }
        if form.normal() == "string" && form.takes_as_text(&node.kind) {
            node.kind = Kind::Text(node.to_json());
        }
        match &mut node.kind {
            Kind::Object(members) if form.normal() == "object" => self.members(members, schema),
            Kind::List(items) if form.normal() == "array" => {
                if let Some(most) = schema["maxItems"].as_u64().filter(|&most| items.len() as u64 > most) {
                    let message = format!("`{key}` has {} entries, and the limit is {most}", items.len());
                    self.diagnostics.error(node.key_span.clone(), message, "split the job in two");
                    return node.kind = Kind::Refused;
                }
                items.iter_mut().for_each(|item| self.node(item, key, &schema["items"]));
                let item = Form(&schema["items"]);
                items.retain(|node| item.normal() == "object" || !item.drops(node));
            }
            _ => {}
        }
    }

    /// What a string stands for, where that is not itself.
    fn text(&mut self, text: &str, at: At, key: &str, form: Form) -> Option<Kind> {
        let is_headers = form.0["additionalProperties"].is_object();
        if is_headers && text.trim_start().starts_with('{') {
            return Some(parse::embedded(text, at.span(), self.diagnostics).map_or(Kind::Refused, |node| node.kind));
        }
        if text.matches("${").count() > text.matches("$${").count() + placeholders(text).count() {
            let help = "a parameter is `${name}`, of letters, digits, `_`, `.` and `-`; for a literal `${` write `$${`";
            self.diagnostics.warning(at, format!("`{key}` has a `${{` that opens no parameter"), help);
        }
        let is_passed_over = form.normal().is_empty() && form.0[KEEPS_EMPTY] != true;
        if form.0[RUN_TIME] == true || is_passed_over || is_headers {
            return None;
        }
        let Some(text) = self.fill(text, at, key, form) else { return Some(Kind::Refused) };
        let flag = text.to_ascii_lowercase().parse().ok().filter(|_| form.normal() == "boolean");
        Some(flag.map_or(Kind::Text(text), Kind::Bool))
    }

    /// Fills a value that shapes the code.
    fn fill(&mut self, text: &str, at: At, key: &str, form: Form) -> Option<String> {
        if !text.contains('$') {
            return Some(text.to_owned());
        }
        let unset = placeholders(text).find(|name| !self.parameters.contains_key(*name));
        let params = Params::from(self.parameters.clone());
        let filled = unset.is_none().then(|| params.text(text).ok()).flatten();
        let unused = params.unused();
        self.used.extend(self.parameters.clone().into_iter().filter(|(name, _)| unused.binary_search(name).is_err()));
        // Patterns let any `$name` pass, for editors' sake.
        let filled = filled.filter(|filled| !(form.is_word() && filled.contains('$')));
        if filled.is_none() {
            let name = unset.unwrap_or_else(|| text.rsplit('$').next().unwrap_or_default().trim_matches(['{', '}']));
            let message = format!("`{key}` shapes the generated code, so `{name}` must be set at compile time");
            self.diagnostics.error(at, message, format!("give jobc `-p {name}=VALUE`"));
        }
        filled
    }

    fn members(&mut self, members: &mut IndexMap<String, Node>, schema: &Value) {
        if let Some(known) = schema["properties"].as_object() {
            self.settle_unknown(members, known);
        }
        members.retain(|key, member| {
            let schema = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
            if !Form(schema).drops(member) {
                self.node(member, key, schema);
            }
            !Form(schema).drops(member)
        });
    }

    /// To pass over one would deliver other records than the job means.
    pub fn refuse_transformer(&mut self, node: &Node, key: &str) {
        if !node.is_empty() {
            let help = format!("remove `{key}`, and change the data before or after the job");
            self.diagnostics.error(At::new(node), "jobc runs no transformers", help);
        }
    }

    /// Removes unknown keys. A misspelt one is read as what was meant, so that it causes no further faults.
    fn settle_unknown(&mut self, members: &mut IndexMap<String, Node>, known: &Map<String, Value>) {
        let names = || known.keys().map(String::as_str);
        let unknown: Vec<_> = members.extract_if(.., |key, _| !known.contains_key(key)).collect();
        for (key, member) in unknown {
            if key == "transform" && !member.is_unset() && !matches!(&*member.to_json(), "false" | "\"false\"") {
                self.diagnostics.error(member.span, "jobc runs no transformers", "remove `transform` and its steps");
                continue;
            } else if ["transformer", "transformers"].iter().any(|name| name.eq_ignore_ascii_case(&key)) {
                self.refuse_transformer(&member, &key);
                continue;
            } else if NOISE.contains(&key.as_str()) {
                continue;
            }
            let meant = suggest::closest(&key, names());
            let may_hold_secret = matches!(member.kind, Kind::Text(_) | Kind::List(_) | Kind::Object(_));
            if may_hold_secret && meant.is_none_or(|meant| secrets::is_secret(meant) || secrets::holds_headers(meant)) {
                self.diagnostics.hide(member.span.clone());
            }
            let span = member.key_span.clone();
            if let Some(meant) = meant {
                self.diagnostics.error(span, format!("unknown key `{key}`"), format!("did you mean `{meant}`?"));
                members.entry(meant.to_owned()).or_insert(member);
            } else {
                let related = suggest::related(&key, names());
                let help = related.map_or("remove it".into(), |related| format!("remove it, or use `{related}`"));
                self.diagnostics.warning(span, format!("unknown key `{key}` is ignored"), help);
            }
        }
    }
}

/// What a schema says about the ways to write a value.
#[derive(Clone, Copy)]
struct Form<'a>(&'a Value);

impl<'a> Form<'a> {
    /// The JSON type of the normal form. Empty where anything goes.
    fn normal(self) -> &'a str {
        let of_choice = self.0.get("anyOf").map(|_| "string");
        self.0["type"].as_str().or(self.0["type"][0].as_str()).or(of_choice).unwrap_or_default()
    }

    fn takes(self, kind: &str) -> bool {
        self.0["type"].as_array().is_some_and(|kinds| kinds.iter().any(|other| other == kind))
    }

    /// A number, a flag or a choice, as against free text.
    fn is_word(self) -> bool {
        self.0.get("pattern").or(self.0.get("anyOf")).is_some()
    }

    fn takes_lone_item(self) -> bool {
        self.takes("string") && self.0.get("maxLength").is_none()
    }

    fn takes_as_text(self, kind: &Kind) -> bool {
        match kind {
            Kind::Bool(_) => self.takes("boolean"),
            Kind::Number(_) => self.takes("number") || self.takes("integer"),
            Kind::List(_) => self.takes("array"),
            Kind::Object(_) => self.takes("object"),
            Kind::Null | Kind::Text(_) | Kind::Refused => false,
        }
    }

    fn drops(self, node: &Node) -> bool {
        node.is_unset() && self.0[KEEPS_EMPTY] != true
    }
}
