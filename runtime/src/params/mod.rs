//! params/mod
pub struct Params;
