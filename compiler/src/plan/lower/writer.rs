//! The restapi writer, and the shape of the JSON that it sends.

use jobc_schema::{RestApiWriter, WriteMethod};

use super::Lowering;
use super::columns::Targets;
use super::http::Reserved;
use super::inputs::Inputs;
use super::numbers::COUNT;
use super::paths::{Clash, Sapling};
use crate::job::{At, Kind, Node, Part, WriterKeys, secrets};
use crate::plan::{ApiWriter, BodyFormat, BodyPart, Column, DataMode, JsonPath, Method, SuccessWhen, Tree, Writer};

const DELIVERY: &Reserved = &[
    ("Idempotency-Key", "remove it; with one key for every batch, the target would drop all but the first"),
    ("Content-Encoding", r#"remove it, and set "compress": "gzip" to compress bodies"#),
];

/// A column's place in a JSON record.
pub(super) struct Field<'a> {
    pub name: &'a str,
    /// `None` after an error.
    pub path: Option<JsonPath>,
    pub at: At<'a>,
}

impl Lowering<'_> {
    pub(super) fn writer(&mut self, part: &Part<WriterKeys>, inputs: &Inputs) -> (Writer, Vec<Column>) {
        let at = At::new(&part.node);
        match &part.keys {
            WriterKeys::RestApi(keys) => self.api_writer(keys, at, inputs),
            WriterKeys::TxtFile(keys) => self.file_writer(keys, at, inputs),
            WriterKeys::Stream(keys) => self.stream_writer(keys, at, inputs),
        }
    }

    fn api_writer(&mut self, keys: &RestApiWriter, at: At, inputs: &Inputs) -> (Writer, Vec<Column>) {
        let targets = Targets { sent: true, ..Targets::new(&keys.column, at.key("column")) };
        if targets.columns.is_empty() {
            let help = r#"list them, as in "column": [{"name": "id", "type": "long"}]"#;
            self.faults.error(targets.at, "the writer has no columns", help);
        }
        let method = if keys.method == Some(WriteMethod::Put) { Method::Put } else { Method::Post };
        let mut api = self.api(&keys.api, at, method, DELIVERY);
        api.request.query = self.query(&keys.parameters, at.key("parameters"));
        let fields = self.fields(&targets);
        let writer = ApiWriter {
            api,
            data_mode: keys.data_mode.unwrap_or(DataMode::Many),
            record: self.record(&fields),
            body: self.body(keys, at),
            body_format: keys.body_format.unwrap_or(BodyFormat::Json),
            omit_nulls: keys.omit_nulls,
            gzip: keys.compress.is_some(),
            batch_size: self.late_number(&keys.batch_size, at.key("batchSize"), COUNT),
            max_batch_bytes: self.late_number(&keys.max_batch_bytes, at.key("maxBatchBytes"), COUNT),
            success_when: keys.success_when.as_ref().map(|test| SuccessWhen {
                path: self.path(&test.path, at.key("successWhen").key("path")),
                equals: at.key("successWhen").key("equals").node().map(Node::to_json).unwrap_or_default(),
            }),
        };
        (Writer::Api(Box::new(writer)), self.columns(inputs, &targets))
    }

    pub(super) fn fields<'a>(&mut self, targets: &'a Targets) -> Vec<Field<'a>> {
        let mut fields = Vec::new();
        for (index, column) in targets.columns.iter().enumerate() {
            let at = targets.at.item(index).key("name");
            fields.push(Field { name: &column.name, path: self.inner_path(&column.name, at), at });
        }
        fields
    }

    pub(super) fn record(&mut self, fields: &[Field]) -> Tree<usize> {
        let mut record = Sapling::new(Tree::Null);
        for (number, field) in fields.iter().enumerate() {
            match field.path.as_ref().map(|path| record.add(path, number)) {
                None | Some(Ok(())) => {}
                Some(Err(Clash::With(other))) => {
                    let other = other.map_or("", |other| fields[other].name);
                    let message = format!("the column `{}` collides with `{other}`", field.name);
                    self.faults.error(field.at, message, "rename one: a place holds one value, object or array");
                }
                Some(Err(Clash::TooManyGaps)) => {
                    let message = "the columns leave too many array elements unnamed";
                    self.faults.error(field.at, message, "number each array's elements from 0");
                    break;
                }
            }
        }
        record.tree
    }

    fn body(&mut self, keys: &RestApiWriter, at: At) -> Tree<BodyPart> {
        let (path_at, envelope_at) = (at.key("dataPath"), at.key("envelope"));
        let path = self.path(&keys.data_path, path_at);
        let envelope = match envelope_at.node() {
            Some(Node { kind: Kind::Object(members), .. }) if members.is_empty() => Tree::Null,
            Some(node @ Node { kind: Kind::Object(_), .. }) => self.envelope(node, "envelope", false),
            Some(_) => {
                self.faults.error(envelope_at, "`envelope` must be an object", r#"write it as {"source": "jobc"}"#);
                Tree::Null
            }
            None => Tree::Null,
        };
        if keys.body_format == Some(BodyFormat::Lines) && !path.is_empty() {
            let help = "remove it; to nest each record, begin each column's `name` with the path";
            self.faults.error(path_at, "an ndjson body has no place for `dataPath`", help);
        }
        let mut body = Sapling::new(envelope);
        if body.add(&path, BodyPart::Records).is_err() {
            if path_at.is_given() {
                self.faults.error(
                    path_at,
                    "`dataPath` collides with `envelope`",
                    "give the records a key of their own",
                );
            } else {
                self.faults.error(envelope_at, "`envelope` needs `dataPath`", "add `dataPath` to place the records");
            }
        }
        body.tree
    }

    /// Objects stay trees, so that `dataPath` can lead into one.
    fn envelope(&mut self, node: &Node, key: &str, is_secret: bool) -> Tree<BodyPart> {
        if let Kind::Object(members) = &node.kind {
            let member = |(key, node): (&String, _)| {
                (key.clone(), self.envelope(node, key, is_secret || secrets::is_secret(key)))
            };
            return Tree::Object(members.iter().map(member).collect());
        }
        let (at, place) = (At::new(node).named("envelope"), format!("envelope {key}"));
        let json = node.to_json();
        Tree::Leaf(BodyPart::Json(match &node.kind {
            Kind::Text(_) if is_secret => format!("\"{}\"", self.lift(&json[1..json.len() - 1], at, &place)),
            Kind::Number(_) | Kind::List(_) if is_secret => self.lift(&json, at, &place),
            _ => self.lift_within(&json, at),
        }))
    }
}
