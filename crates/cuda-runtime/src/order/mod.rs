//! What CUDA promises about the order of work, and what follows from it.
//!
//! The simulator does work in the order in which it is asked for, which hides every race between
//! streams. So each piece is stamped with all that is sure to come before it (`streams`), and its
//! memory is held against that of the pieces that are not (`history`, `review`). The same stamps place it in
//! time, for a program that measures itself (`timeline`).

mod clock;
mod history;
mod review;
mod streams;
mod timeline;

pub(crate) use clock::{Clock, Stamp};
pub(crate) use history::{Mode, Use, Work};
pub(crate) use review::{Entry, Review};
pub(crate) use streams::{LEGACY, Streams};
pub(crate) use timeline::{Cost, Timeline};
