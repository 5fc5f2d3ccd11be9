//! Work for the device that has passed every check, and only remains to be issued.

use crate::{Argument, ArgumentKind, HostRange, Slice};

/// A queue of work. The default stream waits for all others, and they wait for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stream(pub usize);

/// A point in a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event(pub usize);

/// Rows of bytes that lie `pitch` apart. A plain array is one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The start of the first row.
    pub address: u64,
    /// From the start of one row to the start of the next.
    pub pitch: u64,
    /// The bytes in a row.
    pub width: u64,
    /// How many rows there are.
    pub rows: u64,
}

impl Region {
    pub(crate) fn row(address: u64, width: u64) -> Self {
        Self {
            address,
            pitch: width,
            width,
            rows: 1,
        }
    }

    /// The bytes in all its rows.
    pub fn bytes(self) -> u64 {
        self.width.saturating_mul(self.rows)
    }

    /// Each of its rows.
    pub fn slices(self) -> impl Iterator<Item = Slice<u8>> {
        (0..self.rows)
            .map(move |row| Slice::from_raw(self.address + row * self.pitch, self.width as usize))
    }

    /// The bytes from its first to its last.
    pub(crate) fn extent(self) -> u64 {
        self.pitch
            .saturating_mul(self.rows.saturating_sub(1))
            .saturating_add(self.width)
    }
}

/// One piece of work, other than a launch.
pub enum Command {
    /// Sets every byte.
    Fill(Region, u8, Stream),
    /// Copies within the device: to, from.
    Copy(Region, Region, Stream),
    /// Copies to the device.
    Upload(Slice<u8>, HostRange, Stream),
    /// Copies from the device.
    Download(HostRange, Slice<u8>, Stream),
    /// Copies within the host, once the device is idle: to, from.
    HostCopy(HostRange, HostRange),
    /// Makes the event stand for the stream's work so far.
    Record(Event, Stream),
    /// Makes the stream's later work wait for the event.
    Wait(Event, Stream),
}

/// A kernel's argument, which the compiler has already converted to the parameter's type.
pub struct Bytes(pub(crate) Vec<u8>);

impl Argument for Bytes {
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn kind(&self) -> ArgumentKind {
        ArgumentKind::Struct
    }
}
