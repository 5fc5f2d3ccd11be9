//! What the two filters have in common.

use gpu_common::{Launcher, Result, Shape};
use include_dir::include_dir;
use manifest::{Args, Part};

pub(crate) static PART: Part = Part {
    name: "imaging",
    manifests: include_dir!("$CARGO_MANIFEST_DIR/manifests"),
    solutions: include_dir!("$CARGO_MANIFEST_DIR/../../kernels/imaging/solutions"),
};

/// Launches `kernel` with a thread for each pixel, in square blocks.
pub(crate) fn per_pixel(launcher: &Launcher<'_>, args: &Args, kernel: &str) -> Result<()> {
    let size = (args.count("width"), args.count("height"));
    args.launch(launcher, kernel, Shape::cover_2d(size, (16, 16)))
}
