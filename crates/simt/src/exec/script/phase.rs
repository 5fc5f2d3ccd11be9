//! Joins the scripts of a block's warps, so that a warp with nothing to do between two barriers costs nothing.

use super::{Number, Script};
use crate::exec::warp::Warp;
use crate::kernel::SegmentId;
use crate::observe::Visit;
use crate::registers::{Mask, lanes};
use crate::shape::MOST_WARPS;

/// Takes all of a block's threads from one segment to one barrier.
#[derive(Default)]
pub(super) struct Phase {
    /// Each warp's script.
    pub(super) numbers: [Number; MOST_WARPS],
    /// A bit for each warp whose script has premises, and for each whose script changes anything.
    assuming: Mask,
    pub(super) busy: Mask,
    pub(super) barrier: SegmentId,
    /// These are as in a script. The iterations are the most of any warp's.
    pub(super) instructions: u64,
    pub(super) iterations: u32,
    pub(super) read_bytes: u32,
    pub(super) visits: Vec<Visit>,
}

impl Phase {
    /// Given the number of each warp's script. There is a phase if all have one, to the same barrier.
    #[inline(never)]
    pub(super) fn of(
        scripts: &[Script],
        numbers: impl Iterator<Item = Option<Number>>,
    ) -> Option<Self> {
        let (mut phase, mut warps) = (Self::default(), 0);
        for number in numbers {
            let script = &scripts[number? as usize];
            if !script.is_to_barrier || warps > 0 && script.last.segment != phase.barrier {
                return None;
            }
            (phase.numbers[warps], phase.barrier) = (number?, script.last.segment);
            phase.assuming |= Mask::from(!script.premises.is_empty()) << warps;
            phase.busy |= Mask::from(script.steps.is_some() || script.iterations > 0) << warps;
            phase.instructions += script.instructions;
            phase.iterations = phase.iterations.max(script.iterations);
            phase.read_bytes = phase.read_bytes.max(script.read_bytes);
            warps += 1;
        }
        for &number in &phase.numbers[..warps] {
            phase.visits.extend(&scripts[number as usize].visits);
        }
        Some(phase)
    }

    #[inline(always)]
    pub(super) fn applies_to(&self, scripts: &[Script], warps: &[Warp]) -> bool {
        for index in lanes(self.assuming) {
            if !scripts[self.numbers[index] as usize].applies_to(&warps[index].registers) {
                return false;
            }
        }
        true
    }
}
