//! HTTP for every reader and writer.
//!
//! An [`Endpoint`] is what the job says. Filled in, it gives a `Request` (what to send) and a `Client` (how: TLS,
//! credentials, waiting). Readers `fetch` with them; the writer's [`Target`] delivers, and asks `verdict` what an
//! answer means.

mod address;
mod answer;
mod auth;
mod client;
mod endpoint;
mod fault;
mod fetch;
mod keys;
mod lines;
mod pacing;
mod payload;
mod request;
mod target;
mod tls;
mod verdict;

pub use address::{is_whole_url, masked};
pub(crate) use answer::{Answer, header_text, is_gzip, is_html, text_of};
pub use auth::{AliyunScheme, Auth};
pub(crate) use client::Client;
pub(crate) use endpoint::Role;
pub use endpoint::{Endpoint, Method};
pub(crate) use fault::Fault;
pub use pacing::Retry;
pub use payload::Payload;
pub(crate) use request::Request;
pub use target::{Outcome, Target, TargetRules};
pub use tls::Tls;
pub use verdict::SuccessWhen;
pub(crate) use verdict::{is_failure_flag, reports_failure};

/// Drives requests on the thread that blocks on it.
pub(crate) fn new_runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
