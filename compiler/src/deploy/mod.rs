//! What Spark and Kubernetes need to run a job's shards. They do all the scheduling.

pub mod kubernetes;
pub mod spark;
