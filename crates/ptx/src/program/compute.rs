//! The computing instructions: pure functions of a lane's own registers.

use crate::{Operand, Reg, Type};

/// `dst = operation(src)`, with operands in the order that PTX writes them.
///
/// There is no hidden state. The carry flag is a predicate register like any other: the last
/// source of `addc`, `subc` and `madc`, and the second result of a `.cc` form.
#[derive(Clone, Debug, PartialEq)]
pub struct Compute {
    /// What to compute.
    pub operation: Operation,
    /// One result; or two for `setp p|q` and `.cc`; or two or four for `Unpack`.
    pub dst: Vec<Reg>,
    /// One to four sources.
    pub src: Vec<Operand>,
}

/// An opcode with its type and modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// The function.
    pub opcode: Opcode,
    /// The instruction's type; where it has two, the first.
    pub ty: Type,
    /// How the result is rounded.
    pub rounding: Rounding,
    /// `.ftz`: subnormal inputs and results become zero.
    pub ftz: bool,
    /// `.sat`: a float is clamped to [0, 1] and an integer to its range.
    pub sat: bool,
    /// `.satfinite`: a result that is too large becomes the largest number, not infinity.
    pub satfinite: bool,
    /// `.relu`: a negative result becomes zero.
    pub relu: bool,
    /// `.NaN`: the `min` or `max` of a number and NaN is NaN.
    pub keeps_nan: bool,
}

impl Operation {
    /// `opcode.ty` with no modifiers.
    pub const fn new(opcode: Opcode, ty: Type) -> Self {
        Self {
            opcode,
            ty,
            rounding: Rounding::Nearest,
            ftz: false,
            sat: false,
            satfinite: false,
            relu: false,
            keeps_nan: false,
        }
    }
}

/// A function, named as in the PTX specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// `mov d, a`.
    Mov,
    /// `mov d, {a, b}`: joins this many parts, lowest first.
    Pack(u8),
    /// `mov {d, e}, a`: splits into this many parts, lowest first.
    Unpack(u8),
    /// `cvt`. To a pair from single values it takes two, the upper half first.
    Cvt {
        /// The source's type.
        from: Type,
        /// Whether it rounds to a whole number, as `.rni` and its kin do.
        integral: bool,
    },
    /// `selp d, a, b, p`: `a` if `p`, else `b`.
    Selp,
    /// `slct d, a, b, c`: `a` if `c`, of this type, is at least zero, else `b`.
    Slct(Type),
    /// `setp`. Its second result, if it has one, comes from the opposite comparison.
    Setp(Comparison),
    /// `set`, comparing sources of this type.
    Set(Comparison, Type),
    /// `testp`.
    Testp(FloatClass),
    /// `add`.
    Add,
    /// `sub`.
    Sub,
    /// `mul`. For floats the part is `Lo`.
    Mul(Part),
    /// Integer `mad`.
    Mad(Part),
    /// `mul24`.
    Mul24(Part),
    /// `mad24`.
    Mad24(Part),
    /// `add.cc`, `addc`.
    AddCarry(Carry),
    /// `sub.cc`, `subc`.
    SubCarry(Carry),
    /// `mad.cc`, `madc`.
    MadCarry(Part, Carry),
    /// `fma`, and `mad` on floats.
    Fma,
    /// `div`.
    Div,
    /// `rem`.
    Rem,
    /// `abs`.
    Abs,
    /// `neg`.
    Neg,
    /// `min`.
    Min,
    /// `max`.
    Max,
    /// `sad`.
    Sad,
    /// `copysign`.
    Copysign,
    /// `rcp`.
    Rcp,
    /// `sqrt`.
    Sqrt,
    /// `rsqrt`.
    Rsqrt,
    /// `sin`.
    Sin,
    /// `cos`.
    Cos,
    /// `lg2`.
    Lg2,
    /// `ex2`.
    Ex2,
    /// `tanh`.
    Tanh,
    /// `and`.
    And,
    /// `or`.
    Or,
    /// `xor`.
    Xor,
    /// `not`.
    Not,
    /// `cnot`.
    Cnot,
    /// `lop3`, whose fourth source is the truth table.
    Lop3,
    /// `shl`.
    Shl,
    /// `shr`.
    Shr,
    /// `shf`: a funnel shift.
    Shf {
        /// `.l` rather than `.r`.
        left: bool,
        /// `.clamp` rather than `.wrap`.
        clamp: bool,
    },
    /// `popc`.
    Popc,
    /// `clz`.
    Clz,
    /// `brev`.
    Brev,
    /// `bfind`.
    Bfind {
        /// `.shiftamt`: count from the top bit.
        shift_amount: bool,
    },
    /// `fns`.
    Fns,
    /// `bfe`.
    Bfe,
    /// `bfi`.
    Bfi,
    /// `bmsk`.
    Bmsk {
        /// `.clamp` rather than `.wrap`.
        clamp: bool,
    },
    /// `szext`.
    Szext {
        /// `.clamp` rather than `.wrap`.
        clamp: bool,
    },
    /// `prmt`.
    Prmt(PermuteMode),
    /// `dp4a`, with the type of its second source.
    Dp4a(Type),
    /// `dp2a`, with the half and the type of its second source.
    Dp2a(Part, Type),
    /// A video instruction on packed bytes or halves, such as `vabsdiff4`.
    Video(Video),
}

/// How a floating-point result is rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// `.rn`, `.rni`, or unstated: to the nearest, ties to even.
    Nearest,
    /// `.rna`: to the nearest, ties away from zero.
    NearestAway,
    /// `.rz`, `.rzi`.
    Zero,
    /// `.rm`, `.rmi`.
    Down,
    /// `.rp`, `.rpi`.
    Up,
    /// `.approx`.
    Approx,
    /// `div.full`: approximate, over the whole range.
    Full,
}

/// Which part of a double-width product is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The low half.
    Lo,
    /// The high half.
    Hi,
    /// All of it.
    Wide,
}

/// How an instruction takes part in a carry chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Carry {
    /// Its last source is the carry flag.
    pub reads: bool,
    /// Its second result is the carry flag.
    pub writes: bool,
}

/// The test of a `setp` or `set`: the outcomes of comparing `a` with `b` for which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    /// `a < b`.
    pub less: bool,
    /// `a == b`.
    pub equal: bool,
    /// `a > b`.
    pub greater: bool,
    /// Either is NaN.
    pub unordered: bool,
    /// How the outcome is then combined with a third source, if there is one.
    pub combine: Option<BoolOp>,
}

/// Combines two predicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BoolOp {
    /// Both.
    And,
    /// Either.
    Or,
    /// Exactly one.
    Xor,
}

/// What `testp` asks of a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatClass {
    /// Neither infinite nor NaN.
    Finite,
    /// Infinite.
    Infinite,
    /// Not NaN.
    Number,
    /// NaN.
    NotANumber,
    /// Normal, or zero.
    Normal,
    /// Subnormal.
    Subnormal,
}

/// How `prmt` reads its selector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PermuteMode {
    /// A nibble for each byte.
    Generic,
    /// `.f4e`: four bytes forward.
    Forward,
    /// `.b4e`: four bytes backward.
    Backward,
    /// `.rc8`: one byte four times.
    Replicate8,
    /// `.ecl`: clamped at the left edge.
    ClampLeft,
    /// `.ecr`: clamped at the right edge.
    ClampRight,
    /// `.rc16`: one half twice.
    Replicate16,
}

/// A video instruction whose operands select nothing: part *i* of `a` meets part *i* of `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Video {
    /// The function of each pair of parts.
    pub op: VideoOp,
    /// How many parts a word has: 2 or 4.
    pub parts: u8,
    /// Whether the parts of `a`, and of `b`, are signed.
    pub signed: [bool; 2],
    /// `.add`: the results are summed onto the third source, rather than packed.
    pub accumulate: bool,
}

/// The function of a [`Video`] instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VideoOp {
    /// `vadd`.
    Add,
    /// `vsub`.
    Sub,
    /// `vavrg`.
    Average,
    /// `vabsdiff`.
    AbsDiff,
    /// `vmin`.
    Min,
    /// `vmax`.
    Max,
    /// `vset`.
    Set(Comparison),
}
