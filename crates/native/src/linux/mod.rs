//! All that needs Linux: its sockets, its signals and its `/proc`.

mod connection;
mod fault;
mod function;
mod host;
mod launcher;
mod lines;
mod process;
mod progress;
mod session;
mod shared;
mod supervise;
mod units;
mod wire;

pub use function::Function;
pub use session::serve;
pub use supervise::supervise;
