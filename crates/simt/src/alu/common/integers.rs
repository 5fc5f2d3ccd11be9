//! The fast loops for integers and bits.

use ptx::Type::{B16, S8, S16, S32, S64, U8, U16, U32, U64};
use ptx::{Opcode, Part, PermuteMode, Type};

use crate::alu::bits;
use crate::alu::lift::{Body, Column, Halves, Lane, compute, lifted, store};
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

#[inline(always)]
fn add(a: Halves, b: Halves) -> Halves {
    let low = a.low.wrapping_add(b.low);
    let high = a.high.wrapping_add(b.high);
    Halves {
        low,
        high: high.wrapping_add((low < a.low).into()),
    }
}

/// The byte of two words, or the sign of it, that the low four bits of `selector` ask `prmt` for.
#[inline(always)]
fn picked_byte([low, high]: [u32; 2], selector: u32) -> u32 {
    let word = if selector & 4 == 0 { low } else { high };
    let byte = word >> (selector % 4 * 8) & 0xFF;
    if selector & 8 == 0 {
        byte
    } else {
        (byte >> 7) * 0xFF
    }
}

/// The bits above the sixteenth are never read, so most of these are the 32-bit loops.
pub(super) fn integer_16(opcode: Opcode, ty: Type) -> Option<Body> {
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

pub(super) fn integer_32(opcode: Opcode, ty: Type) -> Option<Body> {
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
        (Mad(Part::Wide), false) => {
            lifted!(|a: u32, b: u32, c: Halves| add((u64::from(a) * u64::from(b)).to_halves(), c))
        }
        (Mad(Part::Wide), true) => {
            lifted!(|a: i32, b: i32, c: Halves| add((i64::from(a) * i64::from(b)).to_halves(), c))
        }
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
        (Brev, _) => lifted!(|a: u32| a.reverse_bits()),
        (
            Bfind {
                shift_amount: false,
            },
            false,
        ) => lifted!(|a: u32| 31_u32.wrapping_sub(a.leading_zeros())),
        (Bfind { shift_amount: true }, false) => {
            lifted!(|a: u32| if a == 0 { !0 } else { a.leading_zeros() })
        }
        (
            Shf {
                left: true,
                clamp: false,
            },
            _,
        ) => {
            lifted!(|a: u32, b: u32, c: u32| b << (c % 32) | a.unbounded_shr(32 - c % 32))
        }
        (
            Shf {
                left: false,
                clamp: false,
            },
            _,
        ) => {
            lifted!(|a: u32, b: u32, c: u32| a >> (c % 32) | b.unbounded_shl(32 - c % 32))
        }
        (
            Shf {
                left: true,
                clamp: true,
            },
            _,
        ) => {
            lifted!(|a: u32, b: u32, c: u32| b.unbounded_shl(c) | a.unbounded_shr(32 - c.min(32)))
        }
        (Bmsk { clamp: true }, _) => lifted!(|a: u32, b: u32| bits::low_ones(b).unbounded_shl(a)),
        (Prmt(PermuteMode::Generic), _) => lifted!(|a: u32, b: u32, c: u32| {
            let byte = |at: u32| picked_byte([a, b], c >> (4 * at)) << (8 * at);
            byte(0) | byte(1) | byte(2) | byte(3)
        }),
        (Pack(2), _) => lifted!(|low: u16, high: u32| u32::from(low) | high << 16),
        (Bfe, false) => {
            lifted!(|a: u32, b: u8, c: u8| a.unbounded_shr(b.into()) & bits::low_ones(c.into()))
        }
        (Bfi, _) => lifted!(|a: u32, b: u32, c: u8, d: u8| {
            b ^ (b ^ a.unbounded_shl(c.into())) & bits::low_ones(d.into()).unbounded_shl(c.into())
        }),
        _ => return None,
    })
}

pub(super) fn integer_64(opcode: Opcode, ty: Type) -> Option<Body> {
    use Opcode::*;
    Some(match (opcode, ty.is_signed()) {
        (Add, _) => lifted!(|a: Halves, b: Halves| add(a, b)),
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
        (Min, false) => lifted!(|a: u64, b: u64| a.min(b)),
        (Min, true) => lifted!(|a: i64, b: i64| a.min(b)),
        (Max, false) => lifted!(|a: u64, b: u64| a.max(b)),
        (Max, true) => lifted!(|a: i64, b: i64| a.max(b)),
        (Popc, _) => lifted!(|a: u64| a.count_ones()),
        (Not, _) => lifted!(|a: u64| !a),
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

pub(super) fn integer_cvt(to: Type, from: Type) -> Option<Body> {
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
