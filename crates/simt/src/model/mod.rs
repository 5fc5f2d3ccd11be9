//! Estimates how long a card would take. `docs/student/estimates.md` has the method and its accuracy.
//!
//! [`Machine::survey`](crate::Machine::survey) runs a launch under a meter (`meter`), which gives
//! the launch's [`Demand`]. Where the real input is too large to simulate, [`extrapolate`] grows the
//! demands of two smaller ones. A [`CardProfile`] then turns each demand into a [`LaunchEstimate`],
//! and a list of them into a [`RunEstimate`].

mod card;
mod demand;
mod estimate;
mod extrapolate;
mod meter;
mod survey;
mod timeline;

pub use card::{Atomics, CardProfile, Cost, Instructions, LaunchCosts, LineCost, MemoryLevel};
pub use demand::{Count, Demand};
pub use estimate::{LaunchEstimate, Term, Terms};
pub use extrapolate::{STEP, Shrinking, extrapolate};
pub use survey::{Coverage, Survey};
pub use timeline::{KernelEstimate, RunEstimate};
