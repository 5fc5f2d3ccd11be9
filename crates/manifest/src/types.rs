//! The types of C that a parameter can have, and all that is done to an array of each.

use std::marker::PhantomData;

use exercise::{Mismatch, Stage, compare};
use gpu_common::{Device, Result, Slice};
use half::{bf16, f16};

use crate::array::Array;
use crate::element::Element;
use crate::fill::Fill;
use crate::number::Number;

/// Each type, with the ways in which C spells it.
pub(crate) static TYPES: [(&dyn Type, &[&str]); 12] = [
    (&of::<i8>(), &["char", "signed char", "int8_t"]),
    (&of::<u8>(), &["unsigned char", "uint8_t"]),
    (&of::<i16>(), &["short", "int16_t"]),
    (&of::<u16>(), &["unsigned short", "uint16_t"]),
    (&of::<i32>(), &["int", "int32_t"]),
    (&of::<u32>(), &["unsigned", "unsigned int", "uint32_t"]),
    (&of::<i64>(), &["long long", "long", "int64_t"]),
    (
        &of::<u64>(),
        &["unsigned long long", "unsigned long", "uint64_t", "size_t"],
    ),
    (&of::<f16>(), &["__half", "half"]),
    (&of::<bf16>(), &["__nv_bfloat16", "nv_bfloat16"]),
    (&of::<f32>(), &["float"]),
    (&of::<f64>(), &["double"]),
];

const fn of<T: Element>() -> PhantomData<T> {
    PhantomData
}

/// How far an output may be from the answer. To be within either bound is enough.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leeway {
    pub(crate) absolute: f64,
    /// As a share of the answer.
    pub(crate) relative: f64,
    pub(crate) any_order: bool,
}

pub(crate) trait Type: Sync {
    fn size(&self) -> usize;
    /// The least value and the greatest, if it is an integer.
    fn bounds(&self) -> Option<(i128, i128)>;
    /// The value of this type that stands for `number`, if one does.
    fn convert(&self, number: Number) -> Option<Number>;
    fn bytes_of(&self, number: Number) -> Vec<u8>;
    fn make(&self, fill: &Fill, len: usize, seed: u32, stream: u32) -> Array;
    /// Puts an array on the device. With no `initial` contents, it is uninitialised.
    fn stage<'a>(
        &self,
        stage: &mut Stage<'a>,
        label: &str,
        initial: Option<&'a Array>,
        len: usize,
    ) -> Result<Slice<u8>>;
    fn read_output(&self, device: &Device, memory: Slice<u8>) -> Result<Array>;
    fn first_nan(&self, array: &Array) -> Option<usize>;
    fn compare(
        &self,
        label: &str,
        expected: &Array,
        actual: &Array,
        leeway: Leeway,
    ) -> Result<(), Mismatch>;
}

impl<T: Element> Type for PhantomData<T> {
    fn size(&self) -> usize {
        size_of::<T>()
    }

    fn bounds(&self) -> Option<(i128, i128)> {
        T::BOUNDS
    }

    fn convert(&self, number: Number) -> Option<Number> {
        let nearest = T::nearest(number).number();
        let fits = match T::BOUNDS {
            Some((least, most)) => (least..=most).contains(&number.whole()?),
            None => nearest.float().is_finite() == number.float().is_finite(),
        };
        fits.then_some(nearest)
    }

    fn bytes_of(&self, number: Number) -> Vec<u8> {
        bytemuck::bytes_of(&T::nearest(number)).to_vec()
    }

    fn make(&self, fill: &Fill, len: usize, seed: u32, stream: u32) -> Array {
        Array::new(fill.make::<T>(len, seed, stream))
    }

    fn stage<'a>(
        &self,
        stage: &mut Stage<'a>,
        label: &str,
        initial: Option<&'a Array>,
        len: usize,
    ) -> Result<Slice<u8>> {
        let initial = initial.map_or(&[][..], Array::elements::<T>);
        Ok(stage.padded_input(label, initial, len)?.cast())
    }

    fn read_output(&self, device: &Device, memory: Slice<u8>) -> Result<Array> {
        device.read_output(memory.cast::<T>()).map(Array::new)
    }

    fn first_nan(&self, array: &Array) -> Option<usize> {
        let mut elements = array.elements::<T>().iter();
        elements.position(|it| matches!(it.number(), Number::Float(it) if it.is_nan()))
    }

    fn compare(
        &self,
        label: &str,
        expected: &Array,
        actual: &Array,
        leeway: Leeway,
    ) -> Result<(), Mismatch> {
        let agree = |expected: T, actual: T| {
            expected == actual || leeway.allows(expected.number(), actual.number())
        };
        let compare = |expected: &[T], actual: &[T]| compare::by(label, expected, actual, agree);
        if !leeway.any_order {
            return compare(expected.elements(), actual.elements());
        }
        let [expected, actual] = [expected, actual].map(|array| {
            let mut sorted = array.elements::<T>().to_vec();
            sorted.sort_unstable_by(T::order);
            sorted
        });
        let note = format!("`{label}` may be in any order, so both sides were sorted first");
        compare(&expected, &actual).map_err(|mismatch| mismatch.note(Some(note)))
    }
}

impl Leeway {
    /// Nothing is near to NaN, or to infinity.
    fn allows(self, expected: Number, actual: Number) -> bool {
        let distance = expected.distance(actual);
        let allowed = self.absolute.max(self.relative * expected.float().abs());
        distance.is_finite() && distance <= allowed
    }
}
