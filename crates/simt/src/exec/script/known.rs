//! Which registers have values that a script can settle, as it is written.

use std::collections::HashSet;

use super::is_filled_with;
use crate::kernel::{RegisterLayout, Value};
use crate::registers::{ALL_LANES, Class, Mask, Registers, Slot};

/// Every register here is a *cell*: a single row, or a predicate.
pub(super) struct Known<'k> {
    layout: &'k RegisterLayout,
    /// The warp's registers where the script starts.
    first: &'k Registers,
    /// The rows that may not be premises. If there is no such list, none may.
    ruled_out: Option<&'k HashSet<Slot>>,
    notes: &'k mut Notes,
    pub(super) premises: Vec<(Slot, u32)>,
}

/// Room for what is known, which one script after another uses.
#[derive(Default)]
pub(super) struct Notes {
    values: Registers,
    /// By [`index`], for the cells that the script has met.
    states: Vec<Option<State>>,
    met: Vec<Value>,
}

#[derive(Clone, Copy, Default)]
struct State {
    known: Mask,
    /// The known lanes whose values the steps so far would not have put in the warp's own register.
    owed: Mask,
}

fn index(cell: Value) -> usize {
    2 * cell.slot as usize + usize::from(cell.class == Class::Predicate)
}

impl<'k> Known<'k> {
    pub(super) fn new(
        (layout, first): (&'k RegisterLayout, &'k Registers),
        ruled_out: Option<&'k HashSet<Slot>>,
        notes: &'k mut Notes,
    ) -> Self {
        if notes.states.is_empty() {
            notes.values = first.clone();
            notes.states = vec![None; 2 * layout.rows.max(layout.predicates)];
        }
        for cell in notes.met.drain(..) {
            notes.states[index(cell)] = None;
        }
        Self {
            layout,
            first,
            ruled_out,
            notes,
            premises: Vec::new(),
        }
    }

    /// Only the lanes that are known hold anything of use.
    pub(super) fn values(&mut self) -> &mut Registers {
        &mut self.notes.values
    }

    /// Tells whether all of `cells` can be known in some lanes, and if so has them in [`Self::values`].
    pub(super) fn learn(&mut self, cells: impl Iterator<Item = Value> + Clone, mask: Mask) -> bool {
        let can_be_known = |cell| match self.notes.states[index(cell)] {
            Some(state) => mask & !state.known == 0,
            None => self.premise(cell).is_some() || self.layout.steady.contains(&cell),
        };
        if !cells.clone().all(can_be_known) {
            return false;
        }
        for cell in cells {
            if self.notes.states[index(cell)].is_none() {
                self.take_from_warp(cell);
            }
        }
        true
    }

    /// A value that comes from before the script may be a loop's counter if all the lanes agree on it.
    fn premise(&self, Value { slot, class }: Value) -> Option<(Slot, u32)> {
        let may_be = class == Class::Narrow
            && self.layout.lasting.contains(&(slot as usize))
            && !self.ruled_out?.contains(&slot);
        let row = may_be.then(|| &self.first.rows[slot as usize])?;
        is_filled_with(row, row[0]).then_some((slot, row[0]))
    }

    fn take_from_warp(&mut self, cell: Value) {
        let (values, slot) = (&mut self.notes.values, cell.slot as usize);
        match cell.class {
            Class::Predicate => values.predicates[slot] = self.first.predicates[slot],
            Class::Narrow | Class::Wide => values.rows[slot] = self.first.rows[slot],
        }
        self.premises.extend(self.premise(cell));
        self.meet(cell).known = ALL_LANES;
    }

    fn meet(&mut self, cell: Value) -> &mut State {
        self.notes.states[index(cell)].get_or_insert_with(|| {
            self.notes.met.push(cell);
            State::default()
        })
    }

    /// Some lanes have been given their values here, and not by a step.
    pub(super) fn settle(&mut self, cell: Value, mask: Mask) {
        let state = self.meet(cell);
        state.known |= mask;
        state.owed |= mask;
    }

    /// A step gives some lanes their values.
    pub(super) fn forget(&mut self, cell: Value, mask: Mask) {
        let state = self.meet(cell);
        state.known &= !mask;
        state.owed &= !mask;
    }

    /// Those of the lanes that are owed their values, which the caller must now give them.
    pub(super) fn take_owed(&mut self, cell: Value, mask: Mask) -> Mask {
        self.notes.states[index(cell)].as_mut().map_or(0, |state| {
            let owed = state.owed & mask;
            state.owed &= !owed;
            owed
        })
    }

    /// The cells that have been met, and that a later segment may read.
    pub(super) fn lasting(&self) -> Vec<Value> {
        let first_temporary = self.layout.lasting.end as Slot;
        let cells = self.notes.met.iter().copied();
        cells
            .filter(|cell| cell.class == Class::Predicate || cell.slot < first_temporary)
            .collect()
    }
}
