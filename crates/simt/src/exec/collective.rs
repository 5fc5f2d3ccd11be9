//! Shuffles, votes, matches and `__syncwarp`: lanes wait for those that their mask names.
//!
//! Lanes that have exited count as present. As on a card, the others may arrive by different lines,
//! so long as they come for the same kind of thing.

use ptx::{ShuffleMode, VoteMode};

use super::executor::Running;
use super::warp::{Path, Warp};
use crate::alu;
use crate::kernel::{Collective, CollectiveKind, End};
use crate::observe::{Meeting, MeetingPart, Observer};
use crate::registers::{LANES, Mask, Row, blend, expand, lanes};

/// What the lanes bring to a collective.
#[derive(Default)]
struct Operands {
    present: Mask,
    members: Row,
    sources: [Row; 3],
    votes: Mask,
}

/// What they take away.
struct Outcome {
    results: Row,
    verdicts: Mask,
    /// The lane that each one's result came from.
    origins: Row,
}

impl<O: Observer> Running<'_, '_, O> {
    /// Tells whether the lanes were all that it needed, and have done it. If not, it keeps them.
    #[inline(never)]
    pub(super) fn arrive_at_collective(&mut self, collective: &Collective, path: Path) -> bool {
        let (members, active) = (self.warp.row(collective.members), expand(path.mask));
        let named = (0..LANES).fold(0, |named, lane| named | members[lane] & active[lane]);
        if named & self.warp.live & !path.mask == 0 {
            self.perform(&[MeetingPart {
                segment: path.segment,
                collective,
                mask: path.mask,
            }]);
            return true;
        }
        self.warp.at_collective.push(path);
        self.complete_collectives();
        false
    }

    /// Lets go the waiting lanes whose partners have all arrived or exited.
    pub(super) fn complete_collectives(&mut self) {
        if self.warp.at_collective.is_empty() {
            return;
        }
        let kernel = self.launch.kernel;
        let waiting = self.warp.at_collective.iter().filter_map(|path| {
            match &kernel.segment(path.segment).end {
                End::Collective(collective) => Some(MeetingPart {
                    segment: path.segment,
                    collective,
                    mask: path.mask,
                }),
                _ => None,
            }
        });
        let mut waiting: Vec<_> = waiting.collect();
        while let Some(kind) = waiting.first().map(|part| part.collective.kind) {
            let mut parts: Vec<_> = waiting
                .extract_if(.., |part| part.collective.kind == kind)
                .collect();
            let complete = satisfied(&gather(self.warp, &parts), self.warp.live);
            parts.iter_mut().for_each(|part| part.mask &= complete);
            parts.retain(|part| part.mask != 0);
            if parts.is_empty() {
                continue;
            }
            self.perform(&parts);
            for part in parts {
                self.warp
                    .schedule(kernel.segment(part.segment).successors[0], part.mask);
            }
            self.warp
                .at_collective
                .iter_mut()
                .for_each(|path| path.mask &= !complete);
        }
        self.warp.at_collective.retain(|path| path.mask != 0);
    }

    fn perform(&mut self, parts: &[MeetingPart]) {
        let operands = gather(self.warp, parts);
        let outcome = outcome(parts[0].collective.kind, &operands);
        for &MeetingPart {
            collective, mask, ..
        } in parts
        {
            if let Some(row) = collective.result {
                self.warp.set_row(row, mask, &outcome.results);
            }
            if let Some(predicate) = collective.verdict {
                self.warp.set_predicate(predicate, mask, outcome.verdicts);
            }
        }
        let meeting = Meeting {
            warp: self.warp.id,
            mask: operands.present,
            live: self.warp.live,
            members: &operands.members,
            parts,
            sources: &outcome.origins,
            controls: &operands.sources[2],
        };
        self.executor
            .observer
            .meet(&mut self.block.watched, &meeting);
    }
}

fn gather(warp: &Warp, parts: &[MeetingPart]) -> Operands {
    let mut operands = Operands::default();
    for &MeetingPart {
        collective, mask, ..
    } in parts
    {
        operands.present |= mask;
        operands.votes |= collective.vote.lanes(&warp.registers) & mask;
        blend(&mut operands.members, warp.row(collective.members), mask);
        for (source, &row) in operands.sources.iter_mut().zip(&collective.sources) {
            blend(source, warp.row(row), mask);
        }
    }
    operands
}

/// The largest set of the lanes present whose masks name no live lane outside it.
fn satisfied(operands: &Operands, live: Mask) -> Mask {
    let mut set = operands.present;
    while let Some(lane) = lanes(set).find(|&lane| operands.members[lane] & live & !set != 0) {
        set &= !(1 << lane);
    }
    set
}

fn outcome(kind: CollectiveKind, operands: &Operands) -> Outcome {
    let Operands {
        present,
        members,
        sources: [first, second, third],
        votes,
    } = operands;
    let mut outcome = Outcome {
        results: [0; LANES],
        verdicts: 0,
        origins: std::array::from_fn(|lane| lane as u32),
    };
    let group = |lane: usize| members[lane] & present;
    let equals = |lane: usize| {
        let same = lanes(group(lane))
            .filter(|&other| (first[other], second[other]) == (first[lane], second[lane]));
        same.fold(0, |mask, other| mask | 1 << other)
    };
    let mut each = |answer: &mut dyn FnMut(usize) -> (u32, bool)| {
        for lane in lanes(*present) {
            let (result, verdict) = answer(lane);
            outcome.results[lane] = result;
            outcome.verdicts |= Mask::from(verdict) << lane;
        }
    };
    match kind {
        CollectiveKind::Sync => {}
        CollectiveKind::Shuffle(mode) => {
            for lane in lanes(*present) {
                let source = shuffle_source(mode, lane as u32, second[lane], third[lane]);
                outcome.origins[lane] = source.unwrap_or(lane as u32);
                outcome.results[lane] = first[outcome.origins[lane] as usize % LANES];
                outcome.verdicts |= Mask::from(source.is_some()) << lane;
            }
        }
        CollectiveKind::Vote(VoteMode::Ballot) => {
            outcome.results = members.map(|members| members & votes)
        }
        CollectiveKind::Vote(mode) => each(&mut |lane| {
            let (all, any) = (votes & group(lane) == group(lane), votes & group(lane) != 0);
            (
                0,
                match mode {
                    VoteMode::All => all,
                    VoteMode::Uniform => all || !any,
                    VoteMode::Any | VoteMode::Ballot => any,
                },
            )
        }),
        CollectiveKind::Reduce(op, ty) => {
            let update = alu::atomic(op, ty).expect("lowering found it").in_global;
            each(&mut |lane| {
                let values = lanes(group(lane)).map(|other| u64::from(first[other]));
                (
                    values.reduce(|a, b| update(a, b, 0)).unwrap_or(0) as u32,
                    false,
                )
            });
        }
        CollectiveKind::Elect => each(&mut |lane| {
            let leader = group(lane).trailing_zeros();
            (leader, leader as usize == lane)
        }),
        CollectiveKind::MatchAny => each(&mut |lane| (equals(lane), false)),
        CollectiveKind::MatchAll => each(&mut |lane| {
            if equals(lane) == group(lane) {
                (group(lane), true)
            } else {
                (0, false)
            }
        }),
    }
    outcome
}

/// The lane that `lane` reads, if that is in range, as the PTX specification of `shfl.sync` has it.
fn shuffle_source(mode: ShuffleMode, lane: u32, operand: u32, control: u32) -> Option<u32> {
    let (operand, clamp, segment) = (operand & 31, control & 31, control >> 8 & 31);
    let (first, bound) = (lane & segment, lane & segment | clamp & !segment);
    let source = match mode {
        ShuffleMode::Up => return lane.checked_sub(operand).filter(|&source| source >= bound),
        ShuffleMode::Down => lane + operand,
        ShuffleMode::Butterfly => lane ^ operand,
        ShuffleMode::Index => first | operand & !segment,
    };
    (source <= bound).then_some(source)
}
