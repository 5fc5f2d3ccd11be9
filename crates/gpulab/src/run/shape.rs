//! Reads `--grid` and `--block`, and says how large a launch the simulator will take on.

use anyhow::{Result, ensure};
use gpu_common::{Dim3, MAX_BUFFER_BYTES, Shape, text};

use super::number;

const WARP: u64 = 32;
const MAX_THREADS: u64 = 1 << 30;

/// `X`, `X,Y` or `X,Y,Z`.
pub(super) fn extents(text: &str) -> Result<Dim3, String> {
    let parts: Vec<&str> = text.split([',', 'x', 'X', '×']).collect();
    if parts.len() > 3 {
        return Err("give three numbers at most, such as 16,16".to_owned());
    }
    let mut extents = [1; 3];
    for (extent, part) in extents.iter_mut().zip(parts) {
        let fitting = i32::try_from(number::count(part)?).ok().filter(|&n| n > 0);
        *extent = fitting.map(i32::unsigned_abs).ok_or(format!(
            "`{part}` is out of range; give a number from 1 to 2,147,483,647"
        ))?;
    }
    Ok(Dim3(extents))
}

pub(super) fn check_simulable(shape: Shape, buffers: &[u64], memory_bytes: u64) -> Result<()> {
    const OR_A_CARD: &str = "or run it on a card with --no-checks";
    ensure!(
        warps(shape) <= MAX_THREADS / WARP,
        "a grid of {} blocks of {} is past the simulator's limit of {} threads, counted in whole warps; \
         use a smaller one, {OR_A_CARD}",
        shape.grid,
        shape.block,
        text::count(MAX_THREADS)
    );
    let largest = buffers.iter().copied().max().unwrap_or(0);
    ensure!(
        largest <= MAX_BUFFER_BYTES,
        "a buffer takes {}, which is past the simulator's limit of {} for one; use a smaller one, {OR_A_CARD}",
        text::size(largest),
        text::size(MAX_BUFFER_BYTES)
    );
    let total = buffers.iter().sum();
    ensure!(
        total <= memory_bytes,
        "the buffers take {}, and the simulator uses at most {}, a third of this machine's memory; \
         use smaller ones, {OR_A_CARD}",
        text::size(total),
        text::size(memory_bytes)
    );
    Ok(())
}

/// Ample for the grid, yet small enough that one block's endless loop is reported in seconds.
pub(super) fn budget(shape: Shape) -> u64 {
    warps(shape)
        .saturating_mul(100_000)
        .clamp(200_000_000, 4_000_000_000)
}

fn warps(shape: Shape) -> u64 {
    shape
        .grid
        .volume()
        .saturating_mul(shape.block.volume().div_ceil(WARP))
}
