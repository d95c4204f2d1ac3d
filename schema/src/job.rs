//! The outline of a job, in DataWorks' shape and in classic DataX's.
//!
//! What a step's `parameter` holds depends on its type, so it is read apart from the outline.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::choice::choices;
use crate::scalar::{Anything, Group, Ignored, Text};
use crate::{Common, Setting};

choices! {
    /// What a file describes.
    JobType {
        Job = "job",
    }
    /// A step's part in the job.
    Category {
        Reader = "reader",
        Writer = "writer",
        Processor = "processor",
    }
    /// Where records come from.
    ReaderType {
        HttpFile = "httpfile",
        TxtFile = "txtfile",
        Stream = "stream",
        RestApi = "restapi",
    }
    /// Where records go.
    WriterType {
        RestApi = "restapi",
        TxtFile = "txtfile",
        Stream = "stream",
    }
}

/// A sync job: one reader, one writer, and their settings.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["steps"]))]
pub struct Job {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    #[schemars(with = "Anything", example = &"./job.schema.json")]
    pub schema: IgnoredAny,
    /// What the file describes.
    #[serde(rename = "type")]
    #[schemars(with = "JobType", extend("default" = "job"))]
    pub kind: Option<JobType>,
    /// The version of DataWorks' format.
    #[schemars(with = "Text", extend("default" = "2.0"))]
    pub version: String,
    /// One reader and one writer, told apart by `category`.
    #[schemars(example = json!([
        { "category": "reader", "stepType": "stream" },
        { "category": "writer", "stepType": "stream" },
    ]))]
    pub steps: Vec<Step>,
    /// Limits and defaults for the whole job.
    #[schemars(with = "Group<Setting>")]
    pub setting: Setting,
    /// The wiring that DataWorks draws. Records always go from the reader to the writer.
    #[schemars(with = "Group<Order>")]
    pub order: Order,
}

/// A reader or a writer.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["category"]))]
pub struct Step {
    /// The step's part in the job. A `processor` must be empty.
    #[schemars(with = "Category", example = &"reader")]
    pub category: Option<Category>,
    /// The kind of source or target. It decides which keys `parameter` takes.
    #[schemars(with = "Text")]
    pub step_type: String,
    /// The step's name in `order.hops`.
    #[schemars(with = "Text", example = &"Reader")]
    pub name: String,
    /// The keys of the step's type.
    #[schemars(with = "Anything")]
    pub parameter: IgnoredAny,
    #[schemars(with = "Ignored")]
    pub transformer: IgnoredAny,
}

/// The wiring that DataWorks draws.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Order {
    /// The links between steps.
    #[schemars(example = json!([{ "from": "Reader", "to": "Writer" }]))]
    pub hops: Option<Vec<Hop>>,
}

/// A link between two steps.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Hop {
    /// The name of the step that records leave.
    #[schemars(with = "Text", example = &"Reader")]
    pub from: String,
    /// The name of the step that records reach.
    #[schemars(with = "Text", example = &"Writer")]
    pub to: String,
}

/// A job for open-source DataX. Its readers and writers take the same keys, with DataX's meanings: a reader's `text`
/// is csv, cells are trimmed, and the time zone is `GMT+8`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["job"]))]
pub struct ClassicFile {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    #[schemars(with = "Anything", example = &"./job.schema.json")]
    pub schema: IgnoredAny,
    /// The job.
    pub job: ClassicJob,
    /// Defaults for every step.
    #[schemars(with = "Group<Common>")]
    pub common: Common,
    #[schemars(with = "Ignored")]
    pub core: IgnoredAny,
}

/// A classic DataX job.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["content"]))]
pub struct ClassicJob {
    /// A list of one reader and writer pair.
    #[schemars(example = json!([{ "reader": { "name": "streamreader" }, "writer": { "name": "streamwriter" } }]))]
    pub content: Vec<Content>,
    /// Limits and defaults for the whole job.
    #[schemars(with = "Group<Setting>")]
    pub setting: Setting,
}

/// A reader and its writer.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["reader", "writer"]))]
pub struct Content {
    /// Where records come from.
    pub reader: Plugin,
    /// Where records go.
    pub writer: Plugin,
    #[schemars(with = "Ignored")]
    pub transformer: IgnoredAny,
}

/// A DataX reader or writer.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["name"]))]
pub struct Plugin {
    /// The step's type, followed by `reader` or `writer`.
    #[schemars(with = "Text")]
    pub name: String,
    /// The keys of the step's type.
    #[schemars(with = "Anything")]
    pub parameter: IgnoredAny,
}
