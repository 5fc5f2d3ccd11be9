//! What the assembler makes of each arithmetic instruction of PTX.

use ptx::{Opcode, Operation, Part, Rounding, Type};

use crate::kernel::{Compute, Op, OpKind};

/// The part of an SM that computes an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pipe {
    /// The assembler does away with it.
    None,
    Common,
    Logic,
    Special,
    Double,
    Divide,
    IntegerDivide,
}

pub(super) fn pipe_of(
    Operation {
        opcode,
        ty,
        rounding,
        ..
    }: Operation,
) -> Pipe {
    use Opcode::*;
    let is_exact = !matches!(rounding, Rounding::Approx | Rounding::Full);
    match opcode {
        Mov | Pack(_) | Unpack(_) => Pipe::None,
        // A comparison can take in another's result on the way.
        And | Or | Xor | Not if ty == Type::Pred => Pipe::None,
        Cvt { from, .. } if !from.is_float() && !ty.is_float() => Pipe::None,
        Cvt {
            from,
            integral: false,
        } if from == ty => Pipe::Common,
        // A narrow float is widened by an addition or a shift, and made by one instruction for a pair.
        Cvt {
            from: Type::F16 | Type::BF16,
            ..
        } if ty == Type::F32 => Pipe::Common,
        Cvt {
            from: Type::F32, ..
        } if ty.is_float() && !matches!(ty, Type::F32 | Type::F64) => Pipe::Logic,
        // These two become a sign on the operand.
        Neg | Abs if ty.is_float() => Pipe::None,
        Div | Rem if !ty.is_float() => Pipe::IntegerDivide,
        Div | Rcp | Sqrt if is_exact => Pipe::Divide,
        Div
        | Rcp
        | Sqrt
        | Rsqrt
        | Sin
        | Cos
        | Lg2
        | Ex2
        | Tanh
        | Cvt { .. }
        | Popc
        | Clz
        | Brev
        | Bfind { .. } => Pipe::Special,
        Selp => Pipe::Logic,
        _ if ty == Type::F64 => Pipe::Double,
        Add | Sub | Neg | Mul(_) | Mad(_) | Mul24(_) | Mad24(_) | Fma | Shl => Pipe::Common,
        _ => Pipe::Logic,
    }
}

/// Whether this is a product that a later addition takes in, making one multiply-add of the two.
pub(super) fn is_folded(compute: &Compute, later: &[Op]) -> bool {
    if !matches!(
        compute.operation.opcode,
        Opcode::Mul(Part::Lo | Part::Wide) | Opcode::Shl
    ) {
        return false;
    }
    let mut readers = later.iter().filter_map(|op| match &op.kind {
        OpKind::Compute(reader) => Some(reader),
        _ => None,
    });
    let reads = |reader: &&Compute| {
        reader
            .sources()
            .any(|source| compute.destinations().any(|result| result == source))
    };
    readers
        .find(reads)
        .is_some_and(|reader| matches!(reader.operation.opcode, Opcode::Add | Opcode::Sub))
}
