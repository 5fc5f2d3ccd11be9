//! What the code round an access says of it. The checks and the time model go by this, and the
//! results never do.

use crate::registers::Slot;

/// How the source spells an access's address. Only unoptimised code shows it.
#[derive(Default)]
pub(crate) struct Spelling {
    /// The indices into a row or a member, which must stay inside that.
    pub(crate) subscripts: Vec<Subscript>,
    /// Whether it names a local variable, which is the thread's own.
    pub(crate) is_local: bool,
    /// If it loads a later piece of a struct that is read whole: how many bytes come before.
    pub(crate) lead: u32,
    /// Which of [`Kernel::dynamic_names`](super::Kernel::dynamic_names) it goes through.
    pub(crate) dynamic_name: Option<usize>,
}

/// An index into an array that is only part of a variable.
#[derive(Clone, Copy)]
pub(crate) struct Subscript {
    /// This row, times `factor`, is the index times the stride.
    pub(crate) scaled: Slot,
    pub(crate) factor: u32,
    /// The constant bytes to add to that.
    pub(crate) start: u32,
    pub(crate) stride: u32,
    /// The size of the array.
    pub(crate) bytes: u32,
}

impl Subscript {
    /// The offset in the array, given a lane's value in the row.
    #[inline(always)]
    pub(crate) fn offset(self, scaled: u32) -> u32 {
        scaled.wrapping_mul(self.factor).wrapping_add(self.start)
    }
}

/// Where an access stands in its kernel, and what becomes of the value that it reads.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    /// How many barriers come before it in the code, and how many accesses.
    pub(crate) position: (u32, u32),
    /// A loop goes on reading until the value suits it.
    pub(crate) is_awaited: bool,
    /// The value is the first guess of a compare-and-swap that tries until it succeeds.
    pub(crate) is_guess: bool,
    /// The value goes to memory or into an address, other than through an atomic minimum or maximum.
    pub(crate) is_kept: bool,
    /// The value goes to an atomic minimum or maximum.
    pub(crate) is_bound: bool,
    /// Every thread that reads the value uses it.
    pub(crate) is_always_used: bool,
    /// It is the load or the store of something like `x += y`.
    pub(crate) is_update: bool,
    /// It is an atomic of which a card's assembler makes one for the whole warp.
    pub(crate) is_merged: bool,
}

impl Usage {
    /// Whether it comes before `other` in the code, with no barrier in between.
    pub(crate) fn leads_to(self, other: Self) -> bool {
        self.position.0 == other.position.0 && self.position < other.position
    }
}
