//! Says where a block's threads are stuck, and what they wait for.

use diagnostic::Kind;

use super::block::Whereabouts;
use super::warp::Warp;
use super::{Block, Executor, Stop};
use crate::Finding;
use crate::kernel::{End, Kernel};
use crate::observe::Observer;
use crate::registers::{Mask, lanes};

impl<O: Observer> Executor<'_, O> {
    /// Explains a block in which every thread waits for another.
    pub(super) fn report_deadlock(&mut self, block: &Block<O::Block>) -> Stop {
        let kernel = self.launch.kernel;
        let is_barrier =
            |group: &Whereabouts| matches!(kernel.segment(group.segment).end, End::Barrier(_));
        let mut groups = self.whereabouts(block);
        groups.sort_by_key(is_barrier);
        let message = match block
            .warps
            .iter()
            .find_map(|warp| missing_lanes(kernel, warp))
        {
            Some((members, missing)) => {
                format!(
                    "the mask {members:#010x} names lanes that never arrive (those of {missing:#010x})"
                )
            }
            None if groups.len() > 1 => {
                "the threads of a block wait at different barriers".to_owned()
            }
            None => "a barrier waits for more threads than ever arrive".to_owned(),
        };
        let finding = self.locate_threads(Kind::Barrier, message, &groups);
        self.log.stop(finding, groups[0].place, block.common.index)
    }

    /// A finding that points to where each of `groups`, of which there is at least one, is.
    pub(crate) fn locate_threads(
        &self,
        kind: Kind,
        message: String,
        groups: &[Whereabouts],
    ) -> Finding {
        const MOST_PLACES: usize = 6;
        let label = |group: &Whereabouts| {
            let first = self.launch.shape.describe(group.first);
            match (group.threads, group.waits) {
                (1, true) => format!("{first} waits here"),
                (1, false) => format!("{first} is here"),
                (threads, true) => format!("{first} and {} more wait here", threads - 1),
                (threads, false) => format!("{first} and {} more are here", threads - 1),
            }
        };
        let place = |group: &Whereabouts| self.launch.kernel.place(group.place);
        let finding =
            Finding::new(kind, message, place(&groups[0]), label(&groups[0])).by(groups[0].first);
        let others = groups.iter().take(MOST_PLACES).skip(1);
        others.fold(finding, |finding, group| {
            finding.with(place(group), label(group))
        })
    }
}

/// The mask of a collective at which lanes are stuck, and the lanes that they wait for.
fn missing_lanes(kernel: &Kernel, warp: &Warp) -> Option<(Mask, Mask)> {
    let path = warp.at_collective.first()?;
    let End::Collective(collective) = &kernel.segment(path.segment).end else {
        return None;
    };
    let members = lanes(path.mask).fold(0, |all, lane| all | warp.row(collective.members)[lane]);
    Some((members, members & warp.live & !path.mask))
}
