//! What must hold for any input at all. The fuzz targets in `tests/fuzz` include this module too.

pub mod cells;
pub mod isa;
pub mod json;
pub mod numbers;
pub mod run;
pub mod splitter;
