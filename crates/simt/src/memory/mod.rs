//! Device memory: the buffers, found by address.

pub(crate) mod address;
mod buffer;
mod name;
mod pages;
mod snapshot;
pub(crate) mod states;
mod undo;
pub(crate) mod words;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use buffer::Buffer;
pub(crate) use name::Name;
pub(crate) use pages::zeroed;
pub(crate) use snapshot::{Camera, Kept, Snapshot};

use self::address::{HOST_MAPPED, MAPPED_GAP};
use self::states::State;
use self::undo::Spares;
use self::words::{Mapping, Words};
use crate::{MAX_BUFFER_BYTES, MemoryError};

/// Every buffer there has been. Addresses are never used twice, so a stale one is always caught.
pub(crate) struct Memory {
    first_region: u32,
    regions: Vec<Region>,
    /// Indices into `regions`.
    live: BTreeSet<usize>,
    /// The indices of the buffers in [`HOST_MAPPED`], by address.
    mapped: BTreeMap<u64, usize>,
    next_mapped: u64,
    used: u64,
    limit: u64,
    with_states: bool,
    pub(crate) spares: Spares,
}

enum Region {
    Live(Buffer),
    Freed(String),
}

impl Memory {
    /// `with_states` keeps track of which bytes are initialised.
    pub(crate) fn new(first_region: u32, limit: u64, with_states: bool) -> Self {
        Self {
            first_region,
            regions: Vec::new(),
            live: BTreeSet::new(),
            mapped: BTreeMap::new(),
            next_mapped: HOST_MAPPED.start + MAPPED_GAP,
            used: 0,
            limit,
            with_states,
            spares: Spares::default(),
        }
    }

    pub(crate) fn allocate(&mut self, name: Name, bytes: u64) -> Result<u64, MemoryError> {
        let mut buffer = self.new_buffer(name, bytes)?;
        buffer.address = address::base(self.first_region + self.regions.len() as u32);
        Ok(self.add(buffer))
    }

    /// Makes a buffer in [`HOST_MAPPED`]. `map` gives its memory, once it is told the address.
    pub(crate) fn allocate_mapped(
        &mut self,
        name: Name,
        bytes: u64,
        map: impl FnOnce(u64) -> Option<Mapping>,
    ) -> Result<u64, MemoryError> {
        let mut buffer = self.new_buffer(name, bytes)?;
        let address = self.next_mapped;
        let end = (address + bytes).next_multiple_of(MAPPED_GAP) + MAPPED_GAP;
        let Some(mapping) = (end <= HOST_MAPPED.end).then(|| map(address)).flatten() else {
            let (label, limit) = (buffer.name.text, self.limit);
            return Err(MemoryError::OutOfMemory {
                label,
                bytes,
                left: 0,
                limit,
            });
        };
        (buffer.address, buffer.words) = (address, Words::Mapped(mapping));
        // The host's writes go unseen, so every byte counts as written.
        buffer.mark(0, bytes as usize, State::DEFINED);
        self.mapped.insert(address, self.regions.len());
        self.next_mapped = end;
        Ok(self.add(buffer))
    }

    /// The bytes that may still be allocated.
    pub(crate) fn left(&self) -> u64 {
        self.limit - self.used
    }

    fn new_buffer(&self, name: Name, bytes: u64) -> Result<Buffer, MemoryError> {
        let left = self.left();
        if bytes > MAX_BUFFER_BYTES {
            let label = name.text;
            return Err(MemoryError::TooLarge { label, bytes });
        }
        if bytes > left {
            let (label, limit) = (name.text, self.limit);
            return Err(MemoryError::OutOfMemory {
                label,
                bytes,
                left,
                limit,
            });
        }
        Ok(Buffer::new(name, bytes as u32, self.with_states))
    }

    fn add(&mut self, buffer: Buffer) -> u64 {
        let address = buffer.address;
        self.used += u64::from(buffer.size);
        self.live.insert(self.regions.len());
        self.regions.push(Region::Live(buffer));
        address
    }

    pub(crate) fn free(&mut self, address: u64) -> Result<(), MemoryError> {
        let (buffer, 0) = self.range(address, 0)? else {
            return Err(MemoryError::NotABuffer(address));
        };
        let (size, freed) = (buffer.size, Region::Freed(buffer.name.text.clone()));
        let index = self.index(address);
        self.regions[index] = freed;
        self.live.remove(&index);
        self.used -= u64::from(size);
        self.spares = Spares::default();
        Ok(())
    }

    /// The live buffer in whose region `address` lies.
    pub(crate) fn buffer(&self, address: u64) -> Option<&Buffer> {
        self.live_at(self.index(address))
    }

    /// The live buffer that [`Self::region`] gives this number.
    pub(crate) fn buffer_in(&self, region: u32) -> Option<&Buffer> {
        self.live_at(region.wrapping_sub(self.first_region) as usize)
    }

    fn live_at(&self, index: usize) -> Option<&Buffer> {
        match self.regions.get(index)? {
            Region::Live(buffer) => Some(buffer),
            Region::Freed(_) => None,
        }
    }

    /// The name of the freed buffer in whose region `address` lies.
    pub(crate) fn freed(&self, address: u64) -> Option<&str> {
        match self.regions.get(self.index(address))? {
            Region::Live(_) => None,
            Region::Freed(name) => Some(name),
        }
    }

    /// The buffer that holds `bytes` bytes at `address`, and their offset in it.
    pub(crate) fn range(&self, address: u64, bytes: u64) -> Result<(&Buffer, u32), MemoryError> {
        let buffer = self
            .buffer(address)
            .ok_or_else(|| match self.freed(address) {
                Some(name) => MemoryError::Freed(name.to_owned()),
                None => MemoryError::NotABuffer(address),
            })?;
        let offset = address.wrapping_sub(buffer.address);
        let size = buffer.size.into();
        if offset.checked_add(bytes).is_none_or(|end| end > size) {
            let (label, offset) = (buffer.name.text.clone(), offset as i64);
            return Err(MemoryError::OutOfRange {
                label,
                offset,
                bytes,
                size,
            });
        }
        Ok((buffer, offset as u32))
    }

    pub(crate) fn range_mut(
        &mut self,
        address: u64,
        bytes: u64,
    ) -> Result<(&mut Buffer, u32), MemoryError> {
        let (_, offset) = self.range(address, bytes)?;
        let index = self.index(address);
        match &mut self.regions[index] {
            Region::Live(buffer) => Ok((buffer, offset)),
            Region::Freed(name) => Err(MemoryError::Freed(name.clone())),
        }
    }

    pub(crate) fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        let (buffer, offset) = self.range(address, bytes.len() as u64)?;
        buffer.read(offset, bytes);
        Ok(())
    }

    pub(crate) fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        let (buffer, offset) = self.range_mut(address, bytes.len() as u64)?;
        buffer.write(offset, bytes);
        Ok(())
    }

    /// Copies bytes together with what is known of them. The ranges may overlap.
    pub(crate) fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), MemoryError> {
        let (source, source_offset) = self.range(from, bytes)?;
        let mut values = zeroed(bytes as usize);
        source.read(source_offset, &mut values);
        let mut junk: Vec<(std::ops::Range<u32>, _)> = Vec::new();
        for (at, origin) in source.junk(source_offset, values.len()) {
            match junk.last_mut() {
                Some((run, same)) if run.end == at && *same == origin => run.end += 1,
                _ => junk.push((at..at + 1, origin)),
            }
        }

        let (target, offset) = self.range_mut(to, bytes)?;
        target.write(offset, &values);
        for (run, origin) in junk {
            run.for_each(|at| {
                target
                    .states
                    .mark(at - source_offset + offset, 1, Some(origin))
            });
        }
        Ok(())
    }

    /// Whether it is a host thread's own memory, rather than the card's.
    pub(crate) fn is_host(&self) -> bool {
        self.first_region == address::FIRST_HOST
    }

    /// Ends a launch, keeping its writes or undoing them.
    pub(crate) fn settle(&mut self, keep: bool) {
        for &index in &self.live {
            if let Region::Live(buffer) = &mut self.regions[index] {
                buffer.settle(keep, &mut self.spares);
            }
        }
    }

    /// The number that sets apart the buffer which `address` points into or near.
    #[inline(always)]
    pub(crate) fn region(&self, address: u64) -> u32 {
        self.first_region.wrapping_add(self.index(address) as u32)
    }

    #[inline(always)]
    fn index(&self, address: u64) -> usize {
        if HOST_MAPPED.contains(&address) {
            let nearest = self.mapped.range(..=address + MAPPED_GAP / 2).next_back();
            return nearest.map_or(usize::MAX, |(_, &index)| index);
        }
        address::region(address).wrapping_sub(self.first_region) as usize
    }
}

/// A value for each of the few buffers that a launch touches, by region.
pub(crate) struct PerBuffer<T>(Vec<(u32, T)>);

impl<T> Default for PerBuffer<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> PerBuffer<T> {
    #[inline]
    pub(crate) fn entry(&mut self, region: u32, new: impl FnOnce() -> T) -> &mut T {
        let index = self.0.binary_search_by_key(&region, |(known, _)| *known);
        let index = index.unwrap_or_else(|index| {
            self.0.insert(index, (region, new()));
            index
        });
        &mut self.0[index].1
    }

    pub(crate) fn get(&self, region: u32) -> Option<&T> {
        self.iter()
            .find_map(|(known, value)| (known == region).then_some(value))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.0.iter().map(|(region, value)| (*region, value))
    }
}
