//! Fast loops for the forms that kernels spend their time in. Each must equal its scalar definition.

use std::cmp::Ordering::{Greater, Less};

use ptx::Type::{
    B16, B32, B64, BF16, BF16x2, F16, F16x2, F32, F64, Pred, S8, S16, S32, S64, U8, U16, U32, U64,
};
use ptx::{Comparison, Opcode, Operation, Part, Rounding, Type};

use super::lift::{Body, Column, Halves, Lane, compute, lifted, on_predicates, store};
use super::real::{Real, saturate};
use super::rounding::{self, Exact};
use super::short::{Brain, Half, Short, fma_to_odd};
use super::{bits, float};
use crate::registers::LANES;

/// Chooses the first body when every divisor is a power of two, as processors have no vector division.
macro_rules! dividing {
    ($by_shifting:expr, $in_general:expr) => {
        |alu, registers, slots, mask| {
            let divisors = registers.rows[slots.sources[1] as usize].iter();
            let misfits = divisors.fold(0, |all, &b| {
                all | b & b.wrapping_sub(1) | b.wrapping_sub(1) >> 30
            });
            let body: Body = if misfits == 0 {
                $by_shifting
            } else {
                $in_general
            };
            body(alu, registers, slots, mask);
        }
    };
}

/// The exponent of a power of two, read off its floating-point form.
#[inline(always)]
fn log2(power: i32) -> u32 {
    ((power as f32).to_bits() >> 23).wrapping_sub(127) % 32
}

/// Raises a negative dividend, so that dropping its low bits rounds towards zero.
#[inline(always)]
fn towards_zero(dividend: i32, power: i32) -> i32 {
    dividend + (dividend >> 31 & (power - 1))
}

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

/// The bits above the sixteenth are never read, so most of these are the 32-bit loops.
fn integer_16(opcode: Opcode, ty: Type) -> Option<Body> {
    use Opcode::*;
    Some(match (opcode, ty) {
        (Add | Sub | Mul(Part::Lo) | Mad(Part::Lo) | Neg | And | Or | Xor | Not | Shl, _) => {
            integer_32(opcode, ty)?
        }
        (Shr, B16 | U16) => lifted!(|a: u16, b: u32| u32::from(a).unbounded_shr(b)),
        (Shr, S16) => lifted!(|a: i16, b: u32| i32::from(a) >> b.min(31)),
        (Mul(Part::Wide), U16) => lifted!(|a: u16, b: u16| u32::from(a) * u32::from(b)),
        (Mul(Part::Wide), S16) => lifted!(|a: i16, b: i16| i32::from(a) * i32::from(b)),
        _ => return None,
    })
}

fn integer_32(opcode: Opcode, ty: Type) -> Option<Body> {
    use Opcode::*;
    Some(match (opcode, ty.is_signed()) {
        (Add, _) => lifted!(|a: u32, b: u32| a.wrapping_add(b)),
        (Sub, _) => lifted!(|a: u32, b: u32| a.wrapping_sub(b)),
        (Mul(Part::Lo), _) => lifted!(|a: u32, b: u32| a.wrapping_mul(b)),
        (Mad(Part::Lo), _) => lifted!(|a: u32, b: u32, c: u32| a.wrapping_mul(b).wrapping_add(c)),
        (Mul(Part::Hi), false) => {
            lifted!(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32)
        }
        (Mul(Part::Hi), true) => {
            lifted!(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32)
        }
        (Mul(Part::Wide), false) => lifted!(|a: u32, b: u32| u64::from(a) * u64::from(b)),
        (Mul(Part::Wide), true) => lifted!(|a: i32, b: i32| i64::from(a) * i64::from(b)),
        (Div, false) => dividing!(
            lifted!(|a: u32, b: u32| a >> log2(b as i32)),
            lifted!(|a: u32, b: u32| a.checked_div(b).unwrap_or(!0))
        ),
        (Div, true) => dividing!(
            lifted!(|a: i32, b: i32| towards_zero(a, b) >> log2(b)),
            lifted!(|a: i32, b: i32| if b == 0 { !0 } else { a.wrapping_div(b) })
        ),
        (Rem, false) => dividing!(
            lifted!(|a: u32, b: u32| a & (b - 1)),
            lifted!(|a: u32, b: u32| a.checked_rem(b).unwrap_or(!0))
        ),
        (Rem, true) => dividing!(
            lifted!(|a: i32, b: i32| a - (towards_zero(a, b) & -b)),
            lifted!(|a: i32, b: i32| if b == 0 { !0 } else { a.wrapping_rem(b) })
        ),
        (Neg, _) => lifted!(|a: u32| a.wrapping_neg()),
        (Abs, true) => lifted!(|a: i32| a.wrapping_abs()),
        (Min, false) => lifted!(|a: u32, b: u32| a.min(b)),
        (Min, true) => lifted!(|a: i32, b: i32| a.min(b)),
        (Max, false) => lifted!(|a: u32, b: u32| a.max(b)),
        (Max, true) => lifted!(|a: i32, b: i32| a.max(b)),
        (And, _) => lifted!(|a: u32, b: u32| a & b),
        (Or, _) => lifted!(|a: u32, b: u32| a | b),
        (Xor, _) => lifted!(|a: u32, b: u32| a ^ b),
        (Not, _) => lifted!(|a: u32| !a),
        (Shl, _) => lifted!(|a: u32, b: u32| a.unbounded_shl(b)),
        (Shr, false) => lifted!(|a: u32, b: u32| a.unbounded_shr(b)),
        (Shr, true) => lifted!(|a: i32, b: u32| a >> b.min(31)),
        (Popc, _) => lifted!(|a: u32| a.count_ones()),
        (Clz, _) => lifted!(|a: u32| a.leading_zeros()),
        (Bfe, false) => {
            lifted!(|a: u32, b: u8, c: u8| a.unbounded_shr(b.into()) & bits::low_ones(c.into()))
        }
        (Bfi, _) => lifted!(|a: u32, b: u32, c: u8, d: u8| {
            b ^ (b ^ a.unbounded_shl(c.into())) & bits::low_ones(d.into()).unbounded_shl(c.into())
        }),
        _ => return None,
    })
}

fn integer_64(opcode: Opcode, ty: Type) -> Option<Body> {
    use Opcode::*;
    Some(match (opcode, ty.is_signed()) {
        (Add, _) => lifted!(|a: Halves, b: Halves| {
            let low = a.low.wrapping_add(b.low);
            Halves {
                low,
                high: a
                    .high
                    .wrapping_add(b.high)
                    .wrapping_add((low < a.low).into()),
            }
        }),
        (Sub, _) => lifted!(|a: Halves, b: Halves| {
            let high = a
                .high
                .wrapping_sub(b.high)
                .wrapping_sub((a.low < b.low).into());
            Halves {
                low: a.low.wrapping_sub(b.low),
                high,
            }
        }),
        (Shl, _) => lifted!(|a: Halves, b: u32| {
            let crossing = a.low.unbounded_shr(32_u32.wrapping_sub(b))
                | a.low.unbounded_shl(b.wrapping_sub(32));
            Halves {
                low: a.low.unbounded_shl(b),
                high: a.high.unbounded_shl(b) | crossing,
            }
        }),
        (Shr, false) => lifted!(|a: u64, b: u32| a.unbounded_shr(b)),
        (Shr, true) => lifted!(|a: i64, b: u32| a >> b.min(63)),
        (Mul(Part::Lo), _) => lifted!(|a: u64, b: u64| a.wrapping_mul(b)),
        (Mad(Part::Lo), _) => lifted!(|a: u64, b: u64, c: u64| a.wrapping_mul(b).wrapping_add(c)),
        (Neg, _) => lifted!(|a: u64| a.wrapping_neg()),
        (And, _) => lifted!(|a: Halves, b: Halves| Halves {
            low: a.low & b.low,
            high: a.high & b.high
        }),
        (Or, _) => lifted!(|a: Halves, b: Halves| Halves {
            low: a.low | b.low,
            high: a.high | b.high
        }),
        (Xor, _) => lifted!(|a: Halves, b: Halves| Halves {
            low: a.low ^ b.low,
            high: a.high ^ b.high
        }),
        (Pack(2), _) => lifted!(|low: u32, high: u32| Halves { low, high }),
        _ => return None,
    })
}

fn real<T: Real + Lane>(opcode: Opcode) -> Option<Body> {
    Some(match opcode {
        Opcode::Add => lifted!(|a: T, b: T| (a + b).settled([a, b])),
        Opcode::Sub => lifted!(|a: T, b: T| (a - b).settled([a, b])),
        Opcode::Mul(_) => lifted!(|a: T, b: T| (a * b).settled([a, b])),
        Opcode::Div => lifted!(|a: T, b: T| (a / b).settled([b, a])),
        Opcode::Fma => lifted!(|a: T, b: T, c: T| a.mul_add(b, c).settled([a, c, b])),
        Opcode::Rcp => lifted!(|a: T| (T::ONE / a).settled([a])),
        Opcode::Sqrt => lifted!(|a: T| a.sqrt().settled([a])),
        Opcode::Neg => lifted!(|a: T| (-a).settled([a])),
        Opcode::Abs => lifted!(|a: T| a.abs().settled([a])),
        Opcode::Min => lifted!(|a: T, b: T| float::extreme(Less, a, b)),
        Opcode::Max => lifted!(|a: T, b: T| float::extreme(Greater, a, b)),
        _ => return None,
    })
}

/// The bits above a single value are never read, so it is worked as a pair.
fn short<T: Short>(opcode: Opcode) -> Option<Body> {
    Some(match opcode {
        Opcode::Add => lifted!(|a: u32, b: u32| T::on_pairs([a, b, 0], |[a, b, _]| a + b)),
        Opcode::Sub => lifted!(|a: u32, b: u32| T::on_pairs([a, b, 0], |[a, b, _]| a - b)),
        Opcode::Mul(_) => lifted!(|a: u32, b: u32| T::on_pairs([a, b, 0], |[a, b, _]| a * b)),
        Opcode::Fma => lifted!(|a: u32, b: u32, c: u32| T::on_pairs([a, b, c], fma_to_odd)),
        _ => return None,
    })
}

/// The unusual forms that `expf`, `tanhf` and `rsqrtf` are made of.
fn maths_library(operation: Operation) -> Option<Body> {
    Some(
        match (
            operation.opcode,
            operation.rounding,
            operation.ftz,
            operation.sat,
        ) {
            (
                Opcode::Cvt {
                    from: F32,
                    integral: false,
                },
                _,
                false,
                true,
            ) => lifted!(|a: f32| saturate(a)),
            (Opcode::Fma, Rounding::Down, false, false) => {
                lifted!(|a: f32, b: f32, c: f32| rounding::to_f32(
                    Exact::fma(a, b, c, Rounding::Down),
                    Rounding::Down
                ))
            }
            (Opcode::Rcp, Rounding::Approx, true, false) => {
                lifted!(|a: f32| a.flushed().recip().settled([a]).flushed())
            }
            (Opcode::Rsqrt, Rounding::Approx, false, false) => {
                lifted!(|a: f32| (f64::from(a).sqrt().recip() as f32).settled([a]))
            }
            (Opcode::Ex2, Rounding::Approx, true, false) => {
                lifted!(|a: f32| (f64::from(a.flushed()).exp2() as f32)
                    .settled([a])
                    .flushed())
            }
            _ => return None,
        },
    )
}

fn integer_cvt(to: Type, from: Type) -> Option<Body> {
    Some(match (to, from) {
        (U64 | S64, U64 | S64) => lifted!(|a: Halves| a),
        (U64 | S64, U32) => lifted!(|low: u32| Halves { low, high: 0 }),
        (U64 | S64, S32) => lifted!(|a: i32| Halves {
            low: a as u32,
            high: (a >> 31) as u32
        }),
        (U32 | S32, U32 | S32 | U64 | S64) => lifted!(|a: u32| a),
        (U32 | S32, U16) | (U16, U16 | S16 | U32 | S32 | U64 | S64) => lifted!(|a: u16| a),
        (U32 | S32, S16) | (S16, U16 | S16 | U32 | S32 | U64 | S64) => lifted!(|a: i16| a),
        (U16 | S16 | U32 | S32, U8) | (U8, U16 | S16 | U32 | S32) => lifted!(|a: u8| a),
        (S16 | U32 | S32, S8) | (S8, U16 | S16 | U32 | S32) => lifted!(|a: i8| a),
        _ => return None,
    })
}

fn float_cvt(to: Type, from: Type, integral: bool, rounding: Rounding) -> Option<Body> {
    Some(match (to, from, integral, rounding) {
        (F32, S32, _, Rounding::Nearest) => lifted!(|a: i32| a as f32),
        (F32, U32, _, Rounding::Nearest) => lifted!(|a: u32| a as f32),
        (F32, S16, _, Rounding::Nearest) => lifted!(|a: i16| f32::from(a)),
        (F32, U16, _, Rounding::Nearest) => lifted!(|a: u16| f32::from(a)),
        (F64, S32, ..) => lifted!(|a: i32| f64::from(a)),
        (S32, F32, _, Rounding::Zero) => lifted!(|a: f32| a as i32),
        (U32, F32, _, Rounding::Zero) => lifted!(|a: f32| a as u32),
        (S32, F32, _, Rounding::Nearest) => lifted!(|a: f32| a.round_ties_even() as i32),
        (F32, F32, true, Rounding::Zero) => lifted!(|a: f32| a.trunc().settled([a])),
        (F32, F32, true, Rounding::Down) => lifted!(|a: f32| a.floor().settled([a])),
        (F32, F32, true, Rounding::Up) => lifted!(|a: f32| a.ceil().settled([a])),
        (F32, F32, true, Rounding::Nearest) => lifted!(|a: f32| a.round_ties_even().settled([a])),
        (F16, F32, false, Rounding::Nearest) => lifted!(|a: f32| Half::narrow(a)),
        (BF16, F32, false, Rounding::Nearest) => lifted!(|a: f32| Brain::narrow(a)),
        (F32, F16, false, _) => lifted!(|a: u32| Half::widen(a).settled([])),
        (F32, BF16, false, _) => lifted!(|a: u32| Brain::widen(a)),
        (F64, F32, false, _) => lifted!(|a: f32| f64::from(a)),
        (F32, F64, false, Rounding::Nearest) => lifted!(|a: f64| a as f32),
        _ => return None,
    })
}
