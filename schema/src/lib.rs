//! The job format: serde types whose doc comments become the JSON Schema.
//!
//! The schema describes what people may write. The types hold its normal form, which the compiler
//! derives from the schema: unset keys are gone, flags are booleans, a lone item is a list, and any
//! other scalar is its text. Every field has a default, so a job with faults still deserialises.

mod choice;
mod column;
mod document;
mod http;
mod job;
mod reader;
mod scalar;
mod setting;
mod writer;

pub use column::*;
pub use document::{NOISE, json_schema, schema_of};
pub use http::*;
pub use job::*;
pub use reader::*;
pub use scalar::{KEEPS_EMPTY, RUN_TIME};
pub use schemars::JsonSchema;
pub use setting::*;
pub use writer::*;
