//! The machine's memory, as it is reached from outside a kernel.

use super::Machine;
use crate::history::Change;
use crate::memory::Name;
use crate::memory::states::State;
use crate::{HOST_MAPPED, Mapping, MemoryError};

impl Machine {
    /// Makes an uninitialised buffer and returns its address. Findings call its elements `label[i]`.
    /// An `element_size` of 0 takes an element to be as large as the access to it.
    pub fn allocate(
        &mut self,
        label: &str,
        bytes: u64,
        element_size: u32,
    ) -> Result<u64, MemoryError> {
        self.memory
            .allocate(Name::array(label, element_size), bytes)
    }

    /// Makes a buffer at an address that a native process can map too. `map` is told the address,
    /// and gives the memory, which counts as initialised.
    pub fn allocate_mapped(
        &mut self,
        label: &str,
        bytes: u64,
        map: impl FnOnce(u64) -> Option<Mapping>,
    ) -> Result<u64, MemoryError> {
        self.memory
            .allocate_mapped(Name::array(label, 0), bytes, map)
    }

    /// The bytes that may still be allocated.
    pub fn free_bytes(&self) -> u64 {
        self.memory.left()
    }

    /// The label, the address and the size of the buffer that `address` points into or near.
    pub fn buffer_at(&self, address: u64) -> Option<(&str, u64, u64)> {
        let buffer = self.memory.buffer(address)?;
        Some((&buffer.name.text, buffer.address, buffer.size.into()))
    }

    /// Such as `sums[-1]`: the element at `address`, in or near a buffer whose elements have a size.
    pub fn element_at(&self, address: u64) -> Option<String> {
        let buffer = self.memory.buffer(address)?;
        let offset = address.wrapping_sub(buffer.address) as i64;
        (buffer.name.element_size(0) > 0).then(|| buffer.name.element(offset, u32::MAX))
    }

    /// Frees the buffer that starts at `address`. No later buffer gets the same address.
    pub fn free(&mut self, address: u64) -> Result<(), MemoryError> {
        self.history.iter_mut().for_each(|it| it.note_free(address));
        self.memory.free(address)
    }

    /// Copies `bytes` to the machine.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        self.memory.write(address, bytes)?;
        self.note_change(address, bytes.len() as u64, Change::Uploaded);
        Ok(())
    }

    /// Fills `bytes` from the machine.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        self.memory.read(address, bytes)
    }

    /// Sets each byte of a range to `value`.
    pub fn fill(&mut self, address: u64, bytes: u64, value: u8) -> Result<(), MemoryError> {
        let (buffer, offset) = self.memory.range_mut(address, bytes)?;
        buffer.fill(offset, bytes as usize, value, State::DEFINED);
        self.note_change(address, bytes, Change::Filled);
        Ok(())
    }

    /// Sets each byte of a range to `value`, and counts the range as never written.
    pub fn poison(&mut self, address: u64, bytes: u64, value: u8) -> Result<(), MemoryError> {
        let (buffer, offset) = self.memory.range_mut(address, bytes)?;
        buffer.fill(offset, bytes as usize, value, State::NEVER_WRITTEN);
        self.note_change(address, bytes, Change::Poisoned);
        Ok(())
    }

    /// Copies within the machine. What was uninitialised is so in the copy too.
    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), MemoryError> {
        self.memory.copy(to, from, bytes)?;
        self.note_change(to, bytes, Change::Copied(from));
        Ok(())
    }

    /// Treats a range as a result. Uninitialised values that kernels stored there become findings.
    /// Bytes that were never written do not: comparing the result will show those.
    pub fn judge_output(&mut self, address: u64, bytes: u64) -> Result<(), MemoryError> {
        let (buffer, offset) = self.memory.range_mut(address, bytes)?;
        self.report.judge_output(buffer, offset, bytes as usize);
        if HOST_MAPPED.contains(&address) {
            // The host may now write over it unseen.
            buffer.mark(offset, bytes as usize, State::DEFINED);
        }
        Ok(())
    }

    fn note_change(&mut self, address: u64, bytes: u64, change: Change) {
        if let Some(history) = &mut self.history {
            history.note_change(&self.memory, address..address + bytes, change);
        }
    }
}
