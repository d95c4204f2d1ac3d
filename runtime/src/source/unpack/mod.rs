//! source/unpack/mod
