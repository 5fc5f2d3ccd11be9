//! The fast loops for floating-point numbers.

use std::cmp::Ordering::{Greater, Less};

use ptx::Type::{BF16, F16, F32, F64, S16, S32, U16, U32};
use ptx::{Opcode, Operation, Rounding, Type};

use crate::alu::float;
use crate::alu::lift::{Body, Column, Lane, compute, lifted, store};
use crate::alu::real::{Real, saturate};
use crate::alu::rounding::{self, Exact};
use crate::alu::short::{Brain, Half, Short, fma_to_odd};
use crate::registers::{LANES, Row};

/// The commonest operation of all, which a caller may do for itself with [`multiply_add`].
pub(crate) const MULTIPLY_ADD: Operation = Operation::new(Opcode::Fma, F32);

#[inline(always)]
pub(crate) fn multiply_add(a: &Row, b: &Row, c: &Row) -> Row {
    let mut result = [0; LANES];
    for lane in 0..LANES {
        let [a, b, c] = [a[lane], b[lane], c[lane]].map(f32::from_bits);
        result[lane] = fused(a, b, c).to_bits();
    }
    result
}

#[inline(always)]
fn fused<T: Real>(a: T, b: T, c: T) -> T {
    a.mul_add(b, c).settled([a, c, b])
}

pub(super) fn real<T: Real + Lane>(opcode: Opcode) -> Option<Body> {
    Some(match opcode {
        Opcode::Add => lifted!(|a: T, b: T| (a + b).settled([a, b])),
        Opcode::Sub => lifted!(|a: T, b: T| (a - b).settled([a, b])),
        Opcode::Mul(_) => lifted!(|a: T, b: T| (a * b).settled([a, b])),
        Opcode::Div => lifted!(|a: T, b: T| (a / b).settled([b, a])),
        Opcode::Fma => lifted!(|a: T, b: T, c: T| fused(a, b, c)),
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
pub(super) fn short<T: Short>(opcode: Opcode) -> Option<Body> {
    Some(match opcode {
        Opcode::Add => lifted!(|a: u32, b: u32| T::on_pairs([a, b, 0], |[a, b, _]| a + b)),
        Opcode::Sub => lifted!(|a: u32, b: u32| T::on_pairs([a, b, 0], |[a, b, _]| a - b)),
        Opcode::Mul(_) => lifted!(|a: u32, b: u32| T::on_pairs([a, b, 0], |[a, b, _]| a * b)),
        Opcode::Fma => lifted!(|a: u32, b: u32, c: u32| T::on_pairs([a, b, c], fma_to_odd)),
        _ => return None,
    })
}

/// The unusual forms that `expf`, `tanhf` and `rsqrtf` are made of.
pub(super) fn maths_library(operation: Operation) -> Option<Body> {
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
            (Opcode::Sqrt, Rounding::Approx, true, false) => {
                lifted!(|a: f32| Real::sqrt(a.flushed()).settled([]))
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

pub(super) fn float_cvt(to: Type, from: Type, integral: bool, rounding: Rounding) -> Option<Body> {
    Some(match (to, from, integral, rounding) {
        (F32, S32, _, Rounding::Nearest) => lifted!(|a: i32| a as f32),
        (F32, U32, _, Rounding::Nearest) => lifted!(|a: u32| a as f32),
        (F32, S16, _, Rounding::Nearest) => lifted!(|a: i16| f32::from(a)),
        (F32, U16, _, Rounding::Nearest) => lifted!(|a: u16| f32::from(a)),
        (F64, S32, ..) => lifted!(|a: i32| f64::from(a)),
        (F64, U32, ..) => lifted!(|a: u32| f64::from(a)),
        (S32, F32, _, Rounding::Zero) => lifted!(|a: f32| a as i32),
        (U32, F32, _, Rounding::Zero) => lifted!(|a: f32| a as u32),
        (S32, F32, _, Rounding::Nearest) => lifted!(|a: f32| a.round_ties_even() as i32),
        (S32, F32, _, Rounding::Down) => lifted!(|a: f32| a.floor() as i32),
        (S32, F32, _, Rounding::Up) => lifted!(|a: f32| a.ceil() as i32),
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
