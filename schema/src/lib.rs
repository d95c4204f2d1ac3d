//! The job format: serde types whose doc comments become the JSON Schema.
