//! The arrays that a host function can point to, on either side of the bus, and what became of each.

use std::collections::BTreeMap;
use std::rc::Rc;

use diagnostic::{Error, Kind, text};
use simt::HostAccess;

use crate::blocks::Blocks;
use crate::mistake::{Checked, Mistake, Site};
use crate::{Device, HostBlock, HostMemory, HostRange, Slice};

/// The most host memory that may be allocated at once.
const HEAP_BYTES: u64 = 2 << 30;

/// Each host array sits in the middle of a region this wide, which is never used again. So an
/// address tells which array was meant, even far outside it or after it was freed.
const REGION: u64 = 1 << 40;

pub(crate) struct Memory<'a> {
    device: &'a dyn Device,
    blocks: &'a Blocks,
    /// By the address of their first byte. A device array that was given is added when first seen.
    arrays: BTreeMap<u64, Array>,
    next_region: u64,
    heap_bytes: u64,
}

pub(crate) struct Array {
    pub(crate) label: String,
    pub(crate) start: u64,
    pub(crate) len: u64,
    pub(crate) origin: Origin,
    pub(crate) made_at: Option<Site>,
    pub(crate) freed_at: Option<Site>,
    /// Nothing for a device array, or one that has been freed.
    contents: Option<Rc<HostBlock>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Malloc,
    CudaMallocHost,
    CudaMalloc,
    GivenOnHost(HostMemory),
    GivenOnDevice,
}

impl Origin {
    /// The functions that allocate and free such an array, if it is the host function's to free.
    fn functions(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Malloc => Some(("malloc", "free")),
            Self::CudaMallocHost => Some(("cudaMallocHost", "cudaFreeHost")),
            Self::CudaMalloc => Some(("cudaMalloc", "cudaFree")),
            Self::GivenOnHost(_) | Self::GivenOnDevice => None,
        }
    }

    /// Nothing if it is on the device.
    pub(crate) fn host_memory(self) -> Option<HostMemory> {
        match self {
            Self::Malloc => Some(HostMemory::Pageable),
            Self::CudaMallocHost => Some(HostMemory::Pinned),
            Self::GivenOnHost(memory) => Some(memory),
            Self::CudaMalloc | Self::GivenOnDevice => None,
        }
    }
}

impl<'a> Memory<'a> {
    pub(crate) fn new(device: &'a dyn Device, blocks: &'a Blocks) -> Self {
        Self {
            device,
            blocks,
            arrays: BTreeMap::new(),
            next_region: simt::FIRST_HEAP_ADDRESS,
            heap_bytes: 0,
        }
    }

    pub(crate) fn add_on_host(
        &mut self,
        label: &str,
        len: u64,
        origin: Origin,
        made_at: Option<Site>,
    ) -> Checked<&Array> {
        let available = HEAP_BYTES - self.heap_bytes;
        if made_at.is_some() && len > available {
            let label = label.to_owned();
            return Err(Error::OutOfMemory {
                label,
                needed: len,
                available,
            }
            .into());
        }
        let memory = origin.host_memory().unwrap_or(HostMemory::Pageable);
        let contents = self.blocks.take(
            || self.device.allocate_host(len as usize, memory),
            len as usize,
            memory,
        )?;
        let start = self.next_region + REGION / 2;
        self.next_region = (self.next_region.checked_add(REGION)).ok_or_else(|| {
            Mistake::of_kind(Kind::Memory, "the host function has allocated too often")
        })?;
        self.heap_bytes += if made_at.is_some() { len } else { 0 };
        let array = self.add(label, Slice::from_raw(start, len as usize), origin, made_at);
        array.contents = Some(contents);
        Ok(array)
    }

    pub(crate) fn add(
        &mut self,
        label: &str,
        memory: Slice<u8>,
        origin: Origin,
        made_at: Option<Site>,
    ) -> &mut Array {
        let array = Array {
            label: label.to_owned(),
            start: memory.address,
            len: memory.bytes(),
            origin,
            made_at,
            freed_at: None,
            contents: None,
        };
        self.arrays.remove(&array.start);
        self.arrays.entry(array.start).or_insert(array)
    }

    /// The array that `address` points into, or just past.
    pub(crate) fn find(&mut self, address: u64) -> Option<&mut Array> {
        if address >= simt::FIRST_HEAP_ADDRESS {
            return self
                .arrays
                .get_mut(&(address / REGION * REGION + REGION / 2));
        }
        let below = self.arrays.range(..=address).next_back();
        match below.filter(|(start, array)| address - *start <= array.len) {
            Some((&start, _)) => self.arrays.get_mut(&start),
            None => {
                let (label, memory) = self.device.locate(address)?;
                Some(self.add(&label, memory, Origin::GivenOnDevice, None))
            }
        }
    }

    /// Takes an array out altogether.
    pub(crate) fn remove(&mut self, start: u64) -> Option<HostRange> {
        self.arrays.remove(&start)?.whole()
    }

    /// Frees an array that must have come from `origin`, and gives its extent.
    pub(crate) fn free(&mut self, address: u64, origin: Origin, site: &Site) -> Checked<Slice<u8>> {
        let (allocate, free) = origin.functions().unwrap_or_default();
        let Some(array) = self.find(address) else {
            let message = format!("{free} is given a pointer that did not come from {allocate}");
            return Err(Mistake::new(message).into());
        };
        array.check_freeing(address, origin)?;
        array.freed_at = Some(site.clone());
        let (len, was_on_host) = (array.len, array.contents.take().is_some());
        self.heap_bytes -= if was_on_host { len } else { 0 };
        Ok(Slice::from_raw(address, len as usize))
    }

    /// Serves a load or a store of the host function's, and tells whether it was to any array.
    pub(crate) fn access(&mut self, access: &mut HostAccess) -> Checked<bool> {
        let Some(array) = self.find(access.address) else {
            return Ok(false);
        };
        let noun = if access.is_write { "a write" } else { "a read" };
        if array.origin.host_memory().is_none() {
            let verb = if access.is_write { "writes" } else { "reads" };
            let message = format!(
                "the host {verb} `{}`, which is in device memory",
                array.label
            );
            let advice = "only a kernel can follow a device pointer; use cudaMemcpy or cudaMemset";
            return Err(array.mistake(Kind::Host, message).advise(advice).into());
        }
        let len = access.bytes.len() as u64;
        if let Some(range) = array.host_range(array.offset(access.address, len, noun)?, len) {
            range.with_bytes(|bytes| match access.is_write {
                true => bytes.copy_from_slice(access.bytes),
                false => access.bytes.copy_from_slice(bytes),
            });
        }
        Ok(true)
    }

    /// One warning for each line whose arrays were not all freed.
    pub(crate) fn leaks(&self) -> BTreeMap<Site, Mistake> {
        let live = self
            .arrays
            .values()
            .filter(|array| array.freed_at.is_none());
        let leak = |array: &Array| {
            let ((_, free), site) = (array.origin.functions()?, array.made_at.clone()?);
            let mistake = Mistake::of_kind(Kind::Leak, format!("`{}` is never freed", array.label));
            let advice = format!("pass it to {free} before the host function returns");
            Some((site, mistake.advise(advice)))
        };
        live.filter_map(leak).collect()
    }

    /// Whether there is host memory to give back, which takes time.
    pub(crate) fn holds_host_arrays(&self) -> bool {
        self.arrays.values().any(|array| array.contents.is_some())
    }
}

impl Array {
    /// How far into the array `address` is, if `len` bytes from there may be used by `what`.
    pub(crate) fn offset(&self, address: u64, len: u64, what: &str) -> Checked<u64> {
        let label = &self.label;
        if self.freed_at.is_some() {
            return Err(self
                .mistake(
                    Kind::Host,
                    format!("{what} uses `{label}` after it was freed"),
                )
                .into());
        }
        let offset = address.wrapping_sub(self.start);
        if offset.checked_add(len).is_some_and(|end| end <= self.len) {
            return Ok(offset);
        }
        let (len, size) = (text::count(len), text::count(self.len));
        let message = match address < self.start {
            true => format!("{what} of {len} bytes starts before the start of `{label}`"),
            false => format!(
                "{what} of {len} bytes from byte {} runs past the end of `{label}`, which has {size} bytes",
                text::count(offset)
            ),
        };
        let advice =
            "sizes count bytes, as in `n * sizeof(int)`, and pointer arithmetic counts elements";
        Err(self
            .mistake(Kind::OutOfBounds, message)
            .advise(advice)
            .into())
    }

    /// Nothing for a device array. The range has been checked by [`Self::offset`].
    pub(crate) fn host_range(&self, offset: u64, len: u64) -> Option<HostRange> {
        Some(HostRange {
            block: self.contents.clone()?,
            range: offset as usize..(offset + len) as usize,
        })
    }

    pub(crate) fn whole(&self) -> Option<HostRange> {
        self.host_range(0, self.len)
    }

    /// A mistake that shows the lines of this array's life.
    pub(crate) fn mistake(&self, kind: Kind, message: String) -> Mistake {
        let mistake = Mistake::of_kind(kind, message).related(&self.made_at, "allocated here");
        mistake.related(&self.freed_at, "freed here")
    }

    fn check_freeing(&self, address: u64, origin: Origin) -> Checked {
        let (label, (_, free)) = (&self.label, origin.functions().unwrap_or_default());
        let message = match self.origin.functions() {
            None => format!("{free} is given `{label}`, which is not the host function's to free"),
            Some(_) if self.freed_at.is_some() => format!("`{label}` is freed twice"),
            Some((allocate, right)) if self.origin != origin => {
                format!(
                    "`{label}` came from {allocate}, so it must go to {right} and not to {free}"
                )
            }
            Some(_) if address != self.start => {
                format!(
                    "{free} is given a pointer into the middle of `{label}`, and needs its start"
                )
            }
            Some(_) => return Ok(()),
        };
        Err(self.mistake(Kind::Host, message).into())
    }
}
