//! Launches the taught method: the reference's kernels, or a student's.

use gpu_common::{Launcher, Result, Shape, Slice};

use crate::args::EXCLUSIVE_SCAN;
use crate::array::padded;
use crate::{FindRepeatsArgs, ScanArgs};

const BLOCK: u32 = 256;

pub(crate) fn scan(launcher: &Launcher<'_>, args: &ScanArgs) -> Result<()> {
    sweep(launcher, args.result)
}

pub(crate) fn find_repeats(launcher: &Launcher<'_>, args: &FindRepeatsArgs) -> Result<()> {
    if args.n == 0 {
        return launcher.fill(args.count, 0);
    }
    let (n, shape) = (args.n as i32, Shape::cover(args.n, BLOCK));
    let flags = launcher.scratch::<i32>("flags", padded(args.n))?;
    launcher.launch("flag_repeats", shape, &[&args.input, &n, &flags])?;
    let places = scan_flags(launcher, flags, args.n)?;
    launcher.launch(
        "scatter_repeats",
        shape,
        &[&places, &n, &args.output, &args.count],
    )
}

/// Scans with the host function of `scan.cu` if there is one, since its kernels may be any.
fn scan_flags(launcher: &Launcher<'_>, flags: Slice<i32>, n: usize) -> Result<Slice<i32>> {
    if !launcher.has_host_function(EXCLUSIVE_SCAN) {
        return sweep(launcher, flags).map(|()| flags);
    }
    let result = launcher.scratch::<i32>("places", flags.len())?;
    launcher.copy(result.slice(0..n), flags.slice(0..n))?;
    launcher.call_host(
        ScanArgs {
            n,
            input: flags,
            result,
        }
        .call(),
    )?;
    Ok(result)
}

/// Scans `data`, whose length is a power of two, in place. Each level of the tree is one launch,
/// since the end of a launch is the only barrier across a whole grid.
fn sweep(launcher: &Launcher<'_>, data: Slice<i32>) -> Result<()> {
    let len = data.len();
    let level = |kernel: &str, depth: u32| {
        let (stride, pairs) = (1_i32 << depth, len >> (depth + 1));
        launcher.launch(
            kernel,
            Shape::cover(pairs, BLOCK),
            &[&data, &stride, &(pairs as i32)],
        )
    };
    let depths = 0..len.ilog2();
    depths
        .clone()
        .try_for_each(|depth| level("upsweep", depth))?;
    launcher.fill(data.slice(len - 1..len), 0)?;
    depths.rev().try_for_each(|depth| level("downsweep", depth))
}
