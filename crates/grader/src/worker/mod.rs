//! Kernels run in a worker process, so that nothing they do can take the grader down.
//!
//! The grader writes one request a line to the worker's standard input, and the worker answers each
//! on its standard output. A card's `printf` goes there too. So the first line that the worker is
//! sent is a random token, with which it marks its answers, and which no kernel can know.

mod limits;
mod loss;
mod process;
mod protocol;
mod serve;
mod supervise;

pub use protocol::SUBCOMMAND;
pub(crate) use protocol::{Reply, Request, Subject, wrong_reply};
pub(crate) use serve::free_memory;
pub use serve::{Reader, serve};
pub(crate) use supervise::Supervisor;
