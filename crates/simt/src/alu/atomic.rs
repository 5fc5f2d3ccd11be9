//! The change that each atomic operation makes to the value in memory.

use ptx::{AtomicOp, Opcode, Operation, Type};

use super::real::Real;
use super::scalar;

/// The new value, from the old one, the operand and, for `cas`, the expected one.
/// Bits above the type are ignored, and mean nothing in the result.
pub(crate) type Update = fn(u64, u64, u64) -> u64;

/// One form of `atom`. Adding floats flushes subnormals in global memory, but not in shared memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Atomic {
    pub(crate) in_global: Update,
    pub(crate) in_shared: Update,
    pub(crate) form: Form,
}

/// What tells one atomic from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Plain(AtomicOp, Type),
    /// An arrival at an `mbarrier`.
    Arrival,
}

impl Form {
    /// Whether any number of them give the same result however they are ordered and grouped.
    pub(crate) fn commutes(self) -> bool {
        use AtomicOp::*;
        use Type::*;
        matches!(
            self,
            Self::Plain(
                Add | Min | Max | And | Or | Xor,
                B32 | U32 | S32 | B64 | U64 | S64
            )
        )
    }
}

/// `atom.op.ty`, if PTX has that form.
pub(crate) fn atomic(op: AtomicOp, ty: Type) -> Option<Atomic> {
    let in_global = update(op, ty)?;
    let in_shared: Update = match (op, ty) {
        (AtomicOp::Add, Type::F32) => |old, value, _| add(Type::F32, old, value),
        _ => in_global,
    };
    Some(Atomic {
        in_global,
        in_shared,
        form: Form::Plain(op, ty),
    })
}

fn update(op: AtomicOp, ty: Type) -> Option<Update> {
    use Type::*;
    Some(match (op, ty) {
        (AtomicOp::Add, U32 | S32 | U64 | S64) => |old, value, _| old.wrapping_add(value),
        (AtomicOp::Add, F32) => |old, value, _| {
            let [old, value] = [old, value].map(|bits| f32::from_register(bits).flushed());
            (old + value).settled([]).flushed().to_register()
        },
        (AtomicOp::Add, F64) => |old, value, _| add(F64, old, value),
        (AtomicOp::Add, F16) => |old, value, _| add(F16, old, value),
        (AtomicOp::Add, F16x2) => |old, value, _| add(F16x2, old, value),
        (AtomicOp::Add, BF16) => |old, value, _| add(BF16, old, value),
        (AtomicOp::Add, BF16x2) => |old, value, _| add(BF16x2, old, value),
        (AtomicOp::Min, U32) => |old, value, _| (old as u32).min(value as u32).into(),
        (AtomicOp::Max, U32) => |old, value, _| (old as u32).max(value as u32).into(),
        (AtomicOp::Min, S32) => |old, value, _| (old as i32).min(value as i32) as u64,
        (AtomicOp::Max, S32) => |old, value, _| (old as i32).max(value as i32) as u64,
        (AtomicOp::Min, U64) => |old, value, _| old.min(value),
        (AtomicOp::Max, U64) => |old, value, _| old.max(value),
        (AtomicOp::Min, S64) => |old, value, _| (old as i64).min(value as i64) as u64,
        (AtomicOp::Max, S64) => |old, value, _| (old as i64).max(value as i64) as u64,
        (AtomicOp::Inc, U32) => |old, limit, _| {
            if old as u32 >= limit as u32 {
                0
            } else {
                old + 1
            }
        },
        (AtomicOp::Dec, U32) => |old, limit, _| {
            if (1..=limit as u32).contains(&(old as u32)) {
                old - 1
            } else {
                limit
            }
        },
        (AtomicOp::And, B32 | B64) => |old, value, _| old & value,
        (AtomicOp::Or, B32 | B64) => |old, value, _| old | value,
        (AtomicOp::Xor, B32 | B64) => |old, value, _| old ^ value,
        (AtomicOp::Exch, B32 | B64) => |_, value, _| value,
        (AtomicOp::Cas, B16) => |old, value, expected| {
            if old as u16 == expected as u16 {
                value
            } else {
                old
            }
        },
        (AtomicOp::Cas, B32) => |old, value, expected| {
            if old as u32 == expected as u32 {
                value
            } else {
                old
            }
        },
        (AtomicOp::Cas, B64) => |old, value, expected| if old == expected { value } else { old },
        _ => return None,
    })
}

fn add(ty: Type, a: u64, b: u64) -> u64 {
    scalar::evaluate(Operation::new(Opcode::Add, ty), [a, b, 0, 0]).map_or(a, |[sum, ..]| sum)
}
