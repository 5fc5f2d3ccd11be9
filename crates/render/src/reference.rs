//! Launches the taught method: the reference's kernels, or a student's.

use gpu_common::{ByValue, Launcher, Result, Shape};

use crate::Args;

/// The pixels of one block.
const TILE: (u32, u32) = (16, 16);

pub(crate) fn render(gpu: &Launcher<'_>, args: &Args) -> Result<()> {
    clear(gpu, args)?;
    gpu.launch(
        "render",
        Shape::cover_2d(args.size(), TILE),
        &[&ByValue(args.scene), &args.image],
    )
}

/// Launches `clear`, unless the solution has dropped it to paint the background as it draws.
pub fn clear(gpu: &Launcher<'_>, args: &Args) -> Result<()> {
    if !gpu.has_kernel("clear") {
        return Ok(());
    }
    gpu.launch(
        "clear",
        Shape::cover_2d(args.size(), TILE),
        &[&ByValue(args.scene), &args.image],
    )
}
