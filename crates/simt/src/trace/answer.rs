//! What is found out, as plain records. Names and values are already text.

use std::collections::BTreeSet;

use diagnostic::{Diagnostic, Place, Thread};
use serde::{Deserialize, Serialize};

use super::fold::Item;
use crate::Shape;
use crate::history::Replay;

/// Finds a line of the source, by the compiler's name for its file and its number.
pub type LookUp<'a> = &'a dyn Fn(&str, u32) -> Place;

/// The answer to a question.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    /// The kernels that the run launched, each with how many times in a row.
    pub launches: Vec<(String, u64)>,
    /// Whether the run was ended early, and so would have made more.
    pub was_ended: bool,
    /// What the thread's warp did.
    pub trace: Option<Trace>,
    /// Where the element's value came from.
    pub why: Option<Why>,
}

/// One launch of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launched {
    /// Counted from 1.
    pub number: u64,
    /// The kernel's name in the source.
    pub kernel: String,
    /// Its grid and its block.
    pub shape: Shape,
}

impl Launched {
    pub(super) fn of(replay: &Replay) -> Self {
        Self {
            number: replay.past.number,
            kernel: replay.kernel.name.clone(),
            shape: replay.start.shape,
        }
    }
}

/// One launch, as a warp saw it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Trace {
    /// The launch.
    pub launch: Launched,
    /// The warp that was asked for, and on a page any that races with it.
    pub warps: Vec<WarpTrace>,
    /// What was found in this launch.
    pub findings: Vec<Diagnostic>,
    /// The arrays in a block's shared memory.
    pub shared: Vec<SharedArray>,
    /// For a page, the lines that ran and those near them, by file and number.
    pub listing: Vec<Place>,
    /// For a page of a small launch, who reads and writes what in each buffer.
    pub map: Option<Vec<ArrayMap>>,
}

/// The path of one warp.
#[derive(Debug, Serialize, Deserialize)]
pub struct WarpTrace {
    /// The thread that is followed.
    pub thread: Thread,
    /// The lanes that hold a thread, lane 0 being the lowest bit.
    pub lanes: u32,
    /// What it did, in order.
    pub items: Vec<Item<Step>>,
    /// Whether it went on for longer than is recorded.
    pub is_cut_short: bool,
}

/// Some lanes' passage through one line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// The line.
    pub place: Place,
    /// The lanes that are active.
    pub lanes: u32,
    /// Orders it among the steps of the launch's other warps.
    pub time: u64,
    /// What they do there.
    pub effects: Vec<Effect>,
    /// For a page, the variables that were set in rounds that are left out before this step.
    pub unseen: Vec<Effect>,
    /// For a page, the bytes of shared memory that any warp wrote since the last step, by offset.
    pub shared: Vec<(u32, String)>,
}

/// One thing that lanes do, to one number each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Effect {
    /// What they do.
    pub action: Action,
    /// Who does it. The lists below have an entry for each of these lanes, or none at all.
    pub lanes: u32,
    /// What it is done to, such as `sum` or `tile[3][4]`.
    pub names: Vec<String>,
    /// The values.
    pub values: Vec<String>,
    /// If it is in shared memory: the offsets there.
    pub offsets: Vec<u32>,
    /// How many passes the banks of shared memory then take, or else 0.
    pub passes: u32,
}

/// The kinds of [`Effect`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// They set a variable of the function with this name.
    Set(String),
    /// They read.
    Load,
    /// They write.
    Store,
    /// They apply this atomic operation. The values are its operands.
    Atomic(String),
    /// The values are what that atomic found.
    Found,
    /// The values are the lanes that a shuffle reads.
    Shuffle,
    /// They wait for the rest of the block.
    Barrier,
    /// They end.
    Exit,
}

/// Where an array lies in shared memory.
#[derive(Debug, Serialize, Deserialize)]
pub struct SharedArray {
    /// Its name in the source.
    pub name: String,
    /// Its first byte.
    pub offset: u32,
    /// Its size.
    pub bytes: u32,
}

/// Which thread of a launch reaches which element of one buffer.
#[derive(Debug, Serialize, Deserialize)]
pub struct ArrayMap {
    /// The buffer's name.
    pub name: String,
    /// Its length.
    pub elements: u32,
    /// Each thread's number in the whole grid, with an element that it reads.
    pub reads: BTreeSet<[u32; 2]>,
    /// The same, for what they write.
    pub writes: BTreeSet<[u32; 2]>,
}

/// How an element came by its value.
#[derive(Debug, Serialize, Deserialize)]
pub struct Why {
    /// The element.
    pub asked: Input,
    /// If the host wrote it: the same element of an array of that size that the last launch wrote.
    pub twin: Option<Input>,
    /// If no kernel wrote it: the nearest element that one did, with the launch and the thread.
    pub nearest: Option<(String, u64, Thread)>,
    /// What [`Origin::Cause`] numbers, from 0.
    pub causes: Vec<Cause>,
}

/// A value that went into another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    /// Such as `sum` or `in[3]`.
    pub name: String,
    /// Its value, if that is known.
    pub value: Option<String>,
    /// The thread of the block that held it, if it came from another lane.
    pub holder: Option<u32>,
    /// Where it came from.
    pub origin: Origin,
}

/// Where an [`Input`] came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// From one of [`Why::causes`].
    Cause(usize),
    /// From this line, which made it of constants, arguments and the thread's position.
    Line(Place),
    /// From the host.
    Host,
    /// From a fill by the host, or a variable's initialiser.
    Filled,
    /// Nothing wrote it.
    Unwritten,
    /// The read was out of bounds, and gave zero.
    Refused,
    /// It was not followed any further.
    Unfollowed,
}

/// One assignment, store or copy that led to the element.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cause {
    /// What was given a value.
    pub name: String,
    /// That value, if it is known.
    pub value: Option<String>,
    /// Who did it. If nobody, it is a copy that the host asked for.
    pub deed: Option<Deed>,
    /// What it was made of, the oldest first.
    pub inputs: Vec<Input>,
    /// How many more were left out, from the middle of those.
    pub omitted: usize,
    /// The variables that chose its addresses, with their values.
    pub indices: Vec<(String, String)>,
}

/// A thread's part in a [`Cause`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Deed {
    /// The launch.
    pub launch: Launched,
    /// The thread.
    pub thread: Thread,
    /// The line.
    pub place: Place,
    /// What it did.
    pub act: Act,
}

/// The kinds of [`Deed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Act {
    /// It set a variable, by running the line this many times.
    Set(u64),
    /// It made the last of this many stores to the element in the launch.
    Stored(u64),
    /// It made the last of this many atomic updates in a row.
    Updated(u64),
}
