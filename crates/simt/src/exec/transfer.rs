//! Moves data between a warp's registers and memory, once the addresses are known to be good.

use super::warp::Warp;
use crate::alu::Update;
use crate::kernel::{AccessKind, MemoryOp};
use crate::memory::words::{self, Load, Store};
use crate::observe::{Access, Home, Pattern, Runs, Spread};
use crate::registers::{ALL_LANES, LANES, Mask, Row, blend, lanes};

/// Carries out a request to shared memory, and notes in it the lanes that may have changed anything.
#[inline(always)]
pub(super) fn shared(warp: &mut Warp, mut memory: &mut [u32], access: &mut Access) {
    if access.op.writes() {
        access.changed = write(warp, &mut memory, access);
    } else {
        load(warp, memory, access);
    }
}

#[inline(always)]
pub(super) fn load<M>(warp: &mut Warp, memory: &[M], access: &Access)
where
    [M]: Load,
{
    let op = access.op;
    if op.part_size < 4 {
        return load_bytes(warp, memory, access);
    }
    for (part, &slot) in op.results.iter().enumerate() {
        let words = &memory[access.lowest as usize / 4 + part..];
        load_words(
            &mut warp.registers.rows[slot as usize],
            words,
            access.spread,
            op.size == 4,
        );
    }
}

/// Gives each lane a word, the lowest of which is the first of `words`. `is_whole` says that the
/// word is all that the lane accesses, so that consecutive lanes have consecutive words.
#[inline(always)]
pub(super) fn load_words(
    row: &mut Row,
    words: &(impl Load + ?Sized),
    spread: &Spread,
    is_whole: bool,
) {
    let (mask, step) = (spread.mask, |lane: usize| spread.steps[lane] as usize / 4);
    let starts = |eights: usize| move |run: usize| spread.run_steps[run * eights] as usize / 4;
    match (spread.pattern, spread.runs) {
        (Pattern::Uniform, _) => blend(row, &[words.word(0); LANES], mask),
        (Pattern::Consecutive, _) if is_whole && mask == ALL_LANES => words.read(0, row),
        (_, Runs::Uniform16) => broadcast::<16>(row, words, starts(2)),
        (_, Runs::Uniform8) => broadcast::<8>(row, words, starts(1)),
        (_, Runs::Consecutive16) if is_whole => copy::<16>(row, words, starts(2)),
        (_, Runs::Consecutive8) if is_whole => copy::<8>(row, words, starts(1)),
        _ if mask == ALL_LANES => (0..LANES).for_each(
            #[inline(always)]
            |lane| row[lane] = words.word(step(lane)),
        ),
        _ => lanes(mask).for_each(
            #[inline(always)]
            |lane| row[lane] = words.word(step(lane)),
        ),
    }
}

/// Gives each run of `N` lanes one word. `word` has its index, given the run's.
#[inline(always)]
pub(super) fn broadcast<const N: usize>(
    row: &mut Row,
    words: &(impl Load + ?Sized),
    word: impl Fn(usize) -> usize,
) {
    for (index, run) in row.as_chunks_mut().0.iter_mut().enumerate() {
        *run = [words.word(word(index)); N];
    }
}

/// Gives each run of `N` lanes consecutive words. `first` has the first one's index, given the run's.
#[inline(always)]
pub(super) fn copy<const N: usize>(
    row: &mut Row,
    words: &(impl Load + ?Sized),
    first: impl Fn(usize) -> usize,
) {
    for (index, run) in row.as_chunks_mut::<N>().0.iter_mut().enumerate() {
        words.read(first(index), run);
    }
}

/// Each lane fetches the word that holds its part, and then all cut theirs out at once.
#[inline(always)]
fn load_bytes(warp: &mut Warp, memory: &(impl Load + ?Sized), access: &Access) {
    let (op, mask) = (access.op, access.spread.mask);
    for (&slot, within) in op.results.iter().zip(part_offsets(op)) {
        let mut values = words_holding(memory, access, within);
        for (value, offset) in values.iter_mut().zip(access.offsets) {
            let part = words::extract(*value, offset.wrapping_add(within), op.part_size);
            *value = extend(op, part);
        }
        blend(&mut warp.registers.rows[slot as usize], &values, mask);
    }
}

/// For each active lane, the word that holds this byte of what it accesses.
#[inline(never)]
fn words_holding(memory: &(impl Load + ?Sized), access: &Access, within: u32) -> Row {
    let word = |offset: u32| memory.word((offset + within) as usize / 4);
    match (access.spread.pattern, access.spread.mask) {
        (Pattern::Uniform, _) => [word(access.lowest); LANES],
        (_, ALL_LANES) => access.offsets.map(word),
        (_, mask) => {
            let mut values = [0; LANES];
            lanes(mask).for_each(|lane| values[lane] = word(access.offsets[lane]));
            values
        }
    }
}

/// Does a store or an atomic, and returns the lanes that may have changed anything.
#[inline(always)]
pub(super) fn write(warp: &mut Warp, memory: &mut impl Store, access: &Access) -> Mask {
    let (op, spread, mut is_changed) = (access.op, access.spread, false);
    if let AccessKind::Atomic(_, atomic) = op.kind {
        let is_shared = matches!(access.home, Home::Shared(_));
        let apply = if is_shared {
            atomic.in_shared
        } else {
            atomic.in_global
        };
        return update(warp, memory, access, apply);
    }
    for (&slot, within) in op.values.iter().zip(part_offsets(op)) {
        let row = warp.row(slot);
        if op.part_size == 4 {
            let first = (access.lowest + within) as usize / 4;
            is_changed |= store_words(row, (memory, first), spread, op.size == 4);
        } else {
            for lane in lanes(spread.mask) {
                is_changed |= words::store(
                    memory,
                    access.offsets[lane] + within,
                    op.part_size,
                    row[lane],
                );
            }
        }
    }
    if is_changed { spread.mask } else { 0 }
}

/// The reverse of [`load_words`], from the `first`th word on. It tells whether anything changed.
/// Where lanes write one address, the highest wins.
#[inline(always)]
pub(super) fn store_words(
    row: &Row,
    (memory, first): (&mut impl Store, usize),
    spread: &Spread,
    is_whole: bool,
) -> bool {
    let (word, mut is_changed) = (|lane: usize| first + spread.steps[lane] as usize / 4, false);
    match (spread.pattern, spread.runs) {
        (Pattern::Consecutive, _) if is_whole && spread.mask == ALL_LANES => {
            return replace(memory, first, *row);
        }
        (_, Runs::Consecutive16 | Runs::Consecutive8) if is_whole => {
            for (index, &run) in row.as_chunks::<8>().0.iter().enumerate() {
                is_changed |= replace(memory, word(8 * index), run);
            }
        }
        _ => {
            for lane in lanes(spread.mask) {
                is_changed |= replace(memory, word(lane), [row[lane]]);
            }
        }
    }
    is_changed
}

#[inline(always)]
fn replace<const N: usize>(memory: &mut impl Store, first: usize, values: [u32; N]) -> bool {
    let (old, mut difference) = (memory.words::<N>(first), 0);
    for index in 0..N {
        difference |= old[index] ^ values[index];
    }
    memory.set_words(first, values);
    difference != 0
}

/// Does the lanes' atomics one by one, and returns the lanes that changed anything.
#[inline(never)]
fn update(warp: &mut Warp, memory: &mut impl Store, access: &Access, apply: Update) -> Mask {
    let op = access.op;
    let (operand, expected) = op.values.split_at((op.size / op.part_size) as usize);
    let mut changed = 0;
    for lane in lanes(access.spread.mask) {
        let operands = [operand, expected].map(|rows| warp.value(rows, lane));
        let (old, is_changed) =
            update_one(memory, (access.offsets[lane], op.size), apply, operands);
        changed |= Mask::from(is_changed) << lane;
        warp.set_value(&op.results, lane, old);
    }
    changed
}

/// Updates `size` bytes at `offset`. It gives their old value, and whether they changed.
#[inline(always)]
pub(super) fn update_one(
    memory: &mut impl Store,
    (offset, size): (u32, u32),
    apply: Update,
    [operand, expected]: [u64; 2],
) -> (u64, bool) {
    let (low_size, is_wide) = (size.min(4), size > 4);
    let high = if is_wide {
        words::load(&**memory, offset + 4, 4)
    } else {
        0
    };
    let old = u64::from(high) << 32 | u64::from(words::load(&**memory, offset, low_size));
    let new = apply(old, operand, expected);
    let is_changed = words::store(memory, offset, low_size, new as u32)
        | (is_wide && words::store(memory, offset + 4, 4, (new >> 32) as u32));
    (old, is_changed)
}

/// Loads or stores whole words of local memory, from the `first`th on.
#[inline(always)]
pub(super) fn local_words(warp: &mut Warp, op: &MemoryOp, first: u32, mask: Mask) {
    let (rows, words) = (&mut warp.registers.rows, &mut warp.local[first as usize..]);
    for (&slot, word) in op.results.iter().zip(&*words) {
        blend(&mut rows[slot as usize], word, mask);
    }
    for (&slot, word) in op.values.iter().zip(words) {
        blend(word, &rows[slot as usize], mask);
    }
}

/// Loads from or stores to local memory.
#[inline(always)]
pub(super) fn local(warp: &mut Warp, access: &Access) {
    let (op, mask) = (access.op, access.spread.mask);
    let rows = if op.writes() { &op.values } else { &op.results };
    for (&slot, within) in rows.iter().zip(part_offsets(op)) {
        let (row, offset) = (&mut warp.registers.rows[slot as usize], |lane: usize| {
            access.offsets[lane] + within
        });
        let is_whole_row = access.spread.pattern == Pattern::Uniform && op.part_size == 4;
        match op.kind {
            AccessKind::Load if is_whole_row => {
                blend(row, &warp.local[offset(0) as usize / 4], mask)
            }
            AccessKind::Load => lanes(mask).for_each(|lane| {
                let word = warp.local[offset(lane) as usize / 4][lane];
                row[lane] = extend(op, words::extract(word, offset(lane), op.part_size));
            }),
            _ if is_whole_row => blend(&mut warp.local[offset(0) as usize / 4], row, mask),
            _ => lanes(mask).for_each(|lane| {
                let word = &mut warp.local[offset(lane) as usize / 4][lane];
                *word = words::insert(*word, offset(lane), op.part_size, row[lane]);
            }),
        }
    }
}

fn part_offsets(op: &MemoryOp) -> impl Iterator<Item = u32> {
    (0..op.size >> op.part_size.trailing_zeros()).map(|part| part * op.part_size)
}

#[inline(always)]
pub(super) fn extend(op: &MemoryOp, part: u32) -> u32 {
    if op.signed {
        extend_sign(part, op.part_size)
    } else {
        part
    }
}

pub(super) fn extend_sign(value: u32, size: u32) -> u32 {
    let unused = 32 - 8 * size;
    ((value << unused) as i32 >> unused) as u32
}

pub(super) fn local_byte(warp: &Warp, lane: usize, offset: u32) -> u8 {
    words::extract(warp.local[offset as usize / 4][lane], offset, 1) as u8
}
