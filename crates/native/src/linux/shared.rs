//! Managed and pinned memory: one file, which the process and the simulator both map.
//!
//! The pages that pending work uses are closed to the process, so that it faults if it touches them.
#![expect(unsafe_code, reason = "views mapped memory as words")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::atomic::AtomicU32;

use cuda_runtime::{HostBytes, POISON, Pending};
use memmap2::{MmapOptions, MmapRaw};
use rustix::fs::{FallocateFlags, SealFlags};
use simt::Mapping;

use super::wire::{Access, Orders};

/// The most runs of pages that are closed at a time. Each splits a mapping, and Linux limits those.
const MAX_CLOSED: usize = 256;

pub(super) struct Shared {
    file: File,
    file_bytes: u64,
    page: u64,
    /// The length of each array and its offset in the file, by its address.
    arrays: BTreeMap<u64, (u64, u64)>,
    closed: Vec<(Range<u64>, Access)>,
    /// The arrays on which the process has faulted. They stay open until their work is waited for.
    excused: BTreeSet<u64>,
}

struct Words(MmapRaw);

impl AsRef<[AtomicU32]> for Words {
    fn as_ref(&self) -> &[AtomicU32] {
        // SAFETY: the mapping is aligned, lives as long as `self`, and lies inside a file that is
        // sealed against shrinking. Atomics allow for the other process's writes.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() / 4) }
    }
}

impl Shared {
    pub(super) fn new(file: File) -> io::Result<Self> {
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK)?;
        let page = rustix::param::page_size() as u64;
        Ok(Self {
            file,
            file_bytes: 0,
            page,
            arrays: BTreeMap::new(),
            closed: Vec::new(),
            excused: BTreeSet::new(),
        })
    }

    /// Maps `len` fresh bytes for us, and has the process map them at `address`.
    pub(super) fn add(
        &mut self,
        address: u64,
        len: u64,
        orders: &mut Orders,
    ) -> io::Result<Mapping> {
        let words = self
            .grow(address, len, orders)?
            .len(len.next_multiple_of(4) as usize)
            .map_raw(&self.file)?;
        Ok(Box::new(Words(words)))
    }

    /// The same, for a process that stands still whenever we use the bytes.
    pub(super) fn add_block(
        &mut self,
        address: u64,
        len: u64,
        orders: &mut Orders,
    ) -> io::Result<HostBytes> {
        let mut options = self.grow(address, len.max(1), orders)?;
        // SAFETY: the file is sealed against shrinking. A thread of the process's that does not stand
        // still can only garble bytes that are its own data.
        let mut bytes = unsafe { options.len(len as usize).populate().map_mut(&self.file)? };
        bytes.fill(POISON);
        Ok(Box::new(bytes))
    }

    fn grow(&mut self, address: u64, len: u64, orders: &mut Orders) -> io::Result<MmapOptions> {
        let (offset, pages) = (self.file_bytes, self.pages(address, len));
        self.file_bytes += pages.end - pages.start;
        self.file.set_len(self.file_bytes)?;
        self.arrays.insert(address, (len, offset));
        orders.map(pages, offset);
        let mut options = MmapOptions::new();
        options.offset(offset);
        Ok(options)
    }

    /// Gives an array's memory back to the system, and has the process fault if it uses it again.
    pub(super) fn remove(&mut self, address: u64, orders: &mut Orders) {
        if let Some((len, offset)) = self.arrays.remove(&address) {
            let pages = self.pages(address, len);
            let hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
            _ = rustix::fs::fallocate(&self.file, hole, offset, pages.end - pages.start);
            orders.unmap(pages);
        }
    }

    /// Opens the array whose pages hold `address`, and tells whether there is one.
    pub(super) fn excuse(&mut self, address: u64) -> bool {
        self.array_at(address)
            .map(|(start, _)| self.excused.insert(start))
            .is_some()
    }

    /// Closes what `pending` uses, and opens the rest.
    pub(super) fn guard<'a>(
        &mut self,
        pending: impl Iterator<Item = Pending<'a>>,
        orders: &mut Orders,
    ) {
        let (mut wanted, mut busy) = (Vec::new(), BTreeSet::new());
        for Pending {
            ranges,
            is_read_only,
        } in pending
        {
            let Some((start, len)) = ranges.first().and_then(|it| self.array_at(it.start)) else {
                continue;
            };
            busy.insert(start);
            let access = if is_read_only {
                Access::Read
            } else {
                Access::None
            };
            let pages = ranges
                .iter()
                .take(MAX_CLOSED)
                .map(|range| self.closable(range, start, len));
            wanted.extend(
                pages
                    .filter(|it| !it.is_empty() && !self.excused.contains(&start))
                    .map(|it| (it, access)),
            );
        }
        self.excused.retain(|start| busy.contains(start));
        // Where two overlap, the stricter is applied last.
        wanted.sort_by_key(|(pages, access)| (*access == Access::None, pages.start, pages.end));
        wanted.dedup();
        wanted.truncate(MAX_CLOSED);
        if wanted != self.closed {
            self.closed
                .drain(..)
                .for_each(|(pages, _)| orders.protect(pages, Access::All));
            wanted
                .iter()
                .for_each(|(pages, access)| orders.protect(pages.clone(), *access));
            self.closed = wanted;
        }
    }

    /// The pages that hold nothing of the array but `range`, since a system call on a closed page
    /// fails where it should work. An array of one page is too small to be read into directly.
    fn closable(&self, range: &Range<u64>, start: u64, len: u64) -> Range<u64> {
        let whole = self.pages(start, len);
        if len <= self.page {
            return whole;
        }
        let end = if range.end == start + len {
            whole.end
        } else {
            range.end / self.page * self.page
        };
        range.start.next_multiple_of(self.page)..end
    }

    fn array_at(&self, address: u64) -> Option<(u64, u64)> {
        let (&start, &(len, _)) = self.arrays.range(..=address).next_back()?;
        self.pages(start, len)
            .contains(&address)
            .then_some((start, len))
    }

    pub(super) fn pages(&self, address: u64, len: u64) -> Range<u64> {
        address..address + len.next_multiple_of(self.page)
    }
}
