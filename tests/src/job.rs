//! Jobs for the sample records. Each distinct job costs a build, so all that can be a parameter is one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use jobc::{Cache, Program};
use serde_json::{Value, json};

/// A job and its binary.
pub struct Job {
    pub program: Program,
    pub binary: PathBuf,
}

impl Job {
    /// One whose every limit and speed is a parameter.
    pub fn new(reader: Step, writer: Step) -> Arc<Self> {
        let limit = json!({"record": "${errors}", "percentage": "${share}"});
        let speed = json!({"concurrent": "${concurrent}", "throttle": "${throttle}", "mbps": "${mbps}"});
        Self::with_setting(reader, writer, json!({"errorLimit": limit, "speed": speed}))
    }

    /// A CSV file over HTTP to a REST API.
    pub fn main() -> Arc<Self> {
        Self::new(download(), rest())
    }

    pub fn with_setting(reader: Step, writer: Step, setting: Value) -> Arc<Self> {
        let step = |category, Step(kind, keys)| json!({"category": category, "stepType": kind, "parameter": keys});
        Self::from_json(&json!({"steps": [step("reader", reader), step("writer", writer)], "setting": setting}))
    }

    pub fn from_json(job: &Value) -> Arc<Self> {
        static BUILT: Mutex<BTreeMap<String, Arc<Job>>> = Mutex::new(BTreeMap::new());
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        let build = |text: &String| {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("job.json"), text).unwrap();
            Self::from_file(&folder.path().join("job.json"))
        };
        built.entry(job.to_string()).or_insert_with_key(build).clone()
    }

    pub fn from_file(path: &Path) -> Arc<Self> {
        let program = jobc::compile(path, &BTreeMap::new()).unwrap_or_else(|error| panic!("{error}"));
        let binary = Cache::for_user().and_then(|cache| cache.build(&program, None));
        Arc::new(Self { binary: binary.unwrap_or_else(|error| panic!("{error}")), program })
    }
}

/// A `stepType` and its keys.
pub struct Step(pub &'static str, pub Value);

impl Step {
    pub fn with(mut self, keys: Value) -> Self {
        for (key, value) in keys.as_object().unwrap() {
            self.1[key] = value.clone();
        }
        self
    }

    /// Makes a file reader read `json` or `jsonl`.
    pub fn reading(self, format: &str) -> Self {
        self.with(json!({"fileFormat": format, "column": named()}))
    }
}

fn indexed() -> Value {
    json!([{"index": 0, "type": "long"}, {"index": 1, "type": "string"}])
}

fn named() -> Value {
    json!([{"name": "id", "type": "long"}, {"name": "text", "type": "string"}])
}

fn retry() -> Value {
    json!({"attempts": "${attempts}", "initialSeconds": 0.001, "maxSeconds": 0.01})
}

/// Reads `/file`.
pub fn download() -> Step {
    let keys = json!({"fileName": "${base}/file", "requestParam": "${query}", "socketTimeoutSeconds": "${timeout}"});
    Step("httpfile", keys).with(json!({"column": indexed(), "retry": retry()}))
}

/// Reads `/a`, `/b` and `/c`.
pub fn downloads() -> Step {
    download().with(json!({"fileName": ["${base}/a", "${base}/b", "${base}/c"]}))
}

pub fn local() -> Step {
    Step("txtfile", json!({"path": ["${input}", "${input2}"], "column": indexed()}))
}

pub fn stdin() -> Step {
    Step("stream", json!({}))
}

/// Makes `${count}` records with random ids and the text `${text}`.
pub fn generated() -> Step {
    let column = json!([{"type": "long", "random": "0,1000000000"}, {"type": "string", "value": "${text}"}]);
    Step("stream", json!({"sliceRecordCount": "${count}", "column": column}))
}

/// Reads `/pages?page=N` until one is empty.
pub fn pages() -> Step {
    let paging = json!({"requestTimes": "multiple", "requestParam": "page", "startIndex": 0});
    Step("restapi", json!({"url": "${base}/pages", "dataPath": "rows", "column": named(), "retry": retry()}))
        .with(paging)
}

/// Posts to `/sink`.
pub fn rest() -> Step {
    let keys = json!({
        "url": "${base}/sink", "method": "post", "dataMode": "multiData", "column": named(),
        "batchSize": "${batch}", "maxBatchBytes": "${bytes}", "timeoutSeconds": "${timeout}", "retry": retry(),
        "customHeader": {"X-Api-Key": "${api_key}"},
    });
    Step("restapi", keys)
}

pub fn print() -> Step {
    Step("stream", json!({"fieldDelimiter": ","}))
}

/// Writes `out/rows` as CSV.
pub fn file() -> Step {
    Step("txtfile", json!({"path": "out", "fileName": "rows", "writeMode": "truncate", "fileFormat": "csv"}))
}
