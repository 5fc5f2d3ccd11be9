//! What the tensor cores do to a warp's registers, in which each lane holds a part of each matrix.

mod layout;
mod product;
mod rearrangement;
#[cfg(test)]
mod tests;

pub(crate) use layout::Layout;
pub(crate) use product::Product;
pub(crate) use rearrangement::{Rearrangement, Staging};

/// The most rows of registers that one matrix takes.
pub(crate) const MAX_ROWS: usize = 16;
