//! What a run asked of the device, kept for those who judge it.

use diagnostic::{Diagnostic, Place, text};

use crate::{Allocations, Shape};

/// The most launches, and the most copies, that are shown.
const SHOWN: usize = 4;

/// A run's first launches, its first copies that stopped short, and its allocations.
#[derive(Default)]
pub struct History {
    /// A launch from Rust has no line.
    launches: Vec<Place>,
    later_launches: u64,
    short_copies: Vec<Place>,
    /// Those of a graded function. A whole program's are not kept.
    pub allocations: Allocations,
}

impl History {
    /// Notes a launch, whose `line` is looked up only if it will be shown.
    pub fn add_launch(&mut self, kernel: &str, shape: &Shape, line: impl FnOnce() -> Place) {
        if self.launches.len() == SHOWN {
            self.later_launches += 1;
            return;
        }
        let [blocks, threads] = [shape.grid, shape.block].map(|size| size.volume());
        let all = text::count(blocks.saturating_mul(threads));
        let label = format!(
            "launched `{kernel}` as {} × {threads} = {all} threads",
            text::count(blocks)
        );
        self.launches.push(Place { label, ..line() });
    }

    /// Notes a copy of `bytes` from the start of `array`, which has `size`.
    pub(crate) fn add_short_copy(
        &mut self,
        array: &str,
        bytes: u64,
        size: u64,
        line: impl FnOnce() -> Place,
    ) {
        if self.short_copies.len() == SHOWN {
            return;
        }
        let cause = if [4, 8].map(|element| bytes * element).contains(&size) {
            "; a size counts bytes, not elements"
        } else {
            ""
        };
        let label = format!(
            "copied only {} of the {} bytes of `{array}`{cause}",
            text::count(bytes),
            text::count(size)
        );
        self.short_copies.push(Place { label, ..line() });
    }

    /// Adds it to the account of a wrong output.
    pub fn explain(self, wrong: &mut Diagnostic) {
        for step in self.short_copies.into_iter().chain(self.launches) {
            match step.line {
                0 => wrong.notes.push(step.label),
                _ => wrong.places.push(step),
            }
        }
        if self.later_launches > 0 {
            wrong.notes.push(format!(
                "later launches: {}",
                text::count(self.later_launches)
            ));
        }
    }
}
