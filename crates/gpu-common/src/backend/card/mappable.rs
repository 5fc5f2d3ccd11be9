//! Device memory at addresses of our own choosing, which a native process can map a copy at.
//!
//! The driver's usual addresses are near the top, where Linux also puts that process's libraries.

use std::collections::HashMap;

use cudarc::driver::{DriverError, sys};

/// A multiple of the size in which any card maps its memory.
const GRANULE: u64 = 2 << 20;
/// Arrays lie this far apart, so that an index which is well out of bounds still faults.
const GAP: u64 = 64 << 20;

#[derive(Default)]
pub(super) struct Mappable {
    /// The size of each allocation, by its address.
    sizes: HashMap<u64, usize>,
    /// How much of the range has been used. No address is used twice.
    used: u64,
}

impl Mappable {
    /// Gives uninitialised memory on the first card.
    pub(super) fn allocate(&mut self, bytes: u64) -> Result<u64, DriverError> {
        let size = bytes.next_multiple_of(GRANULE) as usize;
        let location = sys::CUmemLocation {
            type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
            id: 0,
        };
        let access = sys::CUmemAccessDesc {
            location,
            flags: sys::CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
        };
        let kind = sys::CUmemAllocationProp {
            type_: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            requestedHandleTypes: sys::CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
            location,
            win32HandleMetaData: std::ptr::null_mut(),
            allocFlags: sys::CUmemAllocationProp_st__bindgen_ty_1 {
                compressionType: 0,
                gpuDirectRDMACapable: 0,
                usage: 0,
                reserved: [0; 4],
            },
        };
        let wanted = simt::HOST_MAPPED.start + self.used + GAP;
        self.used += (size as u64).next_multiple_of(GAP) + GAP;
        let (mut address, mut memory) = (0, 0);
        // SAFETY: the calls read and write these variables alone, and the memory is mapped into a
        // range that has just been reserved. It lasts until it is unmapped.
        let mapped = unsafe {
            sys::cuMemAddressReserve(&mut address, size, 0, wanted, 0).result()?;
            self.sizes.insert(address, size);
            let made = sys::cuMemCreate(&mut memory, size, &kind, 0).result();
            made.and_then(|()| {
                let mapped = sys::cuMemMap(address, size, 0, memory, 0).result();
                _ = sys::cuMemRelease(memory);
                mapped.and(sys::cuMemSetAccess(address, size, &access, 1).result())
            })
        };
        mapped
            .map(|()| address)
            .inspect_err(|_| _ = self.free(address))
    }

    /// Tells whether the memory at `address` was one of these.
    pub(super) fn free(&mut self, address: u64) -> bool {
        let Some(size) = self.sizes.remove(&address) else {
            return false;
        };
        // SAFETY: no work is using the range any more, and it is given back once.
        unsafe {
            _ = sys::cuCtxSynchronize();
            _ = sys::cuMemUnmap(address, size);
            _ = sys::cuMemAddressFree(address, size);
        }
        true
    }
}
