//! Host memory that kernels can reach: pinned, registered and managed.
//!
//! Where the device does not hold pinned memory, a kernel is given a device array in its place,
//! which is copied up before the launch and down after it.

use super::spans::{Span, Storage};
use crate::mistake::{Checked, Mistake};
use crate::runtime::{Reply, Runtime, StandIn};
use crate::{Code, Command, Region, Side, Slice, Stream};

impl<'a> Runtime<'a> {
    pub(crate) fn register(&mut self, address: u64, len: u64) -> Checked {
        let span = self.span(Region::row(address, len), "cudaHostRegister")?;
        let overlaps = self
            .registered
            .range(address..address + len)
            .next()
            .is_some();
        if span.side != Side::Pageable || overlaps {
            let message = format!(
                "cudaHostRegister is given {}, which kernels can reach already",
                self.describe(address)
            );
            return Err(Mistake::new(message)
                .giving(Code::HostMemoryAlreadyRegistered)
                .handleable()
                .into());
        }
        self.registered.insert(address, len);
        Ok(())
    }

    pub(crate) fn unregister(&mut self, address: u64) -> Checked<Reply<'a>> {
        if self.registered.remove(&address).is_none() {
            let mistake =
                Mistake::new("cudaHostUnregister is given a pointer that cudaHostRegister was not");
            return Err(mistake.giving(Code::HostMemoryNotRegistered).into());
        }
        self.drop_stand_in(address);
        Ok(self.wait_for_device())
    }

    pub(crate) fn device_pointer(&mut self, to: u64, address: u64) -> Checked {
        if !self
            .span(Region::row(address, 0), "cudaHostGetDevicePointer")?
            .side
            .is_shared()
        {
            let message = format!(
                "cudaHostGetDevicePointer is given {}, which is not pinned",
                self.describe(address)
            );
            let advice = "allocate it with cudaHostAlloc, or pass it to cudaHostRegister";
            return Err(Mistake::new(message).advise(advice).handleable().into());
        }
        let Some(index) = self.stand_in_for(address)? else {
            return self.give(to, address);
        };
        let stand_in = &mut self.stand_ins[index];
        stand_in.is_exposed = true;
        let on_device = stand_in.device.address + (address - stand_in.host);
        self.give(to, on_device)
    }

    /// Gives a `cudaMemoryType`.
    pub(crate) fn pointer_type(&mut self, to: u64, address: u64) -> Checked {
        let side = self
            .span(Region::row(address, 0), "a query")
            .map(|span| span.side);
        let memory_type: i32 = match side {
            Ok(Side::Pageable) | Err(_) => 0,
            Ok(Side::Pinned) => 1,
            Ok(Side::Device) => 2,
            Ok(Side::Managed) => 3,
        };
        self.give(to, memory_type)
    }

    pub(crate) fn advise(&mut self, address: u64, len: u64, stream: u64) -> Checked {
        self.stream(stream)?;
        if self.span(Region::row(address, len), "a prefetch")?.side == Side::Managed {
            return Ok(());
        }
        let message = format!(
            "a prefetch or advice is given {}, which is not managed memory",
            self.describe(address)
        );
        Err(Mistake::new(message)
            .advise("allocate it with cudaMallocManaged")
            .handleable()
            .into())
    }

    /// The index of the stand-in for the memory at `address`, made if need be. Nothing if that is
    /// not pinned, or kernels can reach it as it is.
    pub(crate) fn stand_in_for(&mut self, address: u64) -> Checked<Option<usize>> {
        let array = self
            .arrays
            .find(address)
            .filter(|it| it.side == Side::Pinned && it.block.is_some());
        let array = array.map(|it| Region::row(it.start, it.len));
        let Some(whole) = array.or_else(|| self.registered_at(address)) else {
            return Ok(None);
        };
        if let Some(index) = self
            .stand_ins
            .iter()
            .position(|it| it.host == whole.address)
        {
            return Ok(Some(index));
        }
        let label = self
            .arrays
            .find(address)
            .map_or("registered memory", |it| &it.label);
        let device = self
            .caller
            .allocate(label, whole.width, Side::Device)?
            .address;
        let device = Slice::from_raw(device, whole.width as usize);
        self.stand_ins.push(StandIn {
            host: whole.address,
            device,
            is_exposed: false,
        });
        Ok(Some(self.stand_ins.len() - 1))
    }

    pub(crate) fn drop_stand_in(&mut self, host: u64) {
        for stand_in in self.stand_ins.extract_if(.., |it| it.host == host) {
            self.caller
                .release("a stand-in", stand_in.device, Side::Device);
        }
    }

    /// Brings a stand-in up to date, or else the memory that it stands for.
    pub(crate) fn refresh(
        &mut self,
        stand_in: StandIn,
        is_upload: bool,
        stream: Stream,
    ) -> Checked {
        let StandIn { host, device, .. } = stand_in;
        let host = self.span(Region::row(host, device.bytes()), "a kernel")?;
        match host.storage {
            Storage::Block(range) if is_upload => self.push(Command::Upload(device, range, stream)),
            Storage::Block(range) => self.push(Command::Download(range, device, stream)),
            _ if self.is_program() => {
                let region = Region::row(device.address, device.bytes());
                let device = Span {
                    region,
                    side: Side::Device,
                    storage: Storage::Device,
                };
                let (to, from) = if is_upload {
                    (device, host)
                } else {
                    (host, device)
                };
                self.move_bytes(to, from, stream, false)?;
            }
            _ => {
                let mistake = Mistake::new(
                    "a kernel cannot reach a host function's variables, even registered ones",
                );
                return Err(mistake
                    .advise("allocate the array with cudaMallocHost")
                    .into());
            }
        }
        Ok(())
    }
}
