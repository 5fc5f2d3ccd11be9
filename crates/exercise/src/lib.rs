//! What a problem is, and what every problem has in common.
//!
//! A part implements [`Problem`], or has a manifest read. Either gives a [`Definition`], and this
//! crate supplies the one flow that all of those go through:
//! case → inputs → upload → launch code → download → compare → time. The grader sees each problem
//! as an [`Exercise`], with its types erased. Nothing here knows of points or of processes.

mod adapter;
pub mod bench;
mod case;
mod check;
mod checkout;
pub mod cli;
pub mod compare;
mod definition;
mod entry;
mod erased;
mod estimate;
mod excerpt;
mod floor;
mod full_size;
mod info;
mod own;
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

pub use case::{
    Budgets, Case, HIDDEN_PREFIX, MAX_ELEMENTS, MINIATURE_SUFFIX, awkward_lengths, element_count,
    miniature_name, sides,
};
pub use check::{TimedVerdict, check_and_time};
pub use checkout::{CheckoutFile, Driver};
pub use compare::Mismatch;
pub use definition::{Definition, HostFunction, Launch, Solution};
pub use entry::{CS149, Entry, REFERENCE, STUDENT, TEXTBOOK, TUNED};
pub use erased::{Exercise, Venue};
pub use estimate::{Estimate, EstimatePlan, Estimation, FailedSize, NoEstimate};
pub use floor::{Arithmetic, Floor};
pub use full_size::{FullSize, Memory};
pub use info::{Info, PREBUILT};
pub use own::OwnFiles;
pub use picture::Picture;
pub use problem::Problem;
pub use scaled::{FEWEST_ELEMENTS, Scaled};
pub use select::Selection;
pub use stage::Stage;
pub use starter::check_marks;
pub use timing::{Breakdown, KernelTime, Measurement, Plan, Timing};
pub use trial::{Program, Trial};
pub use verdict::{Status, Verdict};
