//! What Rust adds to the manifest of a problem that comes with gpulab.

use exercise::{Info, Mismatch};
use gpu_common::{Launcher, Result};
use include_dir::Dir;

use crate::args::Args;
use crate::array::Arrays;
use crate::input::Input;

/// Writes the answer into outputs that start as zeros.
pub type Twin = fn(Cores, &Input, &mut Arrays);
/// Queues one run of the kernels of a file that has no host function.
pub type GivenLaunch = fn(&Launcher<'_>, &Args) -> Result<()>;
/// Is given a mismatch, the input, the answer and the output. It may add to the one, or forgive it.
pub type Review = fn(Mismatch, &Input, &Arrays, &Arrays) -> Result<(), Mismatch>;

/// Which of the CPU twins to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cores {
    /// The serial one, which is the definition.
    One,
    /// The parallel one.
    All,
}

/// A part's name, and its embedded files.
pub struct Part {
    /// The folder under `kernels/`.
    pub name: &'static str,
    /// Its crate's `manifests` folder, with a `<problem>.toml` for each problem.
    pub manifests: Dir<'static>,
    /// `kernels/<part>/solutions`.
    pub solutions: Dir<'static>,
}

/// One problem of a part. Its answer comes from the CPU, and so owes nothing to its reference.
pub struct BuiltIn {
    /// The part.
    pub part: &'static Part,
    /// The problem's name.
    pub name: &'static str,
    /// Its CPU twins.
    pub twin: Twin,
    /// The launches that students are given, if any are.
    pub launch: Option<GivenLaunch>,
    /// What it makes of a wrong output.
    pub review: Review,
    /// Problems of other parts, whose solutions' files its own may include.
    pub builds_on: &'static [Info],
}

impl Part {
    /// A problem that has a twin, and nothing more as yet.
    pub fn problem(&'static self, name: &'static str, twin: Twin) -> BuiltIn {
        BuiltIn {
            part: self,
            name,
            twin,
            launch: None,
            review: |mismatch, _, _, _| Err(mismatch),
            builds_on: &[],
        }
    }
}
