//! Grades a class: reads what students hand in, marks it, and keeps the results.
//!
//! A [`Roster`] says whose each file is, a [`Batch`] has a [`Marker`] grade every student who has no
//! [`Record`] yet, and the [`gradebook`] is made from the records.

mod batch;
pub mod gradebook;
pub mod gradescope;
mod marker;
mod names;
mod results;
mod roster;
mod shard;
pub mod slurm;
mod submission;

pub use batch::Batch;
pub use marker::Marker;
pub use results::{Record, Results};
pub use roster::{Roster, Student};
pub use shard::Shard;
