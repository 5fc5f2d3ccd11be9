//! Typed memory: buffers that own it, and slices that point into them.

use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::rc::Rc;

use bytemuck::Pod;
use cuda_runtime::HostBlock;

use crate::backend::{Backend, Placement};
use crate::{Error, HostMemory, Result, Slice};

/// An array in device memory, freed when dropped. `*buffer` is its [`Slice`].
pub struct Buffer<T> {
    backend: Rc<dyn Backend>,
    slice: Slice<T>,
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn new(backend: &Rc<dyn Backend>, label: &str, len: usize) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>()) as u64;
        let address = backend.allocate(label, bytes, size_of::<T>() as u32, Placement::Anywhere)?;
        Ok(Self {
            backend: Rc::clone(backend),
            slice: Slice::from_raw(address, len),
        })
    }
}

impl Buffer<u8> {
    /// Findings take an element to be `element_size` bytes or, if that is 0, as large as the access.
    pub(crate) fn of_bytes(
        backend: &Rc<dyn Backend>,
        label: &str,
        bytes: u64,
        element_size: u32,
        placement: Placement,
    ) -> Result<Self> {
        Ok(Self {
            backend: Rc::clone(backend),
            slice: Slice::from_raw(
                backend.allocate(label, bytes, element_size, placement)?,
                bytes as usize,
            ),
        })
    }
}

impl<T> Buffer<T> {
    /// The same memory, as bytes.
    pub fn into_bytes(mut self) -> Buffer<u8> {
        let slice = std::mem::replace(&mut self.slice, Slice::from_raw(0, 0));
        Buffer {
            backend: Rc::clone(&self.backend),
            slice: slice.cast(),
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        &self.slice
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if self.slice.address() != 0 {
            self.backend.free(self.slice.address());
        }
    }
}

/// An array in host memory, for copies that run on a stream.
pub struct HostBuffer<T> {
    backend: Rc<dyn Backend>,
    whole: HostSlice<T>,
}

impl<T: Pod> HostBuffer<T> {
    pub(crate) fn new(backend: &Rc<dyn Backend>, len: usize, memory: HostMemory) -> Result<Self> {
        let block = backend.allocate_host(len.saturating_mul(size_of::<T>()), memory)?;
        let whole = HostSlice {
            block: Rc::new(block),
            range: 0..len,
            element: PhantomData,
        };
        Ok(Self {
            backend: Rc::clone(backend),
            whole,
        })
    }

    /// Replaces its contents, once the device has finished with them.
    pub fn write(&self, data: &[T]) -> Result<()> {
        same_length(self.len(), data.len())?;
        self.backend.synchronize()?;
        self.block
            .bytes()
            .copy_from_slice(bytemuck::cast_slice(data));
        Ok(())
    }

    /// Its contents, once the device has finished with them.
    pub fn read(&self) -> Result<Vec<T>> {
        self.backend.synchronize()?;
        Ok(bytemuck::pod_collect_to_vec(&self.block.bytes()))
    }
}

impl<T> Deref for HostBuffer<T> {
    type Target = HostSlice<T>;

    fn deref(&self) -> &HostSlice<T> {
        &self.whole
    }
}

/// Part of a [`HostBuffer`].
#[derive(Clone)]
pub struct HostSlice<T> {
    pub(crate) block: Rc<HostBlock>,
    range: Range<usize>,
    element: PhantomData<T>,
}

impl<T> HostSlice<T> {
    /// How many elements it has.
    pub(crate) fn len(&self) -> usize {
        self.range.len()
    }

    /// The elements in `range`, as far as it has them.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let end = range.end.min(self.len());
        let range = range.start.min(end)..end;
        let range = self.range.start + range.start..self.range.start + range.end;
        Self {
            block: Rc::clone(&self.block),
            range,
            element: PhantomData,
        }
    }

    pub(crate) fn byte_range(&self) -> Range<usize> {
        self.range.start * size_of::<T>()..self.range.end * size_of::<T>()
    }
}

pub(crate) fn same_length(to: usize, from: usize) -> Result<()> {
    if to == from {
        return Ok(());
    }
    Err(Error::Launch(format!(
        "cannot copy {from} elements into {to}; give both one length"
    )))
}
