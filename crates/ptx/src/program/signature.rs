//! The types of each computing instruction's results and sources.

use crate::{Carry, Comparison, Opcode, Operation, Part, Type};

impl Operation {
    /// The type of each result. A `setp` may leave out its second.
    pub fn result_types(self) -> Vec<Type> {
        use Opcode::*;
        match self.opcode {
            Unpack(parts) => vec![part_of(self.ty, parts); parts.into()],
            Setp(_) => vec![Type::Pred; 2],
            Testp(_) => vec![Type::Pred],
            Mul(Part::Wide) | Mad(Part::Wide) => vec![doubled(self.ty)],
            Popc | Clz | Bfind { .. } => vec![Type::U32],
            AddCarry(carry) | SubCarry(carry) | MadCarry(_, carry) if carry.writes => {
                vec![self.ty, Type::Pred]
            }
            _ => vec![self.ty],
        }
    }

    /// The type of each source.
    pub fn source_types(self) -> Vec<Type> {
        use Opcode::*;
        let ty = self.ty;
        match self.opcode {
            Mov
            | Unpack(_)
            | Testp(_)
            | Abs
            | Neg
            | Rcp
            | Sqrt
            | Rsqrt
            | Sin
            | Cos
            | Lg2
            | Ex2
            | Tanh
            | Not
            | Cnot
            | Popc
            | Clz
            | Brev
            | Bfind { .. } => vec![ty],
            Add
            | Sub
            | Mul(_)
            | Mul24(_)
            | Div
            | Rem
            | Min
            | Max
            | Copysign
            | And
            | Or
            | Xor
            | Bmsk { .. } => vec![ty; 2],
            Mad(Part::Wide) => vec![ty, ty, doubled(ty)],
            Mad(_)
            | Mad24(_)
            | Fma
            | Sad
            | Shf { .. }
            | Fns
            | Prmt(_)
            | Dp4a(_)
            | Dp2a(..)
            | Video(_) => vec![ty; 3],
            Lop3 => vec![ty; 4],
            Pack(parts) => vec![part_of(ty, parts); parts.into()],
            Cvt { from, .. } if ty.half().is_some() && from.half().is_none() => vec![from; 2],
            Cvt { from, .. } => vec![from],
            Selp => vec![ty, ty, Type::Pred],
            Slct(condition) => vec![ty, ty, condition],
            Setp(comparison) => compared(comparison, ty),
            Set(comparison, sources) => compared(comparison, sources),
            AddCarry(carry) | SubCarry(carry) => with_carry(vec![ty; 2], carry),
            MadCarry(_, carry) => with_carry(vec![ty; 3], carry),
            Shl | Shr | Szext { .. } => vec![ty, Type::U32],
            Bfe => vec![ty, Type::U32, Type::U32],
            Bfi => vec![ty, ty, Type::U32, Type::U32],
        }
    }
}

fn compared(comparison: Comparison, ty: Type) -> Vec<Type> {
    let combined = comparison.combine.map(|_| Type::Pred);
    [ty, ty].into_iter().chain(combined).collect()
}

fn with_carry(mut types: Vec<Type>, carry: Carry) -> Vec<Type> {
    types.extend(carry.reads.then_some(Type::Pred));
    types
}

fn part_of(ty: Type, parts: u8) -> Type {
    match ty.size().checked_div(parts.into()) {
        Some(4) => Type::B32,
        Some(2) => Type::B16,
        _ => Type::B8,
    }
}

fn doubled(ty: Type) -> Type {
    match ty {
        Type::S16 => Type::S32,
        Type::U16 => Type::U32,
        Type::S32 => Type::S64,
        _ => Type::U64,
    }
}
