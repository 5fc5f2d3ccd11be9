//! Finds what a pointer points into, and reads and writes the host's memory through it.

use bytemuck::Pod;
use diagnostic::{Kind, text};
use simt::MemoryError;

use crate::mistake::{Checked, Failure, Mistake};
use crate::order::{Entry, Mode, Use};
use crate::runtime::Runtime;
use crate::{HostRange, Region, Side, Slice};

/// Rows that have been checked to lie inside one array or variable.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) region: Region,
    pub(crate) side: Side,
    pub(crate) storage: Storage,
}

/// Who holds an array's bytes.
#[derive(Clone)]
pub(crate) enum Storage {
    Device,
    /// The runtime, from the span's first byte to its last.
    Block(HostRange),
    Caller,
}

impl Span {
    /// One of its rows, alone.
    pub(crate) fn row(&self, row: Slice<u8>) -> Self {
        let mut span = Self {
            region: Region::row(row.address, row.bytes()),
            ..self.clone()
        };
        if let Storage::Block(HostRange { range, .. }) = &mut span.storage {
            let start = range.start + (row.address - self.region.address) as usize;
            *range = start..start + row.len();
        }
        span
    }

    /// Nothing if no other work can reach it.
    pub(crate) fn used(&self, mode: Mode) -> Option<Use> {
        let ranges = self
            .region
            .slices()
            .map(|row| row.address..row.address + row.bytes());
        (self.side != Side::Pageable).then(|| Use {
            mode,
            ranges: ranges.collect(),
        })
    }
}

impl Runtime<'_> {
    /// Checks that `what` may use this region.
    pub(crate) fn span(&mut self, region: Region, what: &str) -> Checked<Span> {
        let (address, len) = (region.address, region.extent());
        let (mut side, storage) = match self.arrays.find(address) {
            Some(array) => {
                let first_outside = || self.device.element_at(address.max(array.start + array.len));
                let offset = array.offset(address, len, what, first_outside)?;
                let range = array.host_range(offset, len);
                (array.side, range.map_or(Storage::Device, Storage::Block))
            }
            None => {
                let explain = |error| match self.device.element_at(address) {
                    Some(element) => {
                        let message =
                            format!("{what} starts at `{element}`, which is outside that array");
                        Mistake::of_kind(Kind::OutOfBounds, message).into()
                    }
                    None => stray(error, what),
                };
                self.caller.check(address, len).map_err(explain)?;
                (Side::Pageable, Storage::Caller)
            }
        };
        if self.registered_at(address).is_some() {
            side = Side::Pinned;
        }
        Ok(Span {
            region,
            side,
            storage,
        })
    }

    /// The range of pinned memory that `cudaHostRegister` has made around `address`.
    pub(crate) fn registered_at(&self, address: u64) -> Option<Region> {
        let (&start, &len) = self.registered.range(..=address).next_back()?;
        (address - start < len).then(|| Region::row(start, len))
    }

    /// Checks that the host itself may use this memory, and notes that it does.
    pub(crate) fn host_span(
        &mut self,
        address: u64,
        len: u64,
        mode: Mode,
        what: &str,
    ) -> Checked<Span> {
        let span = self.span(Region::row(address, len), what)?;
        if span.side == Side::Device {
            let message = format!(
                "{what} on the host uses {}, which is in device memory",
                self.describe(address)
            );
            let advice = "only a kernel can follow a device pointer; use cudaMemcpy or cudaMemset";
            return Err(Mistake::new(message).advise(advice).into());
        }
        if let Some(used) = span.used(mode) {
            self.note(Entry::Touched(self.work("the host", vec![used])));
        }
        Ok(span)
    }

    /// Reads the host's memory.
    pub(crate) fn load(&mut self, from: u64, len: u64) -> Checked<Vec<u8>> {
        let span = self.host_span(from, len, Mode::Read, "a read")?;
        let mut bytes = vec![0; len as usize];
        self.read(&span, &mut bytes).map(|()| bytes)
    }

    /// Writes the host's memory.
    pub(crate) fn store(&mut self, to: u64, bytes: &[u8]) -> Checked {
        let span = self.host_span(to, bytes.len() as u64, Mode::Write, "a write")?;
        self.write(&span, bytes)
    }

    /// Fills in a call's result.
    pub(crate) fn give(&mut self, to: u64, value: impl Pod) -> Checked {
        self.store(to, bytemuck::bytes_of(&value))
    }

    /// Reads a span of one row at once, whatever is queued.
    pub(crate) fn read(&self, from: &Span, bytes: &mut [u8]) -> Checked {
        let address = from.region.address;
        match &from.storage {
            Storage::Block(range) => range.with_bytes(|from| bytes.copy_from_slice(from)),
            Storage::Caller => self
                .caller
                .read(address, bytes)
                .map_err(|it| stray(it, "a read"))?,
            Storage::Device => self.device.read(address, bytes)?,
        }
        Ok(())
    }

    /// Writes one likewise.
    pub(crate) fn write(&self, to: &Span, bytes: &[u8]) -> Checked {
        let address = to.region.address;
        match &to.storage {
            Storage::Block(range) => range.with_bytes(|to| to.copy_from_slice(bytes)),
            Storage::Caller => self
                .caller
                .write(address, bytes)
                .map_err(|it| stray(it, "a write"))?,
            Storage::Device => self.device.write(address, bytes)?,
        }
        Ok(())
    }

    /// Names what a pointer points into, for a message.
    pub(crate) fn describe(&mut self, address: u64) -> String {
        let array = self.arrays.find(address).map(|array| array.label.clone());
        let name = array.or_else(|| self.caller.name_at(address));
        name.map_or_else(|| "a pointer".to_owned(), |name| format!("`{name}`"))
    }
}

/// Explains why some bytes are not in the caller's own memory.
fn stray(error: MemoryError, what: &str) -> Failure {
    let mistake = match error {
        MemoryError::OutOfRange {
            label,
            offset,
            bytes,
            size,
        } => {
            let (bytes, size) = (text::count(bytes), text::count(size));
            Mistake::of_kind(
                Kind::OutOfBounds,
                format!("{what} of {bytes} bytes from byte {offset} does not fit in `{label}` on the host, which has {size} bytes"),
            )
            .advise("check the size; and if that is a pointer, pass it without the &")
        }
        _ => Mistake::new(format!(
            "{what} uses a pointer that is null, was never set, or is outside every array"
        )),
    };
    mistake.into()
}
