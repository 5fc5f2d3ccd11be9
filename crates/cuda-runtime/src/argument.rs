//! The values that can be passed to a kernel.

use bytemuck::Pod;

use crate::Slice;

/// A value that can be passed to a kernel: a number, a [`Slice`], or a struct in [`ByValue`].
pub trait Argument {
    /// Its bytes, as the kernel will see them.
    fn bytes(&self) -> &[u8];
    /// What it is, for checking against the kernel's parameter.
    fn kind(&self) -> ArgumentKind;
}

/// The kinds of value that PTX tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// An integer, or an address.
    Integer,
    /// A `float` or a `double`.
    Float,
    /// A struct.
    Struct,
}

impl ArgumentKind {
    /// Names a value of this kind and size as C would.
    pub(crate) fn describe(self, size: usize) -> String {
        match (self, size) {
            (Self::Integer, 8) => "a pointer or 64-bit integer".to_owned(),
            (Self::Integer, 4) => "an int".to_owned(),
            (Self::Integer, _) => format!("an integer of {} bits", size * 8),
            (Self::Float, 4) => "a float".to_owned(),
            (Self::Float, _) => "a double".to_owned(),
            (Self::Struct, _) => format!("a struct of {size} bytes"),
        }
    }
}

/// A `#[repr(C)]` struct, passed by value.
pub struct ByValue<T>(pub T);

impl<T: Pod> Argument for ByValue<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(&self.0)
    }

    fn kind(&self) -> ArgumentKind {
        ArgumentKind::Struct
    }
}

impl<T> Argument for Slice<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(&self.address)
    }

    fn kind(&self) -> ArgumentKind {
        ArgumentKind::Integer
    }
}

macro_rules! numbers {
    ($kind:ident: $($number:ty),*) => {$(
        impl Argument for $number {
            fn bytes(&self) -> &[u8] {
                bytemuck::bytes_of(self)
            }

            fn kind(&self) -> ArgumentKind {
                ArgumentKind::$kind
            }
        }
    )*};
}

numbers!(Integer: i8, i16, i32, i64, u8, u16, u32, u64);
numbers!(Float: f32, f64);
