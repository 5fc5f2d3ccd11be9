//! Runs problems in worker processes, then scores and reports them.
//!
//! The grader knows no problem by name. It is handed [`Assignment`]s, in which points and
//! thresholds are data.

mod asker;
mod assignment;
mod check;
mod course;
mod crew;
mod cs149;
mod estimated;
mod examination;
mod examiner;
mod explain;
mod fault;
mod grade;
mod ladder;
mod marks;
mod native;
mod outcome;
mod profile;
pub mod report;
mod rungs;
mod scoring;
mod side_by_side;
mod simulated;
mod timed;
pub mod worker;

pub use assignment::{Assignment, Layout, Policy};
pub use check::Scope;
pub use course::{Course, CourseError};
pub use cs149::{Total, cs149_total};
pub use examiner::Examiner;
pub use ladder::{Standing, Timed};
pub use native::NativeCode;
pub use outcome::{Checked, Outcome, Row};
pub use profile::{Profile, line_work, lines_with_calls, typical_case};
pub use rungs::Rung;
pub use scoring::Rule;
pub use simulated::{SimulatedKernel, SimulatedRun};
