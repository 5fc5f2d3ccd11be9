//! How junk moves between registers and memory.

use std::ops::Range;

use ptx::AtomicOp;

use super::origins::{Source, Use};
use super::taint::{Taint, Taints};
use super::{BlockJunk, JunkTracker};
use crate::kernel::{AccessKind, Value};
use crate::memory::states::{MAX_ORIGIN, PADDING, State, StateCell, States};
use crate::observe::race::Doubts;
use crate::observe::{Access, Home, Lanes, Observer};
use crate::registers::{LANES, lanes};

impl JunkTracker<'_> {
    #[inline(always)]
    pub(super) fn follow_access(&mut self, block: &mut BlockJunk, at: &Lanes, access: &Access) {
        let defined = match access.home {
            Home::Global(_, buffer) => buffer.states.defined_bytes(),
            Home::Shared(_) => block.shared.defined_bytes(),
            Home::Local(_) | Home::ReadOnly(_) => 0,
        };
        let is_near_junk = access.extent().end > defined || self.follows_values(block);
        if is_near_junk || self.trial.is_some() {
            self.follow_closely(block, *at, access);
        }
    }

    fn follow_closely(&mut self, block: &mut BlockJunk, at: Lanes, access: &Access) {
        let cells = match (access.home, self.trial) {
            (Home::Local(_), _) if self.follows_private_memory(block) => {
                return self.follow_local(block, at, access);
            }
            (Home::Local(_) | Home::ReadOnly(_), _) => return,
            (_, Some(doubts)) => return self.follow_doubts(&mut block.warps, doubts, at, access),
            (Home::Global(_, buffer), None) => &buffer.states,
            (Home::Shared(_), None) => &block.shared,
        };
        if !transfer_clean(cells, is_clean(&block.warps, at, access), access) {
            self.transfer(&mut block.warps, cells, |_| 0, at, access);
        }
    }

    fn follow_local(&mut self, block: &mut BlockJunk, at: Lanes, access: &Access) {
        let bytes = self.launch.kernel.local_bytes;
        if block.local.is_empty() {
            block.local = States::new(u64::from(bytes) * (self.launch.warps() * LANES) as u64);
        }
        let is_outermost = lanes(at.mask).all(|lane| access.offsets[lane] < bytes);
        if is_outermost {
            let start = |lane| at.warp.thread(lane).index * bytes;
            self.transfer(&mut block.warps, &block.local, start, at, access);
        }
    }

    /// On trial, a racing read gives junk, and to store that is to use it.
    #[cold]
    fn follow_doubts(
        &mut self,
        warps: &mut Vec<Taints>,
        doubts: &Doubts,
        at: Lanes,
        access: &Access,
    ) {
        for &row in &access.op.values {
            let taint = warps
                .get(at.warp.index)
                .map(|taints| taints.of(Value::narrow(row)));
            self.check_use(
                taint.unwrap_or_default(),
                at,
                access.op.place,
                Use::Output(String::new()),
            );
        }
        let racing = lanes(at.mask).filter(|&lane| doubts.has_read(at, access, lane));
        let taint = Taint::new(racing.fold(0, |mask, lane| mask | 1 << lane), MAX_ORIGIN);
        for &row in access.op.results.iter().filter(|_| taint.lanes != 0) {
            self.taints(warps, at.warp)
                .set(Value::narrow(row), at.mask, taint);
        }
    }

    /// Moves junk between the registers and `cells`, in which each lane's memory starts at `start`.
    fn transfer(
        &mut self,
        warps: &mut Vec<Taints>,
        cells: &States,
        start: impl Fn(usize) -> u32,
        at: Lanes,
        access: &Access,
    ) {
        let op = access.op;
        for part in 0..op.size / op.part_size {
            let within = part * op.part_size;
            let offset = |lane| start(lane) + access.offsets[lane] + within;
            let read = match op.kind {
                AccessKind::Store => Taint::default(),
                _ => self.junk_read(cells, offset, within, at, access),
            };
            if op.writes() {
                let operand = Value::narrow(op.values[part as usize]);
                let mut written = warps
                    .get(at.warp.index)
                    .map_or_else(Taint::default, |taints| taints.of(operand));
                // The second is how a field of a word is cleared.
                if !matches!(op.atomic(), Some(AtomicOp::Exch | AtomicOp::And)) {
                    written = written.within(at.mask).or(read.spread());
                }
                if written.lanes != 0 && self.sets_a_field(written, access) {
                    written = Taint::default();
                }
                // A copy of padding counts as never written, though in a variable that would not show.
                let origin = match (written.is_padding, access.home) {
                    (false, _) => Some(written.origin),
                    (true, Home::Local(_)) => Some(written.origin | PADDING),
                    (true, _) => None,
                };
                for lane in lanes(at.mask) {
                    let is_junk = written.lanes >> lane & 1 != 0;
                    cells.mark(offset(lane), op.part_size, is_junk.then_some(origin));
                }
            }
            if let Some(&row) = op.results.get(part as usize).filter(|_| read.lanes != 0) {
                self.taints(warps, at.warp)
                    .set(Value::narrow(row), at.mask, read);
            }
        }
    }

    /// Whether a store puts back a variable's own junk with some bits set. Memory is not followed
    /// bit by bit, so the whole word then counts as written.
    fn sets_a_field(&self, written: Taint, access: &Access) -> bool {
        let stored = u32::MAX >> (32 - 8 * access.op.part_size);
        let variable = access.home.name().text.as_ptr().addr();
        let is_own = || {
            self.known
                .iter()
                .any(|(&(_, from), &origin)| (from, origin) == (variable, written.origin))
        };
        written.bits & stored == 0 || written.bits & stored != stored && is_own()
    }

    /// The junk in the part that the lanes read `within` bytes into their access. `offset` gives a
    /// lane's offset in `cells`.
    fn junk_read(
        &mut self,
        cells: &[StateCell],
        offset: impl Fn(usize) -> u32,
        within: u32,
        at: Lanes,
        access: &Access,
    ) -> Taint {
        let (op, name) = (access.op, access.home.name());
        let starts_as_junk = match access.home {
            // Libraries pass the unwritten items of a last tile about freely.
            Home::Local(_) | Home::Shared(_) if op.in_library && op.atomic().is_none() => false,
            // Of local memory only arrays count: the rest is mostly the compiler's own, and half-filled.
            Home::Local(_) => name.is_array == Some(true) && self.trial.is_none(),
            _ => true,
        };
        let mut taint = Taint::default();
        for lane in lanes(at.mask) {
            let state = State::of(&cells[offset(lane) as usize / 4]);
            if !state.is_junk(offset(lane), op.part_size)
                || state.origin().is_none() && !starts_as_junk
            {
                continue;
            }
            if taint.lanes == 0 {
                let source = || match access.home {
                    Home::Shared(_) => Source::Shared(access.element(lane)),
                    Home::Local(_) => Source::Local(access.element(lane), name.text.clone()),
                    _ => Source::Global(access.element(lane)),
                };
                let origin = state.origin().unwrap_or_else(|| {
                    self.origin(op.place, &name.text, at.warp.thread(lane), source)
                });
                taint = Taint {
                    is_padding: true,
                    ..Taint::new(0, origin & MAX_ORIGIN)
                };
            }
            taint.lanes |= 1 << lane;
            // With no type to go by, padding is the unwritten rest of a struct whose start is written.
            let start = offset(lane).checked_sub(op.spelling.lead + within);
            let is_rest = |start: u32| !State::of(&cells[start as usize / 4]).is_junk(start, 1);
            taint.is_padding &= match state.origin() {
                Some(origin) => origin & PADDING != 0,
                None => {
                    op.in_library
                        || start.is_some_and(is_rest)
                        || name.is_padding(access.offsets[lane] + within - access.home.start())
                }
            };
        }
        taint
    }
}

/// Whether what a store writes is free of junk.
fn is_clean(warps: &[Taints], at: Lanes, access: &Access) -> bool {
    warps.get(at.warp.index).is_none_or(|taints| {
        access
            .op
            .values
            .iter()
            .all(|&row| taints.of(Value::narrow(row)).lanes & at.mask == 0)
    })
}

/// Deals with the usual case, in which there is no junk anywhere near, and tells whether it was that.
fn transfer_clean(cells: &States, is_clean: bool, access: &Access) -> bool {
    if is_clean && access.extent().end <= cells.defined_bytes() {
        return true;
    }
    let words =
        |bytes: Range<u32>| cells[bytes.start as usize / 4..bytes.end.div_ceil(4) as usize].iter();
    match access.op.kind {
        AccessKind::Store if is_clean && access.op.size >= 4 => {
            access.each_range(|bytes| words(bytes).for_each(|cell| State::DEFINED.put(cell)));
            true
        }
        AccessKind::Store => false,
        AccessKind::Load | AccessKind::Atomic(..) => {
            let mut is_defined = is_clean;
            access.each_range(|bytes| {
                words(bytes).for_each(|cell| is_defined &= State::of(cell) == State::DEFINED)
            });
            is_defined
        }
    }
}
