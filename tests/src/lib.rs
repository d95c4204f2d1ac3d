//! What it takes to test a built job: the job, a loopback server to read from and write to, and a folder to run in.

pub mod job;
mod reply;
mod rig;
pub mod sample;
mod server;

pub use job::Job;
pub use reply::Reply;
pub use rig::{Outcome, Rig, Running, capped, wait_until};
pub use server::{Request, Server};
