//! `cvt` for one lane. A double holds every float exactly, so floats pass through one.

use ptx::{Operation, Rounding, Type};
use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::integer::{clamp, truncate, value};
use super::real::{Real, saturate};
use super::rounding::soft_rounding;
use super::short::{self, Short};

/// What a NaN with no payload of its own looks like: 0x7FFFFFFF as a float, 0x7FFF as a half.
pub(super) const PLAIN_NAN: f64 = f64::from_bits(0x7FFF_FFFF_E000_0000);

/// The bits of a float that `tf32` ignores.
const TF32_UNUSED: u64 = 0x1FFF;

/// An integer result is extended, as a wider register needs it.
pub(super) fn cvt(operation: Operation, from: Type, integral: bool, bits: u64) -> Option<u64> {
    let to = operation.ty;
    match (to, from) {
        (Type::Pred, _) | (_, Type::Pred) => return None,
        (Type::TF32, Type::F32) => return to_tf32(operation, bits),
        // This one is a shift, so even a signalling NaN comes through.
        (Type::F32, Type::BF16) if !operation.ftz && !operation.sat && !integral => {
            return Some(truncate(bits, 16) << 16);
        }
        _ => {}
    }
    if !from.is_float() {
        return from_integer(operation, value(from, bits));
    }
    // In a conversion `.ftz` concerns single precision alone.
    let source = widen(from, operation.ftz && from == Type::F32, bits)?;
    let source = if integral {
        whole(source, operation.rounding)
    } else {
        source
    };
    if !to.is_float() {
        return integral.then(|| to_integer(to, from, source));
    }
    // A NaN keeps its payload only on the way to or from double precision, and not through `.ftz`.
    let keeps_payload = from == Type::F64 || (to == Type::F64 && !operation.ftz);
    let source = if source.is_nan() && !keeps_payload {
        PLAIN_NAN
    } else {
        source
    };
    narrow(
        Operation {
            ftz: operation.ftz && to == Type::F32,
            ..operation
        },
        source,
    )
}

/// The float of type `ty` in these bits.
pub(crate) fn widen(ty: Type, ftz: bool, bits: u64) -> Option<f64> {
    let bits = if ftz { flush(ty, bits) } else { bits };
    Some(match ty {
        Type::E4m3 => widen_soft::<Float8E4M3FN>(bits),
        Type::E5m2 => widen_soft::<Float8E5M2>(bits),
        Type::F16 => short::Half::widen(bits as u32).into(),
        Type::BF16 => short::Brain::widen(bits as u32).into(),
        Type::TF32 => f32::from_register(bits & !TF32_UNUSED).into(),
        Type::F32 => f32::from_register(bits).into(),
        Type::F64 => f64::from_bits(bits),
        _ => return None,
    })
}

fn widen_soft<F: FloatConvert<Double>>(bits: u64) -> f64 {
    let value = F::from_bits(truncate(bits, F::BITS as u32).into());
    f64::from_bits(value.convert(&mut false).value.to_bits() as u64)
}

/// The bits of `source` in the operation's type, by its rounding and its other modifiers.
pub(crate) fn narrow(operation: Operation, source: f64) -> Option<u64> {
    let source = match source {
        _ if operation.sat => saturate(source),
        ..=0.0 if operation.relu => 0.0,
        _ => source,
    };
    let bits = match operation.ty {
        Type::E4m3 => narrow_soft::<Float8E4M3FN>(operation, source),
        Type::E5m2 => narrow_soft::<Float8E5M2>(operation, source),
        Type::F16 => narrow_soft::<Half>(operation, source),
        Type::BF16 => narrow_soft::<BFloat>(operation, source),
        Type::F32 => narrow_soft::<Single>(operation, source),
        Type::F64 => source.settled([source]).to_bits(),
        _ => return None,
    };
    Some(if operation.ftz {
        flush(operation.ty, bits)
    } else {
        bits
    })
}

fn narrow_soft<F: Float>(operation: Operation, source: f64) -> u64
where
    Double: FloatConvert<F>,
{
    let (double, round) = (
        Double::from_bits(source.to_bits().into()),
        soft_rounding(operation.rounding),
    );
    let result: F = double.convert_r(round, &mut false).value;
    let overflows = !result.is_finite() && !source.is_nan();
    if operation.satfinite && overflows {
        let largest = F::largest();
        return if source < 0.0 { -largest } else { largest }.to_bits() as u64;
    }
    result.to_bits() as u64
}

/// Rounds away the bits of a float that `tf32` lacks.
fn to_tf32(operation: Operation, bits: u64) -> Option<u64> {
    let source = f32::from_register(bits);
    let nudge = match operation.rounding {
        Rounding::Zero => 0,
        Rounding::Nearest => TF32_UNUSED / 2 + (bits >> TF32_UNUSED.count_ones() & 1),
        Rounding::NearestAway => TF32_UNUSED / 2 + 1,
        _ => return None,
    };
    let rounded = f32::from_register((source.to_register() + nudge) & !TF32_UNUSED);
    let result = match rounded {
        _ if source.is_nan() && operation.rounding == Rounding::NearestAway => source,
        _ if source.is_nan() => source.settled([]),
        ..=0.0 if operation.relu => 0.0,
        _ if operation.satfinite => rounded.clamp(f32::MIN, f32::MAX),
        _ => rounded,
    };
    Some(result.to_register() & !TF32_UNUSED)
}

/// Makes a subnormal zero.
fn flush(ty: Type, bits: u64) -> u64 {
    let (sign, exponent) = match ty {
        Type::F16 => (1 << 15, 0x7C00),
        Type::BF16 => (1 << 15, 0x7F80),
        Type::F32 => (1 << 31, 0x7F80_0000),
        _ => return bits,
    };
    if bits & exponent == 0 {
        bits & sign
    } else {
        bits
    }
}

fn whole(a: f64, rounding: Rounding) -> f64 {
    match rounding {
        _ if a.is_nan() => a,
        Rounding::Zero => a.trunc(),
        Rounding::Down => a.floor(),
        Rounding::Up => a.ceil(),
        _ => a.round_ties_even(),
    }
}

/// Out of range clamps. NaN is 0, unless either side has 64 bits: then it is the top bit alone.
fn to_integer(to: Type, from: Type, whole: f64) -> u64 {
    let width = 8 * to.size();
    if whole.is_nan() && (from == Type::F64 || width == 64) {
        return value(to, 1 << (width - 1)) as u64;
    }
    clamp(whole as i128, width, to.is_signed()) as u64
}

fn from_integer(operation: Operation, exact: i128) -> Option<u64> {
    let (to, round) = (operation.ty, soft_rounding(operation.rounding));
    let for_float = if operation.sat {
        exact.clamp(0, 1)
    } else {
        exact
    };
    Some(match to {
        Type::F16 => Half::from_i128_r(for_float, round).value.to_bits() as u64,
        Type::BF16 => BFloat::from_i128_r(for_float, round).value.to_bits() as u64,
        Type::F32 => Single::from_i128_r(for_float, round).value.to_bits() as u64,
        Type::F64 => Double::from_i128_r(for_float, round).value.to_bits() as u64,
        _ if to.is_float() => return None,
        _ if operation.sat => clamp(exact, 8 * to.size(), to.is_signed()) as u64,
        _ => value(to, exact as u64) as u64,
    })
}
