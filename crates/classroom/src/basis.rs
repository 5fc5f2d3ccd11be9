//! What marks rest on, besides the course and the student's files. A class must share one.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The programs that gave a mark.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Tools {
    /// The version of gpulab.
    pub(crate) release: String,
    /// Such as `NVRTC 12.9`.
    pub(crate) compiler: String,
}

/// Marks can stand side by side only where this is the same.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Basis {
    pub(crate) device: String,
    pub(crate) seed: u32,
    /// The first release did not store them.
    pub(crate) tools: Option<Tools>,
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, seed {}, ", self.device, self.seed)?;
        match &self.tools {
            Some(Tools { release, compiler }) => write!(f, "gpulab {release} with {compiler}"),
            None => f.write_str("an earlier gpulab"),
        }
    }
}
