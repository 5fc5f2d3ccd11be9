//! An NVIDIA card as a device, through the driver's API.
//!
//! A bad device address makes the driver return an error and cannot harm the host, so the safety
//! of most calls here rests on their host pointers and handles alone.
#![expect(unsafe_code, reason = "calls the CUDA driver")]

mod allocations;
mod code;
mod driver;
mod guards;
mod mappable;
mod pinned;
mod texture;

use std::cell::RefCell;
use std::ops::Range;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use cuda_runtime::{AllocationStep, HostBlock, HostBytes, Region, Stream};
use cudarc::driver::{result as cuda, sys};

pub use self::driver::is_reset;
use self::driver::{Context, Explain};
use self::guards::Guards;
use self::mappable::Mappable;
use super::{Backend, Code, Placement};
use crate::{
    Diagnostic, Error, Event, HostMemory, LaunchProfile, POISON, Properties, Result, Slice, Source,
    Target, Texture,
};

pub(crate) struct Gpu {
    context: Rc<Context>,
    guards: RefCell<Guards>,
    mappable: RefCell<Mappable>,
}

impl Gpu {
    pub(crate) fn open() -> Result<Self> {
        Ok(Self {
            context: Rc::new(Context::open()?),
            guards: RefCell::default(),
            mappable: RefCell::default(),
        })
    }

    /// What would fit in most of the card is not at fault, for other programs hold the memory.
    fn out_of_memory(&self, label: &str, needed: u64) -> Result<Error> {
        let error = Error::OutOfMemory {
            label: label.to_owned(),
            needed,
            available: self.free_bytes()?,
        };
        let wanted = needed.saturating_add(self.guards.borrow().allocated());
        Ok(match wanted < self.properties().memory_bytes / 4 * 3 {
            true => Error::Setup(error.to_string()),
            false => error,
        })
    }
}

impl Backend for Gpu {
    fn properties(&self) -> &Properties {
        &self.context.properties
    }

    fn target(&self) -> Target {
        Target::Card(self.properties().capability)
    }

    fn free_bytes(&self) -> Result<u64> {
        Ok(cuda::mem_get_info().explain()?.0 as u64)
    }

    fn allocate(&self, label: &str, bytes: u64, _: u32, placement: Placement) -> Result<u64> {
        let padded = Guards::padded(bytes);
        let base = match placement {
            // SAFETY: the memory is poisoned below, before anything can read it.
            Placement::Anywhere => unsafe { cuda::malloc_sync(padded as usize) },
            Placement::Mappable => self.mappable.borrow_mut().allocate(padded),
        };
        let base = match base {
            Err(error)
                if error.0 == sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY
                    || padded > self.properties().memory_bytes =>
            {
                return Err(self.out_of_memory(label, bytes)?);
            }
            other => other.explain()?,
        };
        self.poison(Slice::from_raw(base, padded as usize), POISON)?;
        Ok(self.guards.borrow_mut().add(label, base, bytes))
    }

    fn free(&self, address: u64) {
        let base = self.guards.borrow_mut().remove(address);
        if self.mappable.borrow_mut().free(base) {
            return;
        }
        // SAFETY: each buffer frees its memory once, and the driver first waits for queued work.
        // It fails only after a crash, when the memory is gone anyway.
        _ = unsafe { cuda::free_sync(base) };
    }

    fn locate(&self, address: u64) -> Option<(String, Slice<u8>)> {
        self.guards.borrow().locate(address)
    }

    fn allocate_host(&self, bytes: usize, memory: HostMemory) -> Result<HostBlock> {
        match memory {
            HostMemory::Pageable => super::pageable(bytes),
            HostMemory::Pinned => pinned::Pinned::new(&self.context, bytes).map(HostBlock::new),
        }
    }

    fn pin(&self, memory: HostBytes) -> HostBlock {
        pinned::Registered::block(&self.context, memory)
    }

    fn time_allocations(&self, steps: &[AllocationStep]) -> Option<Duration> {
        allocations::time(steps).ok()
    }

    fn poison(&self, memory: Slice<u8>, byte: u8) -> Result<()> {
        self.fill(memory, byte, Stream::default())
    }

    fn judge_output(&self, _: Slice<u8>) -> Result<()> {
        Ok(()) // A card cannot tell. The poison shows in the comparison.
    }

    fn write(&self, to: u64, data: &[u8]) -> Result<()> {
        // SAFETY: the call reads `data.len()` bytes, and is done with them when it returns.
        unsafe { cuda::memcpy_htod_sync(to, data) }.explain()
    }

    fn read(&self, from: u64, data: &mut [u8]) -> Result<()> {
        // SAFETY: the call writes `data.len()` bytes, and is done with them when it returns.
        unsafe { cuda::memcpy_dtoh_sync(data, from) }.explain()
    }

    fn fill(&self, memory: Slice<u8>, byte: u8, stream: Stream) -> Result<()> {
        let stream = self.context.stream(stream)?;
        // SAFETY: the stream is live.
        unsafe { cuda::memset_d8_async(memory.address(), byte, memory.len(), stream) }.explain()
    }

    fn copy(&self, to: u64, from: Slice<u8>, stream: Stream) -> Result<()> {
        let stream = self.context.stream(stream)?;
        // SAFETY: the stream is live.
        unsafe { cuda::memcpy_dtod_async(to, from.address(), from.len(), stream) }.explain()
    }

    fn fill_rows(&self, rows: Region, byte: u8, stream: Stream) -> Result<()> {
        if rows.rows == 1 {
            return self.fill(
                Slice::from_raw(rows.address, rows.width as usize),
                byte,
                stream,
            );
        }
        let stream = self.context.stream(stream)?;
        let [pitch, width, count] = [rows.pitch, rows.width, rows.rows].map(|it| it as usize);
        // SAFETY: the stream is live.
        unsafe { sys::cuMemsetD2D8Async(rows.address, pitch, byte, width, count, stream) }
            .result()
            .explain()
    }

    fn copy_rows(&self, to: Region, from: Region, stream: Stream) -> Result<()> {
        if from.rows == 1 {
            return self.copy(
                to.address,
                Slice::from_raw(from.address, from.width as usize),
                stream,
            );
        }
        let on_device = sys::CUmemorytype::CU_MEMORYTYPE_DEVICE;
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: on_device,
            srcHost: ptr::null(),
            srcDevice: from.address,
            srcArray: ptr::null_mut(),
            srcPitch: from.pitch as usize,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: on_device,
            dstHost: ptr::null_mut(),
            dstDevice: to.address,
            dstArray: ptr::null_mut(),
            dstPitch: to.pitch as usize,
            WidthInBytes: from.width as usize,
            Height: from.rows as usize,
        };
        let stream = self.context.stream(stream)?;
        // SAFETY: the stream is live, and the driver reads `copy` before it returns.
        unsafe { sys::cuMemcpy2DAsync_v2(&copy, stream) }
            .result()
            .explain()
    }

    fn upload(&self, to: u64, from: &HostBlock, range: Range<usize>, stream: Stream) -> Result<()> {
        let stream = self.context.stream(stream)?;
        // SAFETY: the driver is done with pageable memory when the call returns. Pinned memory is
        // read, written and freed by the host only after a synchronise.
        unsafe { cuda::memcpy_htod_async(to, &from.bytes()[range], stream) }.explain()
    }

    fn download(
        &self,
        from: u64,
        to: &HostBlock,
        range: Range<usize>,
        stream: Stream,
    ) -> Result<()> {
        let stream = self.context.stream(stream)?;
        // SAFETY: as for `upload`.
        unsafe { cuda::memcpy_dtoh_async(&mut to.bytes()[range], from, stream) }.explain()
    }

    fn load(&self, _: &Source, program: &Arc<ptx::Module>, cubin: &[u8]) -> Result<Box<dyn Code>> {
        Ok(Box::new(code::Loaded::new(&self.context, program, cubin)?))
    }

    fn create_texture(&self, texture: Texture) -> Result<u64> {
        texture::create(texture)
    }

    fn destroy_texture(&self, object: u64) -> Result<()> {
        // SAFETY: the call takes a number, and the driver refuses one that it does not know.
        unsafe { sys::cuTexObjectDestroy(object) }
            .result()
            .explain()
    }

    fn record(&self, event: Event, stream: Stream) -> Result<()> {
        let (event, stream) = (self.context.event(event)?, self.context.stream(stream)?);
        // SAFETY: both handles are live.
        unsafe { cuda::event::record(event, stream) }.explain()
    }

    fn wait(&self, stream: Stream, event: Event) -> Result<()> {
        let (event, stream) = (self.context.event(event)?, self.context.stream(stream)?);
        let flags = sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
        // SAFETY: both handles are live.
        unsafe { cuda::stream::wait_event(stream, event, flags) }.explain()
    }

    fn elapsed(&self, start: Event, end: Event) -> Result<Duration> {
        let (start, end) = (self.context.event(start)?, self.context.event(end)?);
        // SAFETY: both handles are live.
        let ms = unsafe {
            let reached = cuda::event::synchronize(start).and(cuda::event::synchronize(end));
            reached.and_then(|()| cuda::event::elapsed(start, end))
        };
        Ok(Duration::try_from_secs_f64(f64::from(ms.explain()?) / 1e3).unwrap_or_default())
    }

    fn synchronize(&self) -> Result<()> {
        cuda::ctx::synchronize().explain()
    }

    fn take_findings(&self) -> Result<Vec<Diagnostic>> {
        self.guards.borrow().inspect(self)
    }

    fn take_output(&self) -> String {
        String::new() // The driver writes it straight to our standard output.
    }

    fn take_profiles(&self) -> Vec<LaunchProfile> {
        Vec::new()
    }
}
