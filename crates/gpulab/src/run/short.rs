//! `__half` and `__nv_bfloat16` as arguments. They are read and printed as floats are.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use exercise::random::Rng;
use gpu_common::{Argument, ArgumentKind};

use super::number::Number;

macro_rules! shorts {
    ($($name:ident($ty:ident))*) => {$(
        #[repr(transparent)]
        #[derive(Clone, Copy, Pod, Zeroable)]
        pub(super) struct $name(half::$ty);

        impl Number for $name {
            const NAME: &str = stringify!($ty);

            fn from_index(index: usize) -> Self {
                Self(half::$ty::from_f32(index as f32))
            }
            /// Any bits past a `bf16`'s eight could round up to 1.
            fn random(rng: &mut Rng) -> Self {
                Self(half::$ty::from_f32(f32::from(rng.u8(..)) / 256.0))
            }
            fn from_word(word: &str) -> Option<Self> {
                let wide = f32::from_word(word)?;
                let short = half::$ty::from_f32(wide);
                (short.is_finite() == wide.is_finite()).then_some(Self(short))
            }
        }

        /// CUDA declares it as a struct.
        impl Argument for $name {
            fn bytes(&self) -> &[u8] {
                bytemuck::bytes_of(self)
            }
            fn kind(&self) -> ArgumentKind {
                ArgumentKind::Struct
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.to_f32().fmt(formatter)
            }
        }
    )*};
}
shorts!(Half(f16) Brain(bf16));
