//! Fast loops for the forms that kernels spend their time in. Each must equal its scalar definition.

mod floats;
mod integers;

use ptx::Type::{
    B16, B32, B64, BF16, BF16x2, F16, F16x2, F32, F64, Pred, S16, S32, S64, U16, U32, U64,
};
use ptx::{Comparison, Opcode, Operation, Rounding, Type};

use self::floats::{float_cvt, maths_library, real, short};
use self::integers::{integer_16, integer_32, integer_64, integer_cvt};
use super::lift::{Body, Column, Halves, Lane, compute, lifted, on_predicates, store};
use super::short::{Brain, Half};
use crate::registers::{LANES, blend};

pub(crate) use floats::{MULTIPLY_ADD, multiply_add};

/// The fast loop for an operation with this many results, if there is one.
pub(super) fn body(operation: Operation, results: usize) -> Option<Body> {
    let Operation {
        opcode,
        ty,
        rounding,
        ftz,
        sat,
        satfinite,
        relu,
        keeps_nan,
    } = operation;
    let plain = !ftz && !sat;
    match (opcode, ty) {
        (Opcode::Unpack(2), B64) if results == 2 => Some(|_, registers, slots, mask| {
            let halves = [0, 1].map(|half| registers.rows[slots.sources[0] as usize + half]);
            for (&row, half) in slots.destinations.iter().zip(&halves) {
                blend(&mut registers.rows[row as usize], half, mask);
            }
        }),
        _ if results > 1 || satfinite || relu || keeps_nan => None,
        (Opcode::Mov | Opcode::Selp, _) | (_, Pred) => moves_and_predicates(opcode, ty),
        (Opcode::Setp(comparison), _) if plain => setp(comparison, ty),
        (Opcode::Cvt { from, integral }, _) if plain => {
            integer_cvt(ty, from).or_else(|| float_cvt(ty, from, integral, rounding))
        }
        (_, F32) if plain && rounding == Rounding::Nearest => real::<f32>(opcode),
        (_, F64) if plain && rounding == Rounding::Nearest => real::<f64>(opcode),
        (_, F16 | F16x2) if plain && rounding == Rounding::Nearest => short::<Half>(opcode),
        (_, BF16 | BF16x2) if plain && rounding == Rounding::Nearest => short::<Brain>(opcode),
        (_, F32) => maths_library(operation),
        (_, B16 | U16 | S16) if plain => integer_16(opcode, ty),
        (_, B32 | U32 | S32) if plain => integer_32(opcode, ty),
        (_, B64 | U64 | S64) if plain => integer_64(opcode, ty),
        _ => None,
    }
}

fn moves_and_predicates(opcode: Opcode, ty: Type) -> Option<Body> {
    Some(match (opcode, ty) {
        (Opcode::Mov, Pred) => |_, r, s, m| on_predicates(r, s, m, |[a]| a),
        (Opcode::Not, Pred) => |_, r, s, m| on_predicates(r, s, m, |[a]| !a),
        (Opcode::And, Pred) => |_, r, s, m| on_predicates(r, s, m, |[a, b]| a & b),
        (Opcode::Or, Pred) => |_, r, s, m| on_predicates(r, s, m, |[a, b]| a | b),
        (Opcode::Xor, Pred) => |_, r, s, m| on_predicates(r, s, m, |[a, b]| a ^ b),
        (_, Pred) => return None,
        (Opcode::Mov, _) if ty.size() == 8 => lifted!(|a: Halves| a),
        (Opcode::Mov, _) => lifted!(|a: u32| a),
        _ if ty.size() == 8 => lifted!(|a: Halves, b: Halves, p: bool| if p { a } else { b }),
        _ => lifted!(|a: u32, b: u32, p: bool| if p { a } else { b }),
    })
}

fn setp(comparison: Comparison, ty: Type) -> Option<Body> {
    let Comparison {
        less,
        equal,
        greater,
        unordered,
        combine: None,
    } = comparison
    else {
        return None;
    };
    // A test that NaN passes is the negation of one that it fails.
    let ordered = [less, equal, greater].map(|outcome| outcome != unordered);
    match (ty, unordered) {
        (B16 | U16, false) => relation::<u16, false>(ordered),
        (B32 | U32, false) => relation::<u32, false>(ordered),
        (B64 | U64, false) => relation::<u64, false>(ordered),
        (S16, false) => relation::<i16, false>(ordered),
        (S32, false) => relation::<i32, false>(ordered),
        (S64, false) => relation::<i64, false>(ordered),
        (F32, false) => relation::<f32, false>(ordered),
        (F32, true) => relation::<f32, true>(ordered),
        (F64, false) => relation::<f64, false>(ordered),
        (F64, true) => relation::<f64, true>(ordered),
        _ => None,
    }
}

fn relation<T: Lane + PartialOrd, const NEGATED: bool>(outcomes: [bool; 3]) -> Option<Body> {
    Some(match outcomes {
        [true, false, false] => lifted!(|a: T, b: T| (a < b) != NEGATED),
        [true, true, false] => lifted!(|a: T, b: T| (a <= b) != NEGATED),
        [false, true, false] => lifted!(|a: T, b: T| (a == b) != NEGATED),
        [false, true, true] => lifted!(|a: T, b: T| (a >= b) != NEGATED),
        [false, false, true] => lifted!(|a: T, b: T| (a > b) != NEGATED),
        [true, false, true] => lifted!(|a: T, b: T| ((a < b) | (a > b)) != NEGATED),
        _ => return None,
    })
}
