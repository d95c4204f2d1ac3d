//! The source and the target: how to reach them, and how the job names them without their credentials.

use jobc_runtime::http::{Endpoint, Retry, is_whole_url};
use jobc_runtime::params::Params;
use jobc_runtime::source::download::HttpFile;
use jobc_runtime::source::files::LocalFiles;
use jobc_runtime::source::pages::{Paging, RestApi};
use jobc_runtime::source::{Context, Reader, Shard, Source};
use serde_json::json;

use super::draft::{Keys, shown};
use super::json::Document;
use super::names::literal;
use crate::job::secrets;
use crate::{Error, Result};

/// Each holds a template, which the runtime wants for as long as the program runs.
pub enum Location {
    Url(&'static str),
    Path(&'static str),
}

impl Location {
    pub fn new(source: &str) -> Result<Self> {
        if is_whole_url(source) {
            Ok(Self::Url(source.trim().to_owned().leak()))
        } else if source.contains("://") || source.is_empty() {
            Err(Error::usage("give a file's path, or a URL that starts with http:// or https://"))
        } else {
            Ok(Self::Path(literal(source).leak()))
        }
    }

    pub fn open(&self) -> Result<Box<dyn Source>> {
        match *self {
            Self::Url(url) => prepare(&HttpFile { endpoint: endpoint(url), ..HttpFile::DEFAULT }),
            Self::Path(path) => prepare(&LocalFiles { paths: vec![path].leak() }),
        }
    }

    /// The reader's `stepType`, and its key for the file.
    pub fn file_keys(&self) -> (&'static str, Keys) {
        match *self {
            Self::Url(url) => ("httpfile", address("fileName", url, "SOURCE")),
            Self::Path(path) => {
                let mut keys = Keys::default();
                keys.set("path", path);
                ("txtfile", keys)
            }
        }
    }

    /// Whether JSON from here is an API's answer rather than a file.
    pub fn is_api(&self) -> bool {
        matches!(self, Self::Url(url) if url.split('?').next().is_some_and(|path| !path.ends_with(".json")))
    }

    /// The restapi reader's keys. Pages are fetched whole, so only a `small` answer is asked whether it has a next.
    pub fn api_keys(&self, document: &Document, small: bool) -> Keys {
        let (Self::Url(url) | Self::Path(url)) = *self;
        let mut keys = address("url", url, "SOURCE");
        keys.set("method", "get");
        let linked = RestApi { endpoint: endpoint(url), paging: Paging::Link, ..RestApi::DEFAULT };
        if small && prepare(&linked).and_then(|mut pages| pages.open(1, None)).is_ok_and(|page| page.is_some()) {
            keys.note("The answer's Link header leads to more pages.");
            keys.set("pagination", json!({"link": true}));
        } else if document.is_list {
            let hint = document.paging_path.as_deref().map(|path| format!(", and {} suggests more", shown(path)));
            keys.note(format!(
                "ONLY ONE PAGE IS READ{}. For numbered pages add \"requestTimes\": \"multiple\", \"requestParam\" and \
                 \"startIndex\"; for a cursor, \"pagination\" with \"cursorPath\" and \"cursorParam\".",
                hint.unwrap_or_default()
            ));
        }
        keys.set("dataMode", if document.is_list { "multiData" } else { "oneData" });
        keys
    }
}

/// The restapi writer's `url`.
pub fn target(url: &str) -> Result<Keys> {
    if is_whole_url(url) || url.starts_with("${") {
        Ok(address("url", url.trim(), "TARGET"))
    } else {
        Err(Error::usage("--to takes the URL of a REST endpoint, starting with http:// or https://"))
    }
}

/// Someone is waiting, so it gives up sooner than a job does.
fn endpoint(url: &'static str) -> Endpoint {
    Endpoint { url, retry: Retry { attempts: "3", ..Retry::DEFAULT }, timeout_seconds: "60", ..Endpoint::DEFAULT }
}

fn prepare(reader: &impl Reader) -> Result<Box<dyn Source>> {
    reader.prepare(&Context {
        params: Params::default(),
        tally: Default::default(),
        concurrent: 1,
        shard: Shard::WHOLE,
    })
}

/// A job file gets shared and checked in, so each credential in the URL gives way to a parameter.
fn address(key: &str, url: &str, role: &str) -> Keys {
    let (mut keys, mut parameters) = (Keys::default(), Vec::new());
    let template = secrets::replace(url, |field, _| {
        let mut parameter = secrets::parameter_name(role, field);
        if parameters.contains(&parameter) {
            parameter += &format!("_{}", parameters.len() + 1);
        }
        let what = if field == "user" { "what stood before the @".into() } else { format!("the value of `{field}`") };
        keys.note(format!("Set {parameter} in the environment to {what}, exactly as it was in the URL."));
        parameters.push(parameter.clone());
        format!("${{{parameter}}}")
    });
    keys.set(key, template);
    keys
}
