//! Floating-point arithmetic for one lane.
//!
//! The card takes its approximate functions from tables that are not published. These are the
//! correctly rounded values instead, which lie within every error that PTX documents.

use std::cmp::Ordering;
use std::num::FpCategory;

use ptx::{FloatClass, Opcode, Operation, Rounding, Type};

use super::convert::{PLAIN_NAN, narrow, widen};
use super::real::{Real, saturate};
use super::rounding::{Arithmetic, Directed};
use super::short::fma_to_odd;

pub(super) fn evaluate(operation: Operation, sources: [u64; 3]) -> Option<u64> {
    let approximate = matches!(operation.rounding, Rounding::Approx | Rounding::Full);
    match (operation.opcode, operation.ty) {
        (Opcode::Testp(class), Type::F32) => {
            Some(testp(class, f32::from_register(sources[0]).classify()))
        }
        (Opcode::Testp(class), Type::F64) => {
            Some(testp(class, f64::from_register(sources[0]).classify()))
        }
        (Opcode::Copysign, Type::F32 | Type::F64) => Some(copysign(operation.ty, sources)),
        (_, Type::F32) if approximate => in_format::<f32>(operation, sources, approximate_single),
        (_, Type::F64) if approximate => approximate_double(operation, sources[0]),
        (_, Type::F32) => in_format::<f32>(operation, sources, exact),
        (_, Type::F64) => in_format::<f64>(operation, sources, exact),
        (_, Type::F16 | Type::BF16) => short(operation, sources),
        _ => None,
    }
}

/// `min` for `Less`, `max` for `Greater`. A number beats NaN, and -0 is less than +0.
#[inline(always)]
pub(super) fn extreme<T: Real>(wanted: Ordering, a: T, b: T) -> T {
    let (low, high) = if wanted == Ordering::Less {
        (a, b)
    } else {
        (b, a)
    };
    let a_wins = (low < high) | b.is_nan() | ((a == b) & low.is_sign_negative());
    (if a_wins { a } else { b }).settled([a, b])
}

/// Applies `.ftz` and `.sat` around `function`.
fn in_format<T: Real>(
    operation: Operation,
    sources: [u64; 3],
    function: fn(Operation, [T; 3]) -> Option<T>,
) -> Option<u64> {
    let flush = |value: T| {
        if operation.ftz {
            value.flushed()
        } else {
            value
        }
    };
    let [a, b, c] = sources.map(|bits| flush(T::from_register(bits)));
    let mut result = flush(function(operation, [a, b, c])?);
    // The card flushes a result that reached the normal range only through the coarse rounding of
    // subnormals. The same result at twice the size has all its digits, and shows that.
    let scales = matches!(operation.opcode, Opcode::Mul(_) | Opcode::Fma | Opcode::Div);
    if operation.ftz && scales && result.abs() == T::MIN_POSITIVE {
        let doubled = function(operation, [a + a, b, c + c])?;
        if doubled.abs() < (result + result).abs() {
            result = result * T::ZERO;
        }
    }
    Some(
        if operation.sat {
            saturate(result)
        } else {
            result
        }
        .to_register(),
    )
}

fn exact<T: Directed>(operation: Operation, [a, b, c]: [T; 3]) -> Option<T> {
    let rounded = |arithmetic, operands| round(arithmetic, operands, operation.rounding);
    Some(match operation.opcode {
        Opcode::Add => rounded(Arithmetic::Add, [a, b, c]).settled([a, b]),
        Opcode::Sub => rounded(Arithmetic::Add, [a, -b, c]).settled([a, b]),
        Opcode::Mul(_) => rounded(Arithmetic::Mul, [a, b, c]).settled([a, b]),
        Opcode::Fma => rounded(Arithmetic::Fma, [a, b, c]).settled([a, c, b]),
        Opcode::Div => rounded(Arithmetic::Div, [a, b, c]).settled([b, a]),
        Opcode::Rcp => rounded(Arithmetic::Div, [T::ONE, a, c]).settled([a]),
        Opcode::Sqrt => rounded(Arithmetic::Sqrt, [a, b, c]).settled([a]),
        Opcode::Neg => (-a).settled([a]),
        Opcode::Abs => a.abs().settled([a]),
        Opcode::Min | Opcode::Max if operation.keeps_nan && (a.is_nan() || b.is_nan()) => {
            (a + b).settled([a, b])
        }
        Opcode::Min => extreme(Ordering::Less, a, b),
        Opcode::Max => extreme(Ordering::Greater, a, b),
        _ => return None,
    })
}

fn round<T: Directed>(arithmetic: Arithmetic, [a, b, c]: [T; 3], rounding: Rounding) -> T {
    match arithmetic {
        _ if rounding != Rounding::Nearest => T::directed(arithmetic, [a, b, c], rounding),
        Arithmetic::Add => a + b,
        Arithmetic::Mul => a * b,
        Arithmetic::Fma => a.mul_add(b, c),
        Arithmetic::Div => a / b,
        Arithmetic::Sqrt => a.sqrt(),
    }
}

fn approximate_single(operation: Operation, [a, b, _]: [f32; 3]) -> Option<f32> {
    let result = match operation.opcode {
        // `div.approx` multiplies by a reciprocal, which is zero for a divisor above 2¹²⁶.
        Opcode::Div if operation.rounding == Rounding::Approx && b.recip().is_subnormal() => {
            a * b.recip().flushed()
        }
        Opcode::Div => a / b,
        opcode => elementary(opcode, a.into())? as f32,
    };
    Some(result.settled([]))
}

/// With `.ftz` these see only the upper word of the source, and fill only that of the result.
fn approximate_double(operation: Operation, bits: u64) -> Option<u64> {
    const UPPER_WORD: u64 = 0xFFFF_FFFF << 32;
    let opcode =
        Some(operation.opcode).filter(|opcode| matches!(opcode, Opcode::Rcp | Opcode::Rsqrt))?;
    if !operation.ftz {
        let a = f64::from_bits(bits);
        return Some(elementary(opcode, a)?.settled([a]).to_bits());
    }
    let result = elementary(opcode, f64::from_bits(bits & UPPER_WORD).flushed())?.flushed();
    Some(if result.is_nan() {
        0x7FFF_FFFF << 32
    } else {
        result.to_bits() & UPPER_WORD
    })
}

fn elementary(opcode: Opcode, a: f64) -> Option<f64> {
    Some(match opcode {
        Opcode::Rcp => a.recip(),
        Opcode::Sqrt => a.sqrt(),
        Opcode::Rsqrt => a.sqrt().recip(),
        Opcode::Sin => a.sin(),
        Opcode::Cos => a.cos(),
        Opcode::Lg2 => a.log2(),
        Opcode::Ex2 => a.exp2(),
        Opcode::Tanh => a.tanh(),
        _ => return None,
    })
}

/// Worked in double precision, where rounding twice can harm only a fused multiply-add.
fn short(operation: Operation, sources: [u64; 3]) -> Option<u64> {
    let [a, b, c] = sources.map(|bits| widen(operation.ty, operation.ftz, bits));
    let result = match (operation.opcode, operation.rounding) {
        (Opcode::Fma, Rounding::Nearest) => fma_to_odd([a?, b?, c?].map(|it| it as f32)).into(),
        (_, Rounding::Nearest) => exact(operation, [a?, b?, c?])?,
        (opcode, Rounding::Approx) => elementary(opcode, a?)?,
        _ => return None,
    };
    narrow(operation, if result.is_nan() { PLAIN_NAN } else { result })
}

fn copysign(ty: Type, [sign, magnitude, _]: [u64; 3]) -> u64 {
    let bit = 1 << (8 * ty.size() - 1);
    sign & bit | magnitude & !bit
}

fn testp(class: FloatClass, category: FpCategory) -> u64 {
    use FpCategory::*;
    u64::from(match class {
        FloatClass::Finite => !matches!(category, Nan | Infinite),
        FloatClass::Infinite => category == Infinite,
        FloatClass::Number => category != Nan,
        FloatClass::NotANumber => category == Nan,
        FloatClass::Normal => matches!(category, Normal | Zero),
        FloatClass::Subnormal => category == Subnormal,
    })
}
