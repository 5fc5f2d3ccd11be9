//! A case's arrays on the device, and how each is put back before a run.

use std::borrow::Cow;

use bytemuck::Pod;
use gpu_common::{Buffer, Device, Result, Slice};

use crate::Mismatch;
use crate::excerpt::{self, Excerpt};

/// Owns a case's device memory. Every run starts from the same contents, whatever the last one did.
pub struct Stage<'a> {
    device: Device,
    arrays: Vec<Array<'a>>,
    is_fresh: bool,
}

struct Array<'a> {
    label: String,
    excerpt: Option<Excerpt>,
    buffer: Buffer<u8>,
    /// What the buffer starts with. The rest of it is poison.
    initial: Cow<'a, [u8]>,
    /// The same on the device, which is far quicker to restore from.
    spare: Option<Buffer<u8>>,
}

impl<'a> Stage<'a> {
    pub(crate) fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            arrays: Vec::new(),
            is_fresh: true,
        }
    }

    /// The device, for loading given kernels.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// An array that holds `data` at the start of every run.
    pub fn input<T: Pod>(
        &mut self,
        label: &str,
        data: impl Into<Cow<'a, [T]>>,
    ) -> Result<Slice<T>> {
        self.padded_input(label, data, 0)
    }

    /// An input followed by uninitialised padding, up to `len` elements in all.
    pub fn padded_input<T: Pod>(
        &mut self,
        label: &str,
        data: impl Into<Cow<'a, [T]>>,
        len: usize,
    ) -> Result<Slice<T>> {
        let data = data.into();
        let buffer = self.device.buffer::<T>(label, len.max(data.len()))?;
        let slice = *buffer;
        self.device.write(slice.slice(0..data.len()), &data)?;
        let initial = match data {
            Cow::Borrowed(data) => Cow::Borrowed(bytemuck::cast_slice(data)),
            Cow::Owned(data) => Cow::Owned(bytemuck::cast_slice(&data).to_vec()),
        };
        self.arrays.push(Array {
            label: label.to_owned(),
            excerpt: excerpt::of::<T>(),
            buffer: buffer.into_bytes(),
            initial,
            spare: None,
        });
        Ok(slice)
    }

    /// An array that is uninitialised at the start of every run.
    pub fn output<T: Pod>(&mut self, label: &str, len: usize) -> Result<Slice<T>> {
        self.padded_input::<T>(label, &[], len)
    }

    /// Adds the inputs near the wrong element, if it is one of an array.
    pub(crate) fn show_inputs(&self, mut mismatch: Mismatch) -> Mismatch {
        if let Some(index) = mismatch.index() {
            let excerpts = self
                .arrays
                .iter()
                .filter_map(|it| it.excerpt?(&it.label, &it.initial, index));
            mismatch.notes.extend(excerpts);
        }
        mismatch
    }

    pub(crate) fn reset(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_fresh) {
            return Ok(());
        }
        self.arrays
            .iter_mut()
            .try_for_each(|array| array.restore(&self.device))
    }
}

impl Array<'_> {
    fn restore(&mut self, device: &Device) -> Result<()> {
        let len = self.initial.len();
        device.poison(self.buffer.slice(len..self.buffer.len()))?;
        if self.spare.is_none() && len > 0 && device.can_spare(len)? {
            self.spare = Some(device.upload("the grader's copy of an input", &self.initial)?);
        }
        match &self.spare {
            Some(spare) => device.copy(self.buffer.slice(0..len), **spare),
            None => device.write(self.buffer.slice(0..len), &self.initial),
        }
    }
}
