//! What a problem is, and what every problem has in common.
//!
//! A part implements [`Problem`]. This crate supplies the one flow that all of them go through:
//! case → inputs → upload → launch code → download → compare → time. The grader sees each problem
//! as an [`Exercise`], with its types erased. Nothing here knows of points or of processes.

pub mod bench;
mod case;
mod check;
mod checkout;
pub mod cli;
pub mod compare;
mod entry;
mod erased;
mod estimate;
mod excerpt;
mod full_size;
mod info;
mod picture;
mod problem;
pub mod random;
mod scaled;
mod select;
mod stage;
mod starter;
mod timing;
mod trial;
mod verdict;

pub use case::{Case, element_count, miniature_name, sides};
pub use check::{TimedVerdict, check_and_time};
pub use checkout::{CheckoutFile, Driver};
pub use compare::Mismatch;
pub use entry::{CS149, Entry, REFERENCE, STUDENT, TEXTBOOK, TUNED};
pub use erased::{Exercise, Venue};
pub use estimate::{Estimate, EstimatePlan, Estimation, FailedSize, NoEstimate};
pub use full_size::{FullSize, Memory};
pub use info::{Info, PREBUILT};
pub use picture::Picture;
pub use problem::{HostFunction, Launch, Problem, Solution};
pub use scaled::Scaled;
pub use select::Selection;
pub use stage::Stage;
pub use timing::{Breakdown, KernelTime, Measurement, Plan, Timing};
pub use trial::{Program, Trial};
pub use verdict::{Status, Verdict};
