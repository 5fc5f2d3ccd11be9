//! The arrays that a native host function shares with the runtime: pageable, pinned and managed.
//!
//! A managed array is in device memory, and the process has a mirror of it at the same address. The
//! mirror is closed. It is filled when the process touches it, and written back at the next call.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use cuda_runtime::{Allocation, Device, HostBytes, Pending, Side, Slice};
use diagnostic::{Error, Result, text};

use crate::linux::shared::Shared;
use crate::linux::wire::{Access, Orders};

/// Arrays lie this far apart, so that an index which is well out of bounds still faults.
const GAP: u64 = 16 << 20;
/// The lower half of the range is for the device's managed arrays.
const FIRST_ADDRESS: u64 = simt::HOST_MAPPED.start.midpoint(simt::HOST_MAPPED.end);

pub(super) struct Memory {
    /// What the process must do to its mappings before it goes on.
    pub(super) orders: Orders,
    shared: Shared,
    next_address: u64,
    pinned: Vec<Range<u64>>,
    /// The starts of the arrays that it has freed, which stay mapped until the device is idle.
    freed: Vec<u64>,
    mirrors: Vec<Mirror>,
}

struct Mirror {
    pages: Range<u64>,
    bytes: HostBytes,
    is_open: bool,
}

impl Memory {
    /// `file` is the one that the process maps its arrays from.
    pub(super) fn new(file: File) -> io::Result<Self> {
        Ok(Self {
            orders: Orders::default(),
            shared: Shared::new(file)?,
            next_address: FIRST_ADDRESS,
            pinned: Vec::new(),
            freed: Vec::new(),
            mirrors: Vec::new(),
        })
    }

    /// Makes a pageable or a pinned array.
    pub(super) fn allocate(
        &mut self,
        device: &dyn Device,
        len: u64,
        side: Side,
    ) -> Result<Allocation> {
        let address = self.next_address;
        self.next_address = (address + len).next_multiple_of(GAP) + GAP;
        let bytes = self.map(address, len)?;
        let block = if side == Side::Pinned {
            self.pinned.push(address..address + len);
            device.pin(bytes)
        } else {
            bytes.into()
        };
        Ok(Allocation {
            address,
            block: Some(Rc::new(block)),
            is_reused: false,
        })
    }

    /// Lets the process use an array of the device's.
    pub(super) fn mirror(&mut self, array: Slice<u8>) -> Result<()> {
        let (address, len) = (array.address(), array.bytes());
        let (bytes, pages) = (self.map(address, len)?, self.shared.pages(address, len));
        self.orders.protect(pages.clone(), Access::None);
        self.mirrors.push(Mirror {
            pages,
            bytes,
            is_open: false,
        });
        Ok(())
    }

    fn map(&mut self, address: u64, len: u64) -> Result<HostBytes> {
        let bytes = self.shared.add_block(address, len, &mut self.orders);
        bytes.map_err(|error| {
            let size = text::size(len);
            Error::Setup(format!("the host cannot spare {size} of memory: {error}"))
        })
    }

    /// Opens the array on which the process has faulted, and tells whether there is one.
    pub(super) fn open(&mut self, device: &dyn Device, address: u64) -> Result<bool> {
        let mut mirrors = self.mirrors.iter_mut();
        let Some(mirror) = mirrors.find(|it| it.pages.contains(&address)) else {
            return Ok(self.shared.excuse(address));
        };
        if !std::mem::replace(&mut mirror.is_open, true) {
            device.read(mirror.pages.start, &mut mirror.bytes)?;
            self.orders.protect(mirror.pages.clone(), Access::All);
        }
        Ok(true)
    }

    /// Gives the device what the process has written to managed arrays.
    pub(super) fn write_back(&mut self, device: &dyn Device) -> Result<()> {
        for mirror in self.mirrors.iter_mut().filter(|it| it.is_open) {
            mirror.is_open = false;
            self.orders.protect(mirror.pages.clone(), Access::None);
            device.write(mirror.pages.start, &mirror.bytes)?;
        }
        Ok(())
    }

    /// Closes the pinned arrays that it has not been excused for, or else opens all and forgets that.
    pub(super) fn guard(&mut self, closes: bool) {
        let watched = self.pinned.iter().filter(|_| closes).map(|array| Pending {
            ranges: std::slice::from_ref(array),
            is_read_only: false,
        });
        self.shared.guard(watched, &mut self.orders);
    }

    pub(super) fn free(&mut self, address: u64) {
        self.freed.push(address);
    }

    /// Takes away the arrays that it has freed, now that no work uses them.
    pub(super) fn unmap_freed(&mut self) {
        self.guard(false);
        for address in self.freed.drain(..) {
            self.pinned.retain(|it| it.start != address);
            self.shared.remove(address, &mut self.orders);
        }
    }
}
