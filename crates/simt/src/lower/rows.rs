//! The rows of a kernel before they are packed, when there is no shortage of them.

/// What a row holds, before packing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RowUse {
    /// A narrow register, or the low half of a wide one.
    Low,
    /// The high half of the row before.
    High,
    /// The same in every block, or filled in as each starts.
    Input,
    /// Something that callers and subroutines have in common.
    Common,
}

impl RowUse {
    /// Makes an input of the whole register that `row` is part of.
    pub(super) fn make_input(rows: &mut [Self], row: usize) {
        let first = first_row(rows, row);
        rows[first] = Self::Input;
        if let Some(high @ Self::High) = rows.get_mut(first + 1) {
            *high = Self::Input;
        }
    }
}

pub(super) fn first_row(rows: &[RowUse], row: usize) -> usize {
    row - usize::from(rows[row] == RowUse::High)
}
