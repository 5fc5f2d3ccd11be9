//! What one attempt at a launch teaches the next.
//!
//! Observers bet that each memory is used in the simplest way, which is far cheaper to watch. One
//! that loses says so, and the launch is undone. That nearly always happens in its first block.

use std::collections::BTreeSet;

/// Something that is now known of the memory in a region.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lesson {
    /// It is both read and written (shared memory, between two barriers), so its reads must be recorded.
    InPlace(u32),
    /// Threads meet at a word of it with no barrier between them, which may or may not be a race.
    Contested(u32),
}

pub(crate) type Lessons = BTreeSet<Lesson>;
