//! The arrays that host code can point to, on either side of the bus, and what became of each.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use diagnostic::{Kind, text};

use crate::mistake::{Checked, Mistake};
use crate::{Device, HostBlock, HostRange, Side, Site, Slice};

/// Each array on the interpreter's heap sits in the middle of a region this wide, which is never
/// used again. So an address tells which array was meant, even far outside it or after it was freed.
pub(crate) const HEAP_REGION: u64 = 1 << 40;

pub(crate) struct Arrays<'a> {
    device: &'a dyn Device,
    /// By the address of their first byte. A device array that was given is added when first seen.
    by_start: BTreeMap<u64, Array>,
    /// Whether any of them has been pinned or managed.
    has_shared: bool,
    /// The addresses of those that are meant to outlast the caller.
    lasting: BTreeSet<u64>,
}

pub(crate) struct Array {
    pub(crate) label: String,
    pub(crate) start: u64,
    pub(crate) len: u64,
    pub(crate) side: Side,
    /// Nothing if it was given, and so is not the caller's to free.
    pub(crate) made_at: Option<Site>,
    pub(crate) freed_at: Option<Site>,
    /// Nothing if the device holds its bytes, or it has been freed.
    pub(crate) block: Option<Rc<HostBlock>>,
}

/// The functions that allocate and free memory of this side.
pub(crate) fn functions(side: Side) -> (&'static str, &'static str) {
    match side {
        Side::Pageable => ("malloc", "free"),
        Side::Pinned => ("cudaMallocHost", "cudaFreeHost"),
        Side::Device => ("cudaMalloc", "cudaFree"),
        Side::Managed => ("cudaMallocManaged", "cudaFree"),
    }
}

impl<'a> Arrays<'a> {
    pub(crate) fn new(device: &'a dyn Device) -> Self {
        Self {
            device,
            by_start: BTreeMap::new(),
            has_shared: false,
            lasting: BTreeSet::new(),
        }
    }

    pub(crate) fn add(&mut self, array: Array) -> &mut Array {
        self.has_shared |= array.side.is_shared();
        self.by_start.remove(&array.start);
        self.by_start.entry(array.start).or_insert(array)
    }

    /// The array that `address` points into, or just past.
    pub(crate) fn find(&mut self, address: u64) -> Option<&mut Array> {
        if address >= simt::FIRST_HEAP_ADDRESS {
            return self
                .by_start
                .get_mut(&(address / HEAP_REGION * HEAP_REGION + HEAP_REGION / 2));
        }
        let below = self.by_start.range(..=address).next_back();
        match below.filter(|(start, array)| address - *start <= array.len) {
            Some((&start, _)) => self.by_start.get_mut(&start),
            None => {
                let (label, memory) = self.device.locate(address)?;
                Some(self.add(Array::given(label, memory, Side::Device)))
            }
        }
    }

    /// Takes an array out altogether.
    pub(crate) fn remove(&mut self, start: u64) -> Option<Array> {
        self.by_start.remove(&start)
    }

    /// The arrays that the caller has allocated and not freed.
    pub(crate) fn unfreed(&self) -> impl Iterator<Item = &Array> {
        let all = self.by_start.values();
        all.filter(|array| array.made_at.is_some() && array.freed_at.is_none())
    }

    /// Takes all that has been allocated so far as meant to last, and so as no leak.
    pub(crate) fn keep_unfreed(&mut self) {
        self.lasting = self.unfreed().map(|array| array.start).collect();
    }

    pub(crate) fn leaked(&self) -> impl Iterator<Item = &Array> {
        self.unfreed()
            .filter(|it| !self.lasting.contains(&it.start))
    }

    pub(crate) fn has_shared(&self) -> bool {
        self.has_shared
    }

    /// Whether there is host memory to give back, which takes time.
    pub(crate) fn holds_blocks(&self) -> bool {
        self.by_start.values().any(|array| array.block.is_some())
    }
}

impl Array {
    pub(crate) fn given(label: String, memory: Slice<u8>, side: Side) -> Self {
        Self {
            label,
            start: memory.address,
            len: memory.bytes(),
            side,
            made_at: None,
            freed_at: None,
            block: None,
        }
    }

    pub(crate) fn memory(&self) -> Slice<u8> {
        Slice::from_raw(self.start, self.len as usize)
    }

    /// How far into the array `address` is, if `len` bytes from there may be used by `what`.
    /// `first_outside` names the first element past the end that they reach, if it can.
    pub(crate) fn offset(
        &self,
        address: u64,
        len: u64,
        what: &str,
        first_outside: impl FnOnce() -> Option<String>,
    ) -> Checked<u64> {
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
                "{what} of {len} bytes from byte {} runs past the end of `{label}`, which has {size} bytes{}",
                text::count(offset),
                first_outside().map_or(String::new(), |element| format!(", to `{element}`"))
            ),
        };
        let advice =
            "sizes count bytes, as in `n * sizeof(int)`, and pointer arithmetic counts elements";
        Err(self
            .mistake(Kind::OutOfBounds, message)
            .advise(advice)
            .into())
    }

    /// Nothing if the device holds it. The range has been checked by [`Self::offset`].
    pub(crate) fn host_range(&self, offset: u64, len: u64) -> Option<HostRange> {
        Some(HostRange {
            block: self.block.clone()?,
            range: offset as usize..(offset + len) as usize,
        })
    }

    pub(crate) fn whole(&self) -> Option<HostRange> {
        self.host_range(0, self.len)
    }

    /// A mistake that shows the lines of this array's life.
    pub(crate) fn mistake(&self, kind: Kind, message: String) -> Mistake {
        let mistake =
            Mistake::of_kind(kind, message).related(self.made_at.as_ref(), "allocated here");
        mistake.related(self.freed_at.as_ref(), "freed here")
    }

    /// The mistake of a host that `verb`s this array, which is in device memory.
    pub(crate) fn followed_on_host(&self, verb: &str) -> Mistake {
        let message = format!(
            "the host {verb} `{}`, which is in device memory",
            self.label
        );
        let advice = "only a kernel can follow a device pointer; use cudaMemcpy or cudaMemset";
        self.mistake(Kind::Host, message).advise(advice)
    }

    /// Checks that `address` may be given to the function called `free`.
    pub(crate) fn check_freeing(&self, address: u64, free: &str) -> Checked {
        let (label, (allocate, right)) = (&self.label, functions(self.side));
        let message = if self.made_at.is_none() {
            format!("{free} is given `{label}`, which is not the host function's to free")
        } else if self.freed_at.is_some() {
            format!("`{label}` is freed twice")
        } else if free != right {
            format!("`{label}` came from {allocate}, so it must go to {right} and not to {free}")
        } else if address != self.start {
            format!("{free} is given a pointer into the middle of `{label}`, and needs its start")
        } else {
            return Ok(());
        };
        Err(self.mistake(Kind::Host, message).into())
    }
}
