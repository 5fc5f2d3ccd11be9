//! Work for the device that has passed every check, and only remains to be issued.

use crate::{Argument, ArgumentKind, HostRange, Shape, Slice};

/// A queue of work. The default stream waits for all others, and they wait for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stream(pub usize);

/// A point in a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event(pub usize);

/// One piece of work.
pub enum Command<'a> {
    /// Runs the kernel with this symbol.
    Launch(&'a str, Shape, Vec<Bytes>, Stream),
    /// Sets every byte.
    Fill(Slice<u8>, u8, Stream),
    /// Copies within the device: to, from.
    Copy(Slice<u8>, Slice<u8>, Stream),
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

impl Command<'_> {
    pub(crate) fn uses_host_memory(&self) -> bool {
        matches!(
            self,
            Self::Upload(..) | Self::Download(..) | Self::HostCopy(..)
        )
    }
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
