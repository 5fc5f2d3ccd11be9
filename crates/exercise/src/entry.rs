//! Something to run, and the names that pick one.

use gpu_common::{Device, Source};
use serde::{Deserialize, Serialize};

/// The student's own file, which the reference's launch code runs.
pub const STUDENT: &str = "student";
/// The taught method, which sets the time to beat.
pub const REFERENCE: &str = "reference";
/// The taught method as CS149's students write it, with that course's synchronises.
pub const TEXTBOOK: &str = "textbook";
/// A file of a CS149 checkout, which a [`Driver`](crate::Driver) runs. It has no folder.
pub const CS149: &str = "cs149";
/// The fastest that we can make.
pub const TUNED: &str = "tuned";

/// Something to run: a source, and the solution that it is run as.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The name of that solution.
    pub launch: String,
    /// The kernels.
    pub source: Source,
}

impl Entry {
    /// `device`, as it is to be for this entry's scored cases and their miniatures. Another course's
    /// checker passes work that counts on fresh memory being zero. Our awkward cases still find that.
    pub(crate) fn scored_on(&self, device: Device) -> Device {
        match self.source.is_lenient() {
            true => device.with_zeroed_memory(),
            false => device,
        }
    }
}
