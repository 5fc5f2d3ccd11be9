//! A number of a manifest, before it is given a type of C's.

use std::fmt;

/// Wide enough for any element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub(crate) fn float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// Its value, if that is whole, as that of `4e7` is.
    pub(crate) fn whole(self) -> Option<i128> {
        match self {
            Self::Int(value) => Some(value),
            Self::Float(value) => (value.fract() == 0.0).then_some(value as i128),
        }
    }

    /// How far apart two numbers are. Integers that differ are never 0 apart, however large.
    pub(crate) fn distance(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.abs_diff(b) as f64,
            _ => (self.float() - other.float()).abs(),
        }
    }
}

impl From<usize> for Number {
    fn from(count: usize) -> Self {
        Self::Int(count as i128)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            // A `float` parameter's value is spelled as it was typed, and not with a double's digits.
            Self::Float(value) if f64::from(*value as f32) == *value => {
                write!(f, "{:?}", *value as f32)
            }
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}
