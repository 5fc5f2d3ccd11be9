//! Notes which bytes of device memory a launch uses, so that it can be held against other streams
//! and against the host.

use std::collections::BTreeMap;
use std::ops::Range;

use ptx::Scope;

use super::bits::Bits;
use super::{Access, Home, Lanes, Observer};
use crate::kernel::MemoryOp;
use crate::memory::{Buffer, PerBuffer};

/// What one launch did to one buffer. The ranges are of bytes within it, rising and apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Touched {
    /// The address of the buffer.
    pub buffer: u64,
    /// What it loaded.
    pub read: Vec<Range<u32>>,
    /// What it stored.
    pub written: Vec<Range<u32>>,
    /// What it used atomics on.
    pub updated: Vec<Range<u32>>,
    /// Whether any of that may have changed a value.
    pub is_changed: bool,
    /// Whether it used the buffer as a flag: through `volatile`, an ordered load or store, or an
    /// atomic whose scope takes in the host.
    pub is_signalled: bool,
}

/// What one core's blocks have touched.
#[derive(Default)]
pub(crate) struct Touches(PerBuffer<Marks>);

#[derive(Default)]
struct Marks {
    buffer: u64,
    read: Bits,
    written: Bits,
    updated: Bits,
    is_changed: bool,
    is_signalled: bool,
}

impl Observer for Touches {
    type Block = ();

    fn needs_only_one(&self, _: &MemoryOp, home: Home) -> bool {
        !matches!(home, Home::Global(..))
    }

    fn follows_private_memory(&self, (): &()) -> bool {
        false
    }

    #[inline(always)]
    fn access(&mut self, (): &mut (), _: &Lanes, access: &Access) {
        if let Home::Global(region, buffer) = access.home {
            self.note(region, buffer, access);
        }
    }
}

impl Touches {
    fn note(&mut self, region: u32, buffer: &Buffer, access: &Access) {
        let (op, marks) = (access.op, self.0.entry(region, Marks::default));
        marks.buffer = buffer.address;
        marks.is_changed |= access.changed != 0 || op.is_blind();
        marks.is_signalled |=
            op.is_strong() && (op.atomic().is_none() || op.scope == Scope::System);
        let bits = match (op.atomic(), op.writes()) {
            (Some(_), _) => &mut marks.updated,
            (None, true) => &mut marks.written,
            (None, false) => &mut marks.read,
        };
        bits.set_reached(access, 0, buffer.size);
    }
}

/// Joins what the cores have seen.
pub(crate) fn gather(cores: &[Touches]) -> Vec<Touched> {
    let mut by_buffer: BTreeMap<u64, Vec<&Marks>> = BTreeMap::new();
    for (_, marks) in cores.iter().flat_map(|core| core.0.iter()) {
        by_buffer.entry(marks.buffer).or_default().push(marks);
    }
    let join = |(buffer, marks): (u64, Vec<&Marks>)| Touched {
        buffer,
        read: runs(marks.iter().map(|it| &it.read)),
        written: runs(marks.iter().map(|it| &it.written)),
        updated: runs(marks.iter().map(|it| &it.updated)),
        is_changed: marks.iter().any(|it| it.is_changed),
        is_signalled: marks.iter().any(|it| it.is_signalled),
    };
    by_buffer.into_iter().map(join).collect()
}

/// The runs of bits that are set in any of `all`.
fn runs<'a>(all: impl Iterator<Item = &'a Bits>) -> Vec<Range<u32>> {
    let mut joined = Bits::default();
    all.for_each(|bits| joined.add(bits));
    joined.runs()
}
