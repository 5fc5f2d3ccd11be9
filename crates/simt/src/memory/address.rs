//! The address space. Every buffer and array sits in the middle of a wide region of its own, so an
//! address tells which one was meant, however far outside it the address has strayed.

use std::ops::Range;

const REGION_BITS: u32 = 40;

/// Half-way through a region, and half-way through the low 32 bits. The high halves of all the
/// addresses in a buffer are then the same.
const MIDDLE: u64 = 0x80_8000_0000;

/// Shared memory, whose own 32-bit addresses are the low halves of generic ones.
pub(crate) const SHARED: u32 = 1;
/// The kernel's arguments.
pub(crate) const ARGUMENTS: u32 = 2;
/// Functions, which have addresses and no bytes.
const FUNCTIONS: u32 = 3;
/// Buffers that a native host process has mapped too, and so lie where Linux leaves it room. They
/// are too many for a region each, and keep [`MAPPED_GAP`] apart.
pub const HOST_MAPPED: Range<u64> = 0x10 << REGION_BITS..0x50 << REGION_BITS;
pub(crate) const MAPPED_GAP: u64 = 64 << 20;
/// Where Linux puts a native process's own code, heap and stack.
pub(crate) const NATIVE_HOST: Range<u64> = HOST_MAPPED.end..1 << 48;
/// Local frames and the variables in them, a region each. They lie above the 48 bits of a real
/// card's addresses, which a host function holds alongside these.
pub(crate) const FIRST_LOCAL: u32 = 0x100;
/// Device buffers and variables, a region each.
pub(crate) const FIRST_BUFFER: u32 = 0x1000;
/// The variables of a host function, a region each.
pub(crate) const FIRST_HOST: u32 = 0x40_0000;

/// The high half of every generic address in shared memory.
pub(crate) const SHARED_WINDOW: u32 = (base(SHARED) >> 32) as u32;

const SHARED_ARRAY_BITS: u32 = 24;
/// The room that each shared array has, from the middle of its stretch of addresses.
pub(crate) const MAX_SHARED_ARRAY_BYTES: u32 = 1 << (SHARED_ARRAY_BITS - 1);
/// How many shared arrays fit in 32 bits of addresses, leaving out the one around null.
pub(crate) const MAX_SHARED_ARRAYS: usize = 255;

/// How far apart the copies of one local variable are, from one depth of recursion to the next.
pub(crate) const DEPTH_STRIDE: u64 = 1 << 28;

const FUNCTION_STRIDE: u64 = 16;

pub(crate) const fn region(address: u64) -> u32 {
    (address >> REGION_BITS) as u32
}

/// The address of the first byte in a region.
pub(crate) const fn base(region: u32) -> u64 {
    ((region as u64) << REGION_BITS) + MIDDLE
}

/// The address, in shared space, of a kernel's `index`th shared array.
pub(crate) const fn of_shared_array(index: usize) -> u32 {
    ((index as u32 + 1) << SHARED_ARRAY_BITS) + MAX_SHARED_ARRAY_BYTES
}

/// The generic form of an address in shared space.
pub(crate) const fn generic_shared(address: u32) -> u64 {
    (SHARED_WINDOW as u64) << 32 | address as u64
}

/// Which shared array an address belongs to.
pub(crate) const fn shared_array(address: u64) -> Option<usize> {
    ((address as u32 >> SHARED_ARRAY_BITS) as usize).checked_sub(1)
}

/// The depth of recursion that a local address belongs to.
pub(crate) const fn depth(address: u64) -> u64 {
    (address + DEPTH_STRIDE / 2).saturating_sub(base(region(address))) / DEPTH_STRIDE
}

pub(crate) const fn of_function(function: ptx::FunctionId) -> u64 {
    base(FUNCTIONS) + function.0 as u64 * FUNCTION_STRIDE
}

/// The inverse of [`of_function`]. The id may be past the module's last function.
pub(crate) fn function(address: u64) -> Option<ptx::FunctionId> {
    let offset = address.checked_sub(base(FUNCTIONS))?;
    let index = u32::try_from(offset / FUNCTION_STRIDE).ok()?;
    offset
        .is_multiple_of(FUNCTION_STRIDE)
        .then_some(ptx::FunctionId(index))
}
