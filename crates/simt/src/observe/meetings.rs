//! Checks that the right threads come to each barrier, shuffle and vote.

use diagnostic::{Kind, Severity};

use super::{Home, Lanes, Meeting, MeetingPart, Observer};
use crate::Finding;
use crate::exec::Launch;
use crate::finding::{Findings, Likeness};
use crate::kernel::{CollectiveKind, End, MemoryOp, PlaceId, SegmentId};
use crate::registers::{ALL_LANES, LANES, Mask, lanes};
use crate::shape::{Thread, WarpId};

pub(crate) struct MeetingChecker<'a> {
    launch: &'a Launch<'a>,
    pub(crate) findings: Findings<PlaceId>,
}

/// Threads of a block that have taken a branch beyond which there is no barrier.
pub(crate) struct Departure {
    branch: SegmentId,
    first: Thread,
    threads: u32,
}

impl<'a> MeetingChecker<'a> {
    pub(crate) fn new(launch: &'a Launch<'a>) -> Self {
        Self {
            launch,
            findings: Findings::default(),
        }
    }

    #[cold]
    fn report_departure(&mut self, departure: Departure, barrier: SegmentId) {
        let Launch { kernel, shape, .. } = self.launch;
        let [branch, barrier] = [departure.branch, barrier].map(|id| kernel.segment(id).place);
        let likeness =
            Likeness::new(Kind::Barrier, [branch; 2], 0).with_severity(Severity::Warning);
        self.findings.add(likeness, departure.first.block.into(), 1, || {
            let first = shape.describe(departure.first);
            let label = match departure.threads {
                1 => format!("{first} leaves here"),
                threads => format!("{first} and {} more leave here", threads - 1),
            };
            let message = "some threads of a block return or branch past a barrier that the others wait at";
            Finding::new(Kind::Barrier, message.to_owned(), kernel.place(branch), label)
                .by(departure.first)
                .with(kernel.place(barrier), "the others wait here".to_owned())
                .with_help("every thread of the block must reach the barrier: let the spare ones stay, and put the `if` round their loads and stores alone")
        });
    }

    fn report(
        &mut self,
        meeting: &Meeting,
        part: &MeetingPart,
        lane: usize,
        severity: Severity,
        message: String,
    ) {
        let Launch { kernel, shape, .. } = self.launch;
        let (place, thread) = (
            kernel.segment(part.segment).place,
            meeting.warp.thread(lane),
        );
        let likeness = Likeness::new(Kind::Barrier, [place; 2], 0).with_severity(severity);
        self.findings.add(likeness, thread.block.into(), 1, || {
            let label = format!("called by {}", shape.describe(thread));
            Finding::new(Kind::Barrier, message, kernel.place(place), label).by(thread)
        });
    }

    fn check_masks(&mut self, meeting: &Meeting, part: &MeetingPart) {
        let members = meeting.members;
        let mut unchecked = part.mask;
        while let Some(lane) = lanes(unchecked).next() {
            let mask = members[lane];
            let differs = |&other: &usize| (members[other] ^ mask) & meeting.live != 0;
            let message = if mask >> lane & 1 == 0 {
                format!(
                    "lane {lane} calls with the mask {mask:#010x}, which leaves it out; a mask must name every lane that calls with it"
                )
            } else if let Some(other) = lanes(mask & part.mask).find(differs) {
                let theirs = members[other];
                if theirs >> other & 1 == 0 {
                    unchecked = 1 << other;
                    continue;
                }
                format!(
                    "lane {lane} calls with the mask {mask:#010x}, but lane {other}, which that names, calls with {theirs:#010x}; they must all give the same mask"
                )
            } else {
                unchecked &= !mask;
                continue;
            };
            return self.report(meeting, part, lane, Severity::Error, message);
        }
    }

    /// The width is encoded as 32 less it, from bit 8 up.
    fn check_width(&mut self, meeting: &Meeting, part: &MeetingPart) {
        let lane = part.mask.trailing_zeros() as usize % LANES;
        let control = meeting.controls[lane] as i32;
        // CUB gives the last lane that has data here. In a warp with none, that is negative and no width.
        if (-1024..0).contains(&control) {
            return;
        }
        let width = LANES as i32 - (control >> 8);
        let severity = match u32::try_from(width).is_ok_and(u32::is_power_of_two) {
            true if width <= LANES as i32 => return,
            // A card takes a larger one for 32.
            true => Severity::Warning,
            false => Severity::Error,
        };
        let message = format!("a shuffle's width is {width}, and must be 1, 2, 4, 8, 16 or 32");
        self.report(meeting, part, lane, severity, message);
    }
}

impl Observer for MeetingChecker<'_> {
    type Block = Vec<Departure>;

    fn begin_block(&mut self, departures: &mut Vec<Departure>, _: u32) {
        departures.clear();
    }

    fn needs_only_one(&self, _: &MemoryOp, _: Home) -> bool {
        true
    }

    fn follows_private_memory(&self, _: &Vec<Departure>) -> bool {
        false
    }

    fn minds_barriers(&self) -> bool {
        true
    }

    #[inline(always)]
    fn branch(&mut self, departures: &mut Vec<Departure>, at: &Lanes, branch: SegmentId, _: bool) {
        let kernel = self.launch.kernel;
        let segment = kernel.segment(branch);
        let End::Branch(guard) = segment.end else {
            return;
        };
        let leaving = kernel.leaving(segment, at.mask, at.mask & guard.lanes(at.registers));
        if leaving != 0 {
            note_departure(departures, branch, at.warp, leaving);
        }
    }

    fn barrier(&mut self, departures: &mut Vec<Departure>, segment: Option<SegmentId>) {
        if let Some(barrier) = segment {
            departures
                .drain(..)
                .for_each(|departure| self.report_departure(departure, barrier));
        }
    }

    fn meet(&mut self, _: &mut Vec<Departure>, meeting: &Meeting) {
        for part in meeting.parts {
            if self.launch.kernel.segment(part.segment).in_library {
                continue;
            }
            if *meeting.members != [ALL_LANES; LANES] {
                self.check_masks(meeting, part);
            }
            if matches!(part.collective.kind, CollectiveKind::Shuffle(_)) {
                self.check_width(meeting, part);
            }
        }
    }
}

#[inline(never)]
fn note_departure(departures: &mut Vec<Departure>, branch: SegmentId, warp: WarpId, leaving: Mask) {
    let threads = leaving.count_ones();
    match departures.iter_mut().find(|it| it.branch == branch) {
        Some(known) => known.threads += threads,
        None => departures.push(Departure {
            branch,
            first: warp.thread(leaving.trailing_zeros() as usize),
            threads,
        }),
    }
}
