//! `cvt` for one lane. A double holds every float exactly, so floats pass through one.

use ptx::{Operation, Rounding, Type};
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::integer::{clamp, truncate, value};
use super::real::{Real, saturate};
use super::rounding::soft_rounding;

/// What a NaN with no payload of its own looks like: 0x7FFFFFFF as a float, 0x7FFF as a half.
pub(super) const PLAIN_NAN: f64 = f64::from_bits(0x7FFF_FFFF_E000_0000);

/// An integer result is extended, as a wider register needs it.
pub(super) fn cvt(operation: Operation, from: Type, integral: bool, bits: u64) -> Option<u64> {
    let to = operation.ty;
    if [to, from]
        .iter()
        .any(|ty| matches!(ty, Type::Pred | Type::F16x2))
    {
        return None;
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
pub(super) fn widen(ty: Type, ftz: bool, bits: u64) -> Option<f64> {
    let convert = |half: Half| -> Double { half.convert(&mut false).value };
    Some(match ty {
        Type::F16 => {
            let half = if ftz {
                flush_half(bits)
            } else {
                truncate(bits, 16)
            };
            f64::from_bits(convert(Half::from_bits(half.into())).to_bits() as u64)
        }
        Type::F32 if ftz => f32::from_register(bits).flushed().into(),
        Type::F32 => f32::from_register(bits).into(),
        Type::F64 => f64::from_bits(bits),
        _ => return None,
    })
}

/// The bits of `source` in the operation's type, by its rounding, `.ftz` and `.sat`.
pub(super) fn narrow(operation: Operation, source: f64) -> Option<u64> {
    let source = if operation.sat {
        saturate(source)
    } else {
        source
    };
    let (double, round) = (
        Double::from_bits(source.to_bits().into()),
        soft_rounding(operation.rounding),
    );
    Some(match operation.ty {
        Type::F16 => {
            let half: Half = double.convert_r(round, &mut false).value;
            if operation.ftz {
                flush_half(half.to_bits() as u64)
            } else {
                half.to_bits() as u64
            }
        }
        Type::F32 => {
            let single: Single = double.convert_r(round, &mut false).value;
            let single = f32::from_bits(single.to_bits() as u32);
            if operation.ftz {
                single.flushed()
            } else {
                single
            }
            .to_register()
        }
        Type::F64 => source.settled([source]).to_bits(),
        _ => return None,
    })
}

fn flush_half(bits: u64) -> u64 {
    const EXPONENT: u64 = 0x7C00;
    bits & if bits & EXPONENT == 0 { 0x8000 } else { 0xFFFF }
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
        Type::F32 => Single::from_i128_r(for_float, round).value.to_bits() as u64,
        Type::F64 => Double::from_i128_r(for_float, round).value.to_bits() as u64,
        _ if operation.sat => clamp(exact, 8 * to.size(), to.is_signed()) as u64,
        _ => value(to, exact as u64) as u64,
    })
}
