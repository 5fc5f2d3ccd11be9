//! What a problem is, and what every problem has in common.
//!
//! A part implements [`Problem`]. This crate supplies the one flow that all of them go through:
//! case → inputs → upload → launch code → download → compare → time. The grader sees each problem
//! as an [`Exercise`], with its types erased. Nothing here knows of points or of processes.

mod attempt;
pub mod bench;
mod case;
pub mod cli;
pub mod compare;
mod entry;
mod erased;
mod estimate;
mod host;
mod picture;
mod problem;
pub mod random;
mod stage;
mod starter;
mod timing;
mod trial;
mod verdict;

pub use attempt::{Attempt, attempt};
pub use case::{Case, element_count, miniature_name, sides};
pub use compare::Mismatch;
pub use entry::{Entry, REFERENCE, STUDENT, Selection, TUNED};
pub use erased::{Exercise, Venue};
pub use estimate::{Estimate, Estimation, Forecast, NoEstimate, Scaled};
pub use host::HostFunction;
pub use picture::Picture;
pub use problem::{Info, Launch, PREBUILT, Problem, Solution};
pub use stage::Stage;
pub use timing::{Breakdown, KernelTime, Measurement, Plan, Timing};
pub use trial::{Program, Trial};
pub use verdict::{Status, Verdict};
