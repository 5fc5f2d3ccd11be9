//! What instructions work on: types, state spaces, registers, constants and addresses.

use crate::{FunctionId, Symbol, VariableId};

/// The type of a register or an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A predicate, held as 0 or 1.
    Pred,
    /// 8 untyped bits.
    B8,
    /// 16 untyped bits.
    B16,
    /// 32 untyped bits.
    B32,
    /// 64 untyped bits.
    B64,
    /// `unsigned char`.
    U8,
    /// `unsigned short`.
    U16,
    /// `unsigned int`.
    U32,
    /// `unsigned long long`.
    U64,
    /// `signed char`.
    S8,
    /// `short`.
    S16,
    /// `int`.
    S32,
    /// `long long`.
    S64,
    /// `__half`.
    F16,
    /// `__half2`: two halves in 32 bits.
    F16x2,
    /// `__nv_bfloat16`: the upper half of a float.
    BF16,
    /// `__nv_bfloat162`: two of those in 32 bits.
    BF16x2,
    /// A float of which only the upper 19 bits count, as tensor cores take it.
    TF32,
    /// An 8-bit float with four bits of exponent, and no infinity.
    E4m3,
    /// Two of those in 16 bits.
    E4m3x2,
    /// An 8-bit float with five bits of exponent.
    E5m2,
    /// Two of those in 16 bits.
    E5m2x2,
    /// Two `unsigned short`s in 32 bits.
    U16x2,
    /// Two `short`s in 32 bits.
    S16x2,
    /// `float`.
    F32,
    /// `double`.
    F64,
}

impl Type {
    /// Its size in bytes. A predicate counts as one.
    pub const fn size(self) -> u32 {
        match self {
            Self::Pred | Self::B8 | Self::U8 | Self::S8 | Self::E4m3 | Self::E5m2 => 1,
            Self::B16 | Self::U16 | Self::S16 | Self::F16 | Self::BF16 => 2,
            Self::E4m3x2 | Self::E5m2x2 => 2,
            Self::B32 | Self::U32 | Self::S32 | Self::F32 | Self::TF32 => 4,
            Self::F16x2 | Self::BF16x2 | Self::U16x2 | Self::S16x2 => 4,
            Self::B64 | Self::U64 | Self::S64 | Self::F64 => 8,
        }
    }

    /// Whether it is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64)
    }

    /// Whether it is floating point.
    pub const fn is_float(self) -> bool {
        use Type::*;
        matches!(
            self,
            F16 | F16x2 | BF16 | BF16x2 | TF32 | F32 | F64 | E4m3 | E4m3x2 | E5m2 | E5m2x2
        )
    }

    /// The type of each half, if it is a pair.
    pub const fn half(self) -> Option<Self> {
        Some(match self {
            Self::F16x2 => Self::F16,
            Self::BF16x2 => Self::BF16,
            Self::E4m3x2 => Self::E4m3,
            Self::E5m2x2 => Self::E5m2,
            Self::U16x2 => Self::U16,
            Self::S16x2 => Self::S16,
            _ => return None,
        })
    }
}

/// A state space: which memory an address is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Any of the others, told apart by the address itself.
    Generic,
    /// Device memory.
    Global,
    /// A block's memory.
    Shared,
    /// A thread's stack.
    Local,
    /// `__constant__` memory.
    Const,
    /// The running function's parameter frame.
    Param,
}

/// An index into [`Function::registers`](crate::Function::registers).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u32);

/// A value that an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A register.
    Reg(Reg),
    /// The bits of a constant: a float in the operand's own format, an integer extended to 64 bits.
    Immediate(u64),
    /// A read-only register such as `%tid.x`.
    Special(Special),
    /// The address of a variable, in its own space.
    Variable(VariableId),
    /// The address of a function.
    Function(FunctionId),
    /// The address, in local space, of this offset in the running function's local frame.
    Local(u32),
    /// The address of this offset in the running function's parameter frame.
    ///
    /// A kernel that moves one into a register reads through it with `ld.param`. A device function
    /// that does so uses it as an address in *local* space.
    Param(u32),
}

impl From<Symbol> for Operand {
    fn from(symbol: Symbol) -> Self {
        match symbol {
            Symbol::Variable(id) => Self::Variable(id),
            Symbol::Function(id) => Self::Function(id),
        }
    }
}

/// `[base + offset]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// The space that the instruction names. If it is `Generic` and `base` is a variable or a
    /// frame offset, the access is to that one's own space.
    pub space: Space,
    /// A register of 32 or 64 bits, a constant, or the address of something.
    pub base: Operand,
    /// Added to the base.
    pub offset: i64,
}

/// A predicate register, or its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate {
    /// The register.
    pub reg: Reg,
    /// Whether it is written `!p`.
    pub negated: bool,
}

/// A read-only register. Where there is an index, 0 is `.x`, 1 is `.y` and 2 is `.z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// `%tid`: `threadIdx`.
    Tid(u8),
    /// `%ntid`: `blockDim`.
    Ntid(u8),
    /// `%ctaid`: `blockIdx`.
    Ctaid(u8),
    /// `%nctaid`: `gridDim`.
    Nctaid(u8),
    /// `%laneid`.
    LaneId,
    /// `%warpid`.
    WarpId,
    /// `%nwarpid`.
    NWarpId,
    /// `%smid`.
    SmId,
    /// `%nsmid`.
    NSmId,
    /// `%gridid`.
    GridId,
    /// `%lanemask_eq`.
    LaneMaskEq,
    /// `%lanemask_lt`.
    LaneMaskLt,
    /// `%lanemask_le`.
    LaneMaskLe,
    /// `%lanemask_gt`.
    LaneMaskGt,
    /// `%lanemask_ge`.
    LaneMaskGe,
    /// `%clock`.
    Clock,
    /// `%clock64`.
    Clock64,
    /// `%globaltimer`.
    GlobalTimer,
    /// `%dynamic_smem_size`.
    DynamicSharedSize,
    /// `%total_smem_size`.
    TotalSharedSize,
    /// `%reserved_smem_offset_1`: the driver's part of shared memory, which cooperative groups use.
    ReservedShared,
    /// `%envreg1`: the high half of the address of a cooperative launch's barrier, or else 0.
    GridBarrierHigh,
    /// `%envreg2`: the low half.
    GridBarrierLow,
}

/// A value in a parameter frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    /// Its type, or its elements' type if it is an array. A pointer is a 64-bit integer.
    pub ty: Type,
    /// Whether it is an array, as a struct passed by value is.
    pub is_array: bool,
    /// Where it starts in the frame: at a multiple of 4, unless it is a kernel's own parameter.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// Its alignment in bytes: a power of two.
    pub align: u32,
}
