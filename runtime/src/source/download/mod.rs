//! source/download
