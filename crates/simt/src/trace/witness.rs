//! The one kind of observer that replays run under, since each kind is a whole executor to compile.

use super::map::Census;
use super::recorder::{Aim, Recorder};
use super::tape::Entry;
use super::writes::{Watch, Writes};
use crate::Checks;
use crate::history::Replay;
use crate::kernel::MemoryOp;
use crate::observe::{Home, Observer};

type Witnesses<'a> = (Option<Recorder<'a>>, (Option<Watch>, Option<Census>));

/// Holds a replay to the rule for barriers that the first run had, so that it stops where that did.
struct AsChecked(Checks);

impl Observer for AsChecked {
    type Block = ();

    fn follows_private_memory(&self, (): &()) -> bool {
        false
    }

    fn needs_only_one(&self, _: &MemoryOp, _: Home) -> bool {
        true
    }

    fn minds_barriers(&self) -> bool {
        self.0 == Checks::All
    }
}

/// Gives a block's tape, and whether any of it has been lost.
pub(super) fn record(replay: &Replay, block: u32, aim: Aim) -> (Vec<Entry>, bool) {
    let (recorder, _) = run(
        replay,
        (Some(Recorder::new(replay, block, aim)), (None, None)),
    );
    recorder
        .map(|it| (it.tape.into(), it.has_overflowed))
        .unwrap_or_default()
}

pub(super) fn watch(replay: &Replay, watch: Watch) -> Writes {
    let (_, (watch, _)) = run(replay, (None, (Some(watch), None)));
    watch.map(|it| it.writes).unwrap_or_default()
}

pub(super) fn count(replay: &Replay, census: Census) -> Option<Census> {
    let (_, (_, census)) = run(replay, (None, (None, Some(census))));
    census
}

fn run<'a>(replay: &Replay, witnesses: Witnesses<'a>) -> Witnesses<'a> {
    replay
        .run((AsChecked(replay.past.order.checks), witnesses))
        .1
}
