//! The definition of every computing instruction, for one lane. Values travel as bits.

use std::cmp::Ordering;

use ptx::{BoolOp, Comparison, Opcode, Operation, Type};

use super::integer::{self, holds, truncate, value};
use super::{bits, convert, float};

/// The results of `operation`, or `None`, whatever the sources, if it has no such form.
/// The bits of a source above its type are ignored, and those of a result mean nothing.
pub(super) fn evaluate(operation: Operation, sources: [u64; 4]) -> Option<[u64; 4]> {
    let Operation {
        opcode, ty, ftz, ..
    } = operation;
    let [a, b, c, _] = sources;
    let result = match opcode {
        Opcode::Mov => a,
        Opcode::Selp => select(c != 0, a, b),
        Opcode::Slct(condition) => select(
            order(condition, ftz, c, 0)?.is_some_and(Ordering::is_ge),
            a,
            b,
        ),
        Opcode::Pack(parts) => pack(ty, parts, sources),
        Opcode::Unpack(parts) => return Some(unpack(ty, parts, a)),
        Opcode::Cvt { from, integral } => match (ty.half(), from.half()) {
            (None, None) => convert::cvt(operation, from, integral, a)?,
            (Some(ty), half) => {
                let [low, high] = half.map_or([b, a], |half| [a, a >> (8 * half.size())]);
                let convert = |bits| {
                    convert::cvt(
                        Operation { ty, ..operation },
                        half.unwrap_or(from),
                        integral,
                        bits,
                    )
                };
                pack(operation.ty, 2, [convert(low)?, convert(high)?, 0, 0])
            }
            (None, Some(_)) => return None,
        },
        Opcode::Setp(comparison) => return setp(comparison, ty, ftz, sources),
        Opcode::Set(comparison, from) => set(ty, from, setp(comparison, from, ftz, sources)?)?,
        Opcode::AddCarry(_) | Opcode::SubCarry(_) | Opcode::MadCarry(..) => {
            return integer::with_carry(operation, sources);
        }
        _ if ty.half().is_some() => on_pairs(operation, sources)?,
        _ if ty.is_float() => float::evaluate(operation, [a, b, c])?,
        _ => integer::evaluate(operation, [a, b, c])
            .or_else(|| bits::evaluate(operation, sources))?,
    };
    Some([result, 0, 0, 0])
}

/// Applies the operation to the low halves of its sources, and to the high ones.
fn on_pairs(operation: Operation, sources: [u64; 4]) -> Option<u64> {
    let ty = operation.ty.half()?;
    let half = |shift: u32| {
        let [result, ..] = evaluate(
            Operation { ty, ..operation },
            sources.map(|bits| bits >> shift),
        )?;
        Some(result)
    };
    Some(pack(
        operation.ty,
        2,
        [half(0)?, half(8 * ty.size())?, 0, 0],
    ))
}

fn select(condition: bool, a: u64, b: u64) -> u64 {
    if condition { a } else { b }
}

fn pack(ty: Type, parts: u8, sources: [u64; 4]) -> u64 {
    let width = 8 * ty.size() / u32::from(parts);
    (0..parts.into())
        .zip(sources)
        .fold(0, |whole, (index, part)| {
            whole | truncate(part, width) << (index * width)
        })
}

fn unpack(ty: Type, parts: u8, whole: u64) -> [u64; 4] {
    let width = 8 * ty.size() / u32::from(parts);
    [0, 1, 2, 3].map(|index| truncate(whole.unbounded_shr(index * width), width))
}

fn order(ty: Type, ftz: bool, a: u64, b: u64) -> Option<Option<Ordering>> {
    Some(match ty {
        _ if ty == Type::Pred || ty.half().is_some() => return None,
        _ if ty.is_float() => convert::widen(ty, ftz, a)?.partial_cmp(&convert::widen(ty, ftz, b)?),
        _ => Some(value(ty, a).cmp(&value(ty, b))),
    })
}

/// The second result is the opposite comparison, or for pairs that of the upper halves.
fn setp(comparison: Comparison, ty: Type, ftz: bool, [a, b, c, _]: [u64; 4]) -> Option<[u64; 4]> {
    let test = |ty, a, b| Some(holds(comparison, order(ty, ftz, a, b)?));
    let outcomes = match ty.half() {
        Some(half) => [test(half, a, b)?, test(half, a >> 16, b >> 16)?],
        None => test(ty, a, b).map(|outcome| [outcome, !outcome])?,
    };
    let [p, q] = outcomes.map(|outcome| match comparison.combine {
        None => outcome,
        Some(BoolOp::And) => outcome & (c != 0),
        Some(BoolOp::Or) => outcome | (c != 0),
        Some(BoolOp::Xor) => outcome ^ (c != 0),
    });
    Some([p.into(), q.into(), 0, 0])
}

/// True is 1.0 as a float, and all ones as an integer.
fn set(ty: Type, from: Type, [p, q, ..]: [u64; 4]) -> Option<u64> {
    let truth = match ty {
        Type::F16 | Type::F16x2 => 0x3C00,
        Type::BF16 | Type::BF16x2 => 0x3F80,
        Type::F32 => 1_f32.to_bits().into(),
        Type::U16 | Type::S16 | Type::U32 | Type::S32 => u64::MAX,
        _ => return None,
    };
    Some(if from.half().is_some() {
        truncate(truth, 16) * (p | q << 16)
    } else {
        truth * p
    })
}
