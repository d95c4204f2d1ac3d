//! source/pages
