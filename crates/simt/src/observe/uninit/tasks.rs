//! How tasks pass junk on. A product spoils only the rows and columns that had some, since the
//! padding of a tile is often never written.

use super::taint::{Taint, Taints};
use crate::kernel::{Task, TaskKind, Value};
use crate::registers::{Mask, Slot};
use crate::tensor::MAX_ROWS;

impl Taints {
    /// Passes taint through a task that is about to run, and gives that of the addresses it uses.
    pub(super) fn task(&mut self, task: &Task, mask: Mask) -> Taint {
        let mixed = self.of_rows(&task.sources);
        let marked = || -> Vec<Mask> {
            task.sources
                .iter()
                .map(|&row| self.of(Value::narrow(row)).lanes)
                .collect()
        };
        let (results, addresses) = match &task.kind {
            _ if mixed.lanes == 0 => ([0; MAX_ROWS], mixed),
            TaskKind::Rearrange(rearrangement) => {
                (rearrangement.follow(&marked()), Taint::default())
            }
            TaskKind::Multiply(product) => (product.follow(&marked()), Taint::default()),
            _ => ([0; MAX_ROWS], mixed),
        };
        for (&row, lanes) in task.results.iter().zip(results) {
            self.set(Value::narrow(row), mask, Taint::new(lanes, mixed.origin));
        }
        addresses
    }

    pub(super) fn derive(&mut self, from: &[Slot], to: &[Slot], mask: Mask) {
        let taint = self.of_rows(from);
        to.iter()
            .for_each(|&row| self.set(Value::narrow(row), mask, taint));
    }

    fn of_rows(&self, rows: &[Slot]) -> Taint {
        rows.iter().fold(Taint::default(), |mixed, &row| {
            mixed.or(self.of(Value::narrow(row)))
        })
    }
}
