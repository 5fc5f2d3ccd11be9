//! Picks out the loops of a kernel whose threads are long.

use std::collections::{BTreeMap, BTreeSet};

use gpu_common::{Counters, LineCounters, Place};

use super::evidence::Evidence;
use super::part::Part;

/// A thread that runs more instructions than this is a long one.
const LONG_THREAD: f64 = 1000.0;

/// Some of a kernel's loops, without the loops inside them. The compiler makes two or more of one
/// loop when it unrolls it, so a rule takes all that are alike.
pub(super) struct Loops<'a> {
    kernel: &'a Evidence<'a>,
    chosen: BTreeSet<u32>,
    left_out: BTreeSet<(&'a str, u32)>,
}

impl<'a> Loops<'a> {
    /// There are none in a kernel whose threads are short.
    pub(super) fn of(kernel: &'a Evidence<'a>, wanted: impl Fn(&Counters) -> bool) -> Option<Self> {
        let chosen = keys_of(kernel.counted.sum_by(|it| it.in_loop), wanted);
        let is_long = kernel.thread_length() > LONG_THREAD;
        (is_long && !chosen.is_empty()).then(|| Self {
            kernel,
            chosen,
            left_out: BTreeSet::new(),
        })
    }

    /// Leaves out some lines. Unrolling an inner loop may leave a round or two of it in the outer one.
    pub(super) fn without(self, unwanted: impl Fn(&Counters) -> bool) -> Self {
        let lines = self.kernel.counted.sum_by(|it| Some(it.charged_line()));
        Self {
            left_out: keys_of(lines, unwanted),
            ..self
        }
    }

    pub(super) fn hold(&self, line: &LineCounters) -> bool {
        line.in_loop.is_some_and(|it| self.chosen.contains(&it))
            && !self.left_out.contains(&line.charged_line())
    }

    pub(super) fn total(&self) -> Counters {
        self.kernel.lines(|it| self.hold(it))
    }

    /// Their line with the most of something, and that line's share of the kernel's instructions.
    pub(super) fn worst(&self, amount: fn(&Counters) -> u64) -> Option<(Place, f64)> {
        let kernel = self.kernel;
        let (line, counters) = kernel.worst_with_calls(|it| self.hold(it), amount)?;
        Some((
            kernel.place(line)?,
            Part::of(kernel, &counters).instructions,
        ))
    }
}

fn keys_of<K: Ord>(sums: BTreeMap<K, Counters>, wanted: impl Fn(&Counters) -> bool) -> BTreeSet<K> {
    let sums = sums.into_iter().filter(|(_, it)| wanted(it));
    sums.map(|(key, _)| key).collect()
}
