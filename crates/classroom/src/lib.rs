//! Grades a class: reads what students hand in, marks it, and keeps the results.
//!
//! A [`Class`] says whose each file is, a [`Batch`] has a [`Marker`] grade every student who has no
//! [`Record`] yet, and the [`Gradebook`] is made from the records.

mod archive;
mod basis;
mod batch;
mod class;
mod contents;
mod definitions;
mod download;
mod dry_run;
mod given;
mod gradebook;
pub mod gradescope;
mod lists;
mod marker;
mod matching;
mod merge;
mod names;
mod overrides;
mod place;
mod results;
mod roster;
mod seats;
mod shard;
mod sheet;
pub mod slurm;
mod submission;

pub use batch::Batch;
pub use class::Class;
pub use download::Student;
pub use dry_run::Preview;
pub use gradebook::{Gradebook, Line, Written};
pub use lists::Lists;
pub use marker::Marker;
pub use results::{Record, Results};
pub use shard::Shard;
