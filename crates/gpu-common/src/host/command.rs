//! Work for the device that has passed every check, and only remains to be issued.

use std::ops::Range;
use std::rc::Rc;

use crate::backend::{HostBlock, Stream};
use crate::{Argument, ArgumentKind, Event, Module, Result, Shape, Slice};

pub(super) enum Command<'a> {
    Launch(&'a str, Shape, Vec<Bytes>, Stream),
    Fill(Slice<u8>, u8, Stream),
    /// To, from.
    Copy(Slice<u8>, Slice<u8>, Stream),
    Upload(Slice<u8>, HostRange, Stream),
    Download(HostRange, Slice<u8>, Stream),
    HostCopy(HostRange, HostRange),
    Record(Event, Stream),
    Wait(Event, Stream),
}

/// Some bytes of host memory.
#[derive(Clone)]
pub(super) struct HostRange {
    pub(super) block: Rc<HostBlock>,
    pub(super) range: Range<usize>,
}

/// A kernel's argument, which the compiler has already converted to the parameter's type.
pub(super) struct Bytes(pub(super) Vec<u8>);

impl Argument for Bytes {
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn kind(&self) -> ArgumentKind {
        ArgumentKind::Struct
    }
}

impl Command<'_> {
    pub(super) fn uses_host_memory(&self) -> bool {
        matches!(
            self,
            Self::Upload(..) | Self::Download(..) | Self::HostCopy(..)
        )
    }

    pub(super) fn issue(&self, module: &Module) -> Result<()> {
        let backend = &module.device.backend;
        match self {
            Self::Launch(symbol, shape, arguments, stream) => {
                let arguments: Vec<&dyn Argument> = arguments.iter().map(|it| it as _).collect();
                module.launch(symbol, shape, &arguments, *stream)
            }
            Self::Fill(memory, byte, stream) => backend.fill(*memory, *byte, *stream),
            Self::Copy(to, from, stream) => backend.copy(to.address, *from, *stream),
            Self::Upload(to, from, stream) => {
                backend.upload(to.address, &from.block, from.range.clone(), *stream)
            }
            Self::Download(to, from, stream) => {
                backend.download(from.address, &to.block, to.range.clone(), *stream)
            }
            Self::HostCopy(to, from) => backend.synchronize().map(|()| to.copy_from(from)),
            Self::Record(event, stream) => backend.record(*event, *stream),
            Self::Wait(event, stream) => backend.wait(*stream, *event),
        }
    }
}

impl HostRange {
    pub(super) fn whole(block: HostBlock) -> Self {
        let range = 0..block.bytes().len();
        Self {
            block: Rc::new(block),
            range,
        }
    }

    pub(super) fn with_bytes<T>(&self, act: impl FnOnce(&mut [u8]) -> T) -> T {
        act(&mut self.block.bytes()[self.range.clone()])
    }

    pub(super) fn copy_from(&self, from: &Self) {
        if Rc::ptr_eq(&self.block, &from.block) {
            self.block
                .bytes()
                .copy_within(from.range.clone(), self.range.start);
        } else {
            self.with_bytes(|to| from.with_bytes(|from| to.copy_from_slice(from)));
        }
    }
}
