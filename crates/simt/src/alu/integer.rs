//! Integer arithmetic for one lane, done exactly in 128 bits and then cut to the type.

use std::cmp::Ordering;

use ptx::{Comparison, Opcode, Operation, Part, Type, Video, VideoOp};

pub(super) fn evaluate(operation: Operation, bits: [u64; 3]) -> Option<u64> {
    let ty = Some(operation.ty).filter(|ty| ty.size() >= 2)?;
    let [a, b, c] = bits.map(|bits| value(ty, bits));
    let exact = match operation.opcode {
        Opcode::Add => a + b,
        Opcode::Sub => a - b,
        Opcode::Mul(part) => mul(part, ty, a, b)?,
        Opcode::Mad(Part::Wide) => mul(Part::Wide, ty, a, b)? + i128::from(bits[2]),
        Opcode::Mad(part) => mul(part, ty, a, b)?.wrapping_add(c),
        Opcode::Mul24(part) => mul24(part, ty, bits),
        Opcode::Mad24(part) => mul24(part, ty, bits) + c,
        // PTX leaves division by zero open. The card gives all ones, and no trap.
        Opcode::Div => a.checked_div(b).unwrap_or(-1),
        Opcode::Rem => a.checked_rem(b).unwrap_or(-1),
        Opcode::Abs => a.abs(),
        Opcode::Neg => -a,
        Opcode::Min => a.min(b),
        Opcode::Max => a.max(b),
        Opcode::Sad => (a - b).abs() + c,
        Opcode::Dp4a(b_type) => {
            dot(
                parts(bits[0], 4, ty.is_signed()),
                parts(bits[1], 4, b_type.is_signed()),
            ) + c
        }
        Opcode::Dp2a(half, b_type) => {
            let bytes = if half == Part::Hi {
                bits[1] >> 16
            } else {
                bits[1]
            };
            dot(
                parts(bits[0], 2, ty.is_signed()),
                parts(bytes, 4, b_type.is_signed()),
            ) + c
        }
        Opcode::Video(form) => return Some(video(form, operation, bits)),
        _ => return None,
    };
    let exact = if operation.relu { exact.max(0) } else { exact };
    Some(if operation.sat {
        clamp(exact, 8 * ty.size(), ty.is_signed())
    } else {
        exact
    } as u64)
}

/// `add.cc`, `addc` and their kin: the result, then the carry, which a subtraction calls a borrow.
pub(super) fn with_carry(operation: Operation, [a, b, c, d]: [u64; 4]) -> Option<[u64; 4]> {
    let ty = Some(operation.ty).filter(|ty| ty.size() >= 4 && !ty.is_float())?;
    let width = 8 * ty.size();
    let unsigned = |bits| i128::from(truncate(bits, width));
    let exact = match operation.opcode {
        Opcode::AddCarry(carry) => unsigned(a) + unsigned(b) + i128::from(carry.reads && c != 0),
        Opcode::SubCarry(carry) => unsigned(a) - unsigned(b) - i128::from(carry.reads && c != 0),
        Opcode::MadCarry(part, carry) => {
            let product = mul(part, ty, value(ty, a), value(ty, b))? as u64;
            unsigned(product) + unsigned(c) + i128::from(carry.reads && d != 0)
        }
        _ => return None,
    };
    Some([exact as u64, (exact >> width != 0).into(), 0, 0])
}

/// The number that these bits are in type `ty`.
pub(super) fn value(ty: Type, bits: u64) -> i128 {
    extend(bits, 8 * ty.size(), ty.is_signed())
}

/// The number in the low `width` bits.
pub(super) fn extend(bits: u64, width: u32, signed: bool) -> i128 {
    let unsigned = i128::from(truncate(bits, width));
    let negative = signed && width > 0 && unsigned >> (width - 1) != 0;
    if negative {
        unsigned - (1 << width)
    } else {
        unsigned
    }
}

/// The low `width` bits.
pub(super) fn truncate(bits: u64, width: u32) -> u64 {
    bits & !u64::MAX.unbounded_shl(width)
}

/// The nearest number that fits in `width` bits.
pub(super) fn clamp(exact: i128, width: u32, signed: bool) -> i128 {
    let lowest = if signed { -(1 << (width - 1)) } else { 0 };
    exact.clamp(lowest, lowest + (1 << width) - 1)
}

/// Only two large `u64`s overflow the product, and its 128 bits are still the right ones.
fn mul(part: Part, ty: Type, a: i128, b: i128) -> Option<i128> {
    let product = a.wrapping_mul(b);
    match part {
        Part::Lo => Some(product),
        Part::Hi => Some(product >> (8 * ty.size())),
        Part::Wide => (ty.size() < 8).then_some(product),
    }
}

fn mul24(part: Part, ty: Type, [a, b, _]: [u64; 3]) -> i128 {
    let product = extend(a, 24, ty.is_signed()) * extend(b, 24, ty.is_signed());
    if part == Part::Hi {
        product >> 16
    } else {
        product
    }
}

/// The `count` equal parts of a 32-bit word, lowest first.
fn parts(word: u64, count: u32, signed: bool) -> impl Iterator<Item = i128> {
    let width = 32 / count;
    (0..count).map(move |index| extend(word >> (index * width), width, signed))
}

fn dot(a: impl Iterator<Item = i128>, b: impl Iterator<Item = i128>) -> i128 {
    a.zip(b).map(|(a, b)| a * b).sum()
}

fn video(form: Video, operation: Operation, [a, b, c]: [u64; 3]) -> u64 {
    let count = u32::from(form.parts);
    let width = 32 / count;
    let results = parts(a, count, form.signed[0])
        .zip(parts(b, count, form.signed[1]))
        .map(|(a, b)| {
            let exact = match form.op {
                VideoOp::Add => a + b,
                VideoOp::Sub => a - b,
                VideoOp::Average => (a + b + i128::from(a + b >= 0)) >> 1,
                VideoOp::AbsDiff => (a - b).abs(),
                VideoOp::Min => a.min(b),
                VideoOp::Max => a.max(b),
                VideoOp::Set(comparison) => holds(comparison, Some(a.cmp(&b))).into(),
            };
            (if operation.sat {
                clamp(exact, width, operation.ty.is_signed())
            } else {
                exact
            }) as u64
        });
    if form.accumulate {
        return results.fold(c, u64::wrapping_add);
    }
    (0..).zip(results).fold(0, |word, (index, part)| {
        word | truncate(part, width) << (index * width)
    })
}

/// Whether `comparison` holds for two values in this order. NaN gives no order.
pub(super) fn holds(comparison: Comparison, order: Option<Ordering>) -> bool {
    match order {
        Some(Ordering::Less) => comparison.less,
        Some(Ordering::Equal) => comparison.equal,
        Some(Ordering::Greater) => comparison.greater,
        None => comparison.unordered,
    }
}
