//! The numbers that an array can hold.

use std::cmp::Ordering;
use std::fmt::Debug;

use bytemuck::Pod;
use exercise::random::Rng;
use half::{bf16, f16};

use crate::number::Number;

pub(crate) trait Element: Pod + Debug + PartialEq + Send + Sync {
    /// The least and the greatest, if it is an integer.
    const BOUNDS: Option<(i128, i128)>;

    /// The nearest to a number that it can hold.
    fn nearest(number: Number) -> Self;
    fn number(self) -> Number;
    /// Any from `low` to `high`, all as likely.
    fn draw(rng: &mut Rng, low: Self, high: Self) -> Self;
    /// An order in which even NaN has its place.
    fn order(&self, other: &Self) -> Ordering;
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Element for $ty {
            const BOUNDS: Option<(i128, i128)> = Some((Self::MIN as i128, Self::MAX as i128));

            fn nearest(number: Number) -> Self {
                match number {
                    Number::Int(value) => value as Self,
                    Number::Float(value) => value as Self,
                }
            }
            fn number(self) -> Number {
                Number::Int(self.into())
            }
            fn draw(rng: &mut Rng, low: Self, high: Self) -> Self {
                rng.$ty(low..=high)
            }
            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }
        }
    )*};
}
integers!(i8 u8 i16 u16 i32 u32 i64 u64);

macro_rules! floats {
    ($($ty:ident: $narrow:expr),*) => {$(
        impl Element for $ty {
            const BOUNDS: Option<(i128, i128)> = None;

            fn nearest(number: Number) -> Self {
                $narrow(number.float())
            }
            fn number(self) -> Number {
                Number::Float(self.into())
            }
            fn draw(rng: &mut Rng, low: Self, high: Self) -> Self {
                let (low, high, share) = (f64::from(low), f64::from(high), rng.f64());
                $narrow((low * (1.0 - share) + high * share).clamp(low, high))
            }
            fn order(&self, other: &Self) -> Ordering {
                self.total_cmp(other)
            }
        }
    )*};
}
floats!(f16: f16::from_f64, bf16: bf16::from_f64, f32: |it| it as f32, f64: f64::from);
