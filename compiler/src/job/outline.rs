//! Finds a job's reader, writer and settings, in each of the shapes that a job comes in.

use std::collections::BTreeSet;

use jobc_schema::{
    Category, ClassicFile, HttpFileReader, Job, JsonSchema, NOISE, ReaderType, RestApiReader, RestApiWriter, Setting,
    StreamReader, StreamWriter, TxtFileReader, TxtFileWriter, WriterType,
};
use serde::de::DeserializeOwned;

use super::node::{At, Kind, Node};
use super::normalise::Normaliser;
use super::validate::typed;
use super::{Diagnostics, parse, suggest};

/// A part is `None` only after an error.
#[derive(Default)]
pub(crate) struct Outline {
    /// Whether DataX's meanings hold.
    pub classic: bool,
    pub reader: Option<Part<ReaderKeys>>,
    pub writer: Option<Part<WriterKeys>>,
    pub setting: Option<Part<Setting>>,
}

/// An object's keys, and where they are.
pub(crate) struct Part<Keys> {
    pub keys: Keys,
    pub node: Node,
}

pub(crate) enum ReaderKeys {
    HttpFile(Box<HttpFileReader>),
    TxtFile(Box<TxtFileReader>),
    Stream(Box<StreamReader>),
    RestApi(Box<RestApiReader>),
}

pub(crate) enum WriterKeys {
    RestApi(Box<RestApiWriter>),
    TxtFile(Box<TxtFileWriter>),
    Stream(Box<StreamWriter>),
}

pub(super) fn read(root: Node, normaliser: Normaliser) -> Outline {
    let Some(root) = unwrap(root, normaliser.diagnostics) else { return Outline::default() };
    let mut outliner = Outliner(normaliser);
    let is_classic = At::new(&root).key("job").is_given() && !At::new(&root).key("steps").is_given();
    if is_classic { outliner.classic(root) } else { outliner.steps(root) }
}

/// The console's export holds the job under `externalCode`, as an object or as its text.
fn unwrap(mut root: Node, diagnostics: &mut Diagnostics) -> Option<Node> {
    if let Some(inner) = root.child_mut("externalCode").filter(|inner| !inner.is_unset()) {
        root = match &inner.kind {
            Kind::Text(text) => parse::embedded(text, inner.span.clone(), diagnostics)?,
            _ => inner.clone(),
        };
    }
    if !matches!(root.kind, Kind::Object(_)) {
        diagnostics.error(At::new(&root), "a job must be an object", r#"begin with {"type": "job", "steps": ["#);
        return None;
    }
    Some(root)
}

struct Outliner<'a>(Normaliser<'a>);

impl Outliner<'_> {
    fn steps(&mut self, mut root: Node) -> Outline {
        let job: Job = typed(&mut root, "job", &mut self.0);
        let at = At::new(&root).key("steps");
        for (index, step) in job.steps.iter().enumerate() {
            self.refuse_transformers(at.item(index).key("transformer"));
            if step.category == Some(Category::Processor) {
                self.check_processor(&step.step_type, at.item(index));
            }
        }
        self.check_hops(&job, At::new(&root).key("order").key("hops"));
        let reader = self.only(&job, Category::Reader, at);
        let writer = self.only(&job, Category::Writer, at);
        Outline {
            classic: false,
            reader: reader.and_then(|(name, step)| self.reader(name, step.key("stepType"), "", step)),
            writer: writer.and_then(|(name, step)| self.writer(name, step.key("stepType"), "", step)),
            setting: Some(Part { keys: job.setting, node: object_at(At::new(&root), "setting") }),
        }
    }

    fn classic(&mut self, mut root: Node) -> Outline {
        let file: ClassicFile = typed(&mut root, "job", &mut self.0);
        let (top, job) = (At::new(&root), At::new(&root).key("job"));
        let content = job.key("content");
        if file.job.content.len() != 1 {
            let message = format!("`content` has {} entries, and a job has one", file.job.content.len());
            self.0.diagnostics.error(content, message, "give each reader and writer pair its own job file");
        }
        let channel_speed = top.key("core").key("transport").key("channel").key("speed");
        if channel_speed.is_given() {
            let help = "`setting.speed` limits the whole job";
            self.0.diagnostics.warning(channel_speed, "the speed of each channel is ignored", help);
        }
        let mut setting = Part { keys: file.job.setting, node: object_at(job, "setting") };
        if let (Some(common), Kind::Object(members)) = (top.key("common").node(), &mut setting.node.kind) {
            if members.insert("common".into(), common.clone()).is_some() {
                self.0.diagnostics.error(top.key("common"), "`common` is also given in `setting`", "keep one of them");
            }
            setting.keys.common = file.common;
        }
        let mut outline = Outline { classic: true, setting: Some(setting), ..Outline::default() };
        if let Some(pair) = file.job.content.first() {
            self.refuse_transformers(content.item(0).key("transformer"));
            let (reader, writer) = (content.item(0).key("reader"), content.item(0).key("writer"));
            outline.reader = self.reader(&pair.reader.name, reader.key("name"), "reader", reader);
            outline.writer = self.writer(&pair.writer.name, writer.key("name"), "writer", writer);
        }
        outline
    }

    /// The type and place of the one step of this category.
    fn only<'a>(&mut self, job: &'a Job, category: Category, at: At<'a>) -> Option<(&'a str, At<'a>)> {
        let name = category.name();
        let mut steps = job.steps.iter().enumerate().filter(|(_, step)| step.category == Some(category));
        let first = steps.next();
        for (index, _) in steps {
            let message = format!("a job has one {name}, and this is a further one");
            self.0.diagnostics.error(at.item(index).key("category"), message, "move it to a job of its own");
        }
        if first.is_none() && job.steps.iter().all(|step| step.category.is_some()) {
            let help = format!(r#"add a step with "category": "{name}""#);
            self.0.diagnostics.error(at, format!("the job has no {name}"), help);
        }
        first.map(|(index, step)| (step.step_type.as_str(), at.item(index)))
    }

    fn check_hops(&mut self, job: &Job, at: At) {
        let names: BTreeSet<_> = job.steps.iter().map(|step| &step.name).collect();
        for (index, hop) in job.order.hops.iter().flatten().enumerate() {
            for (key, name) in [("from", &hop.from), ("to", &hop.to)] {
                if !names.contains(name) && !names.is_empty() {
                    let help = "records go from the reader to the writer regardless; rename the step or the hop";
                    self.0.diagnostics.warning(at.item(index).key(key), format!("no step is named `{name}`"), help);
                }
            }
        }
    }

    fn refuse_transformers(&mut self, at: At) {
        if let Some(node) = at.node() {
            self.0.refuse_transformer(node, at.name);
        }
    }

    /// The console adds a processor with no nodes to every job. Any other would change the records.
    fn check_processor(&mut self, step_type: &str, step: At) {
        let parameter = step.key("parameter");
        match parameter.node().map(|node| &node.kind) {
            Some(Kind::Object(members)) => {
                let is_drawing = |key: &str| ["version", "edges", "groups"].contains(&key) || NOISE.contains(&key);
                if let Some((key, work)) = members.iter().find(|(key, node)| !is_drawing(key) && !node.is_empty()) {
                    return self.0.refuse_transformer(work, key);
                }
            }
            _ => self.refuse_transformers(parameter),
        }
        if !step_type.is_empty() && !parameter.key("nodes").is_given() {
            let help = "remove this step, and change the data before or after the job";
            self.0.diagnostics.error(step.key("stepType"), format!("jobc has no processor called `{step_type}`"), help);
        }
    }

    fn reader(&mut self, name: &str, at: At, suffix: &str, step: At) -> Option<Part<ReaderKeys>> {
        Some(match self.step_type(name, at, suffix, "reader", ReaderType::ALL, ReaderType::name)? {
            ReaderType::HttpFile => self.parameter(step, ReaderKeys::HttpFile),
            ReaderType::TxtFile => self.parameter(step, ReaderKeys::TxtFile),
            ReaderType::Stream => self.parameter(step, ReaderKeys::Stream),
            ReaderType::RestApi => self.parameter(step, ReaderKeys::RestApi),
        })
    }

    fn writer(&mut self, name: &str, at: At, suffix: &str, step: At) -> Option<Part<WriterKeys>> {
        Some(match self.step_type(name, at, suffix, "writer", WriterType::ALL, WriterType::name)? {
            WriterType::RestApi => self.parameter(step, WriterKeys::RestApi),
            WriterType::TxtFile => self.parameter(step, WriterKeys::TxtFile),
            WriterType::Stream => self.parameter(step, WriterKeys::Stream),
        })
    }

    /// DataX spells a type with its category as a `suffix`.
    fn step_type<T: Copy>(
        &mut self,
        name: &str,
        at: At,
        suffix: &str,
        category: &str,
        all: &[T],
        spell: fn(T) -> &'static str,
    ) -> Option<T> {
        let spellings: Vec<_> = all.iter().map(|&kind| format!("{}{suffix}", spell(kind))).collect();
        let found = all.iter().zip(&spellings).find(|(_, spelling)| spelling.eq_ignore_ascii_case(name));
        if found.is_none() {
            let message = match name {
                "" => format!("the {category} needs `{}`", at.name),
                name => format!("jobc has no {category} called `{name}`"),
            };
            let help = suggest::one_of(name, &spellings.iter().map(String::as_str).collect::<Vec<_>>());
            self.0.diagnostics.error(at, message, help);
        }
        found.map(|(&kind, _)| kind)
    }

    fn parameter<T, Keys>(&mut self, step: At, wrap: fn(Box<T>) -> Keys) -> Part<Keys>
    where
        T: JsonSchema + DeserializeOwned + Default,
    {
        let mut node = object_at(step, "parameter");
        Part { keys: wrap(Box::new(typed(&mut node, "parameter", &mut self.0))), node }
    }
}

/// The value of `key`, or else an empty object in its parent's place.
fn object_at(parent: At, key: &str) -> Node {
    let empty = || Node { kind: Kind::Object(Box::default()), span: parent.span(), key_span: parent.span() };
    parent.key(key).node().cloned().unwrap_or_else(empty)
}
