//! The instructions of the tensor cores, for which a warp's registers hold a matrix between them.

use crate::{Address, Operand, Reg, Type};

/// Something that all 32 lanes do to matrices together.
#[derive(Clone, Debug, PartialEq)]
pub enum Matrix {
    /// `ldmatrix`, `stmatrix`: moves an 8 × 8 matrix of 16-bit values for each register.
    Rows {
        /// To or from which registers: one, two or four.
        transfer: Transfer,
        /// Each of the first 8, 16 or 32 lanes gives the address of one row.
        address: Address,
        /// `.trans`.
        is_transposed: bool,
    },
    /// `wmma.load`, `wmma.store`.
    Tile(Tile),
    /// `movmatrix`: transposes an 8 × 8 matrix of 16-bit values.
    Transpose {
        /// The result.
        dst: Reg,
        /// The matrix.
        src: Operand,
    },
    /// `mma`, `wmma.mma`.
    Multiply(Multiply),
}

/// The registers of a load or a store.
#[derive(Clone, Debug, PartialEq)]
pub enum Transfer {
    /// Into these.
    Load(Vec<Reg>),
    /// From these.
    Store(Vec<Operand>),
}

/// Moves a whole operand of a product between memory and registers.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// Which operand.
    pub fragment: Fragment,
    /// To or from which registers.
    pub transfer: Transfer,
    /// Its first element.
    pub address: Address,
    /// Whether memory holds it column by column.
    pub is_column_major: bool,
    /// The elements from one row or column to the next, unless there is no gap.
    pub stride: Option<Operand>,
}

/// `d = a × b + c`.
#[derive(Clone, Debug, PartialEq)]
pub struct Multiply {
    /// What `a`, `b`, `c` and `d` are.
    pub fragments: [Fragment; 4],
    /// The registers of `d`.
    pub dst: Vec<Reg>,
    /// Those of `a`, `b` and `c`.
    pub src: [Vec<Operand>; 3],
    /// `.satfinite`: an integer sum is clamped, rather than wrapped.
    pub saturates: bool,
}

/// One matrix of a product, as a warp holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fragment {
    /// Which one.
    pub role: Role,
    /// The product's `m`, `n` and `k`.
    pub shape: [u32; 3],
    /// The type of its elements.
    pub ty: Type,
}

/// The part that a matrix plays in a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The left factor, of `m × k`.
    A,
    /// The right factor, of `k × n`.
    B,
    /// The addend or the result, of `m × n`.
    Accumulator,
}

impl Fragment {
    /// Its rows and its columns.
    pub const fn extents(self) -> [u32; 2] {
        let [m, n, k] = self.shape;
        match self.role {
            Role::A => [m, k],
            Role::B => [k, n],
            Role::Accumulator => [m, n],
        }
    }
}
