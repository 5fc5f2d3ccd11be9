//! Runs problems in worker processes, then scores and reports them.
//!
//! The grader knows no problem by name. It is handed [`Assignment`]s, in which points and
//! thresholds are data.

mod assignment;
mod check;
mod course;
mod cs149;
mod estimated;
mod examination;
mod examiner;
mod fault;
mod grade;
mod marks;
mod native;
mod outcome;
mod profile;
pub mod report;
mod scoring;
mod simulated;
mod timed;
pub mod worker;

pub use assignment::{Assignment, Layout, Policy};
pub use check::Scope;
pub use course::{Course, CourseError};
pub use cs149::{Total, cs149_total};
pub use examiner::Examiner;
pub use native::NativeCode;
pub use outcome::{Checked, Outcome, Row};
pub use profile::{Profile, line_work, typical_case};
pub use scoring::Rule;
pub use simulated::{SimulatedKernel, SimulatedRun};
