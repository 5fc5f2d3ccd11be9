//! What the patterns have in common.

use gpu_common::{Launcher, Result, Shape};
use include_dir::include_dir;
use manifest::{Args, Part};

pub(crate) static PART: Part = Part {
    name: "patterns",
    manifests: include_dir!("$CARGO_MANIFEST_DIR/manifests"),
    solutions: include_dir!("$CARGO_MANIFEST_DIR/../../kernels/patterns/solutions"),
};

/// The threads in a block, wherever a pattern has no reason to choose otherwise.
pub(crate) const BLOCK: u32 = 256;

/// Launches `kernel` with a thread for each of the `n` elements.
pub(crate) fn per_element(launcher: &Launcher<'_>, args: &Args, kernel: &str) -> Result<()> {
    args.launch(launcher, kernel, Shape::cover(args.count("n"), BLOCK))
}
