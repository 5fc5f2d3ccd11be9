//! Packs the rows, so that a block's registers stay in the processor's cache.
//!
//! PTX spends a new register on nearly every result, and most are dead by the end of their segment.
//! Those *temporaries* share a few rows. The others, which last, get a row each.

use super::operands::{Role, visit_end, visit_op};
use super::rows::{RowUse, first_row};
use crate::kernel::{Guard, Kernel, Value};
use crate::registers::{Class, Slot};

/// How a register is used, as far as has been seen.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    Unused,
    /// Only in one segment, and each row written there before it is read.
    Temporary {
        segment: usize,
        last_op: usize,
    },
    Lasting,
}

pub(super) fn place_registers(kernel: &mut Kernel, rows: &[RowUse]) {
    let lives = lives(kernel, rows);
    let mut places = vec![0; rows.len()];
    let mut count = 0;
    let mut place_all = |chosen: &dyn Fn(usize) -> bool| {
        for row in (0..rows.len()).filter(|&row| chosen(row)) {
            (places[row], count) = (count, count + 1);
        }
        count as usize
    };
    let is_lasting = |row| lives[first_row(rows, row)] == Life::Lasting;
    let inputs = place_all(&|row| rows[row] == RowUse::Input);
    let lasting = place_all(&|row| {
        rows[row] == RowUse::Common || rows[row] != RowUse::Input && is_lasting(row)
    });

    let temporaries = (0..kernel.segments.len()).map(|segment| {
        let mut pool = Pool {
            first: lasting as Slot,
            ..Pool::default()
        };
        pool.place_temporaries(kernel, segment, rows, &lives, &mut places);
        pool.size
    });
    kernel.registers.rows = lasting + temporaries.max().unwrap_or(0) as usize;
    kernel.registers.lasting = inputs..lasting;

    let moved = |slot: &mut Slot| *slot = places[*slot as usize];
    let move_value = |value: &mut Value, _| {
        if value.class != Class::Predicate {
            moved(&mut value.slot);
        }
    };
    kernel
        .segments
        .iter_mut()
        .for_each(|segment| visit_end(&mut segment.end, move_value));
    kernel
        .prologue
        .iter_mut()
        .for_each(|op| visit_op(op, &mut kernel.accesses, move_value));
    for subroutine in &mut kernel.subroutines {
        subroutine.rows.retain(|&row| is_lasting(row as usize));
        subroutine.rows.iter_mut().for_each(moved);
    }
    kernel
        .registers
        .inputs
        .iter_mut()
        .for_each(|(slot, _)| moved(slot));
    moved(&mut kernel.registers.depth);
}

/// The life of each register, at the index of its first row.
fn lives(kernel: &mut Kernel, rows: &[RowUse]) -> Vec<Life> {
    let initial = |&row| {
        if matches!(row, RowUse::Low | RowUse::High) {
            Life::Unused
        } else {
            Life::Lasting
        }
    };
    let mut lives: Vec<_> = rows.iter().map(initial).collect();
    let mut written = vec![false; rows.len()];
    for (segment, code) in kernel.segments.iter_mut().enumerate() {
        for (last_op, op) in code.ops.iter_mut().enumerate() {
            let is_certain = op.guard == Guard::ALWAYS;
            visit_op(op, &mut kernel.accesses, |value, role| {
                for row in value.rows().map(|row| row as usize) {
                    written[row] |= role == Role::Write && is_certain;
                    let life = &mut lives[first_row(rows, row)];
                    *life = match *life {
                        Life::Temporary { segment: other, .. } if other != segment => Life::Lasting,
                        Life::Unused | Life::Temporary { .. } if written[row] => {
                            Life::Temporary { segment, last_op }
                        }
                        _ => Life::Lasting,
                    };
                }
            });
        }
        // Lanes wait at an end while others run, and those would overwrite a temporary.
        visit_end(&mut code.end, |value, _| {
            value
                .rows()
                .for_each(|row| lives[first_row(rows, row as usize)] = Life::Lasting);
        });
    }
    lives
}

/// The rows for temporaries, handed out in pairs.
#[derive(Default)]
struct Pool {
    first: Slot,
    size: Slot,
    free: Vec<Slot>,
    /// The last operation that needs each pair in use, and the register that it holds.
    taken: Vec<(usize, usize)>,
}

impl Pool {
    /// Places the segment's temporaries, and moves all the registers of its operations.
    fn place_temporaries(
        &mut self,
        kernel: &mut Kernel,
        segment: usize,
        rows: &[RowUse],
        lives: &[Life],
        places: &mut [Slot],
    ) {
        for (index, op) in kernel.segments[segment].ops.iter_mut().enumerate() {
            visit_op(op, &mut kernel.accesses, |Value { slot, class }, _| {
                if *class == Class::Predicate {
                    return;
                }
                let first = first_row(rows, *slot as usize);
                if let Life::Temporary { last_op, .. } = lives[first]
                    && !self.taken.contains(&(last_op, first))
                {
                    places[first] = self.take();
                    self.taken.push((last_op, first));
                }
                *slot = places[first] + (*slot - first as Slot);
            });
            let dead = self.taken.extract_if(.., |(last_op, _)| *last_op == index);
            self.free.extend(dead.map(|(_, first)| places[first]));
        }
    }

    fn take(&mut self) -> Slot {
        self.free.pop().unwrap_or_else(|| {
            self.size += 2;
            self.first + self.size - 2
        })
    }
}
