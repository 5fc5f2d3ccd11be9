//! A pointer into device memory that knows its length.

use std::marker::PhantomData;
use std::ops::Range;

/// A device pointer with a length. Like a pointer in CUDA, it does not keep its buffer alive.
#[derive(Debug)]
pub struct Slice<T> {
    pub(crate) address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl<T> Slice<T> {
    /// The `len` elements at `address`.
    pub fn from_raw(address: u64, len: usize) -> Self {
        Self {
            address,
            len,
            element: PhantomData,
        }
    }

    /// The address of its first element, to put in a struct.
    pub fn address(self) -> u64 {
        self.address
    }

    /// How many elements it has.
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The elements in `range`, as far as it has them.
    pub fn slice(self, range: Range<usize>) -> Self {
        let end = range.end.min(self.len);
        let range = range.start.min(end)..end;
        Self::from_raw(
            self.address + (range.start * size_of::<T>()) as u64,
            range.len(),
        )
    }

    /// The same memory, as elements of another type.
    pub fn cast<U>(self) -> Slice<U> {
        Slice::from_raw(self.address, self.bytes() as usize / size_of::<U>())
    }

    /// Its size in bytes.
    pub fn bytes(self) -> u64 {
        (self.len * size_of::<T>()) as u64
    }
}

impl<T> Clone for Slice<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slice<T> {}
