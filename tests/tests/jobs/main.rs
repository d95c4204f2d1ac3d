//! Built jobs against real loopback servers. One test binary, so that a job is built once for all who use it.

mod answers;
mod dirty;
mod examples;
mod faults;
mod files;
mod flags;
mod keys;
mod limits;
mod pairs;
mod secrets;
mod shards;
mod state;
mod stops;
mod wide;
