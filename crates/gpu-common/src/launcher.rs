//! All that launch code can do: its own module's kernels and variables, scratch, copies and streams.

use std::cell::Cell;
use std::time::Duration;

use bytemuck::Pod;
use cuda_runtime::Stream;

use crate::backend::Backend;
use crate::memory::same_length;
use crate::stopwatch::{FIRST_FREE_EVENT, MAX_HANDLES};
use crate::{
    Argument, Call, Error, Event, HostSlice, Module, Place, Properties, Result, Shape, Slice,
    Texture,
};

/// Queues work for one module on one stream. It is the same on a card and on the simulator.
#[derive(Clone, Copy)]
pub struct Launcher<'a> {
    module: &'a Module,
    stream: Stream,
}

impl Module {
    /// What launch code is given.
    pub fn launcher(&self) -> Launcher<'_> {
        Launcher {
            module: self,
            stream: Stream::default(),
        }
    }
}

impl<'a> Launcher<'a> {
    /// Launches a kernel, once its arguments and shape have been checked. An empty grid does nothing.
    /// A kernel that has a grid barrier is launched cooperatively.
    pub fn launch(&self, kernel: &str, shape: Shape, arguments: &[&dyn Argument]) -> Result<()> {
        let kernel = self.module.kernel(kernel)?;
        kernel.check_arguments(arguments)?;
        kernel.check_shape(&shape, self.properties())?;
        // On a card this is timed, so nothing is noted.
        if !self.module.device.is_card() {
            let log = self.module.device.host_log.borrow();
            log.history
                .borrow_mut()
                .add_launch(&kernel.name, &shape, Place::default);
        }
        if shape.grid.volume() == 0 {
            return Ok(());
        }
        self.module.launch(
            &kernel.symbol,
            &shape,
            arguments,
            self.stream,
            kernel.has_grid_barrier,
        )
    }

    /// Whether the module has a kernel of this name.
    pub fn has_kernel(&self, name: &str) -> bool {
        self.module.kernel_names().any(|kernel| kernel == name)
    }

    /// Whether the module defines the host function with this signature.
    pub fn has_host_function(&self, signature: &str) -> bool {
        self.module.host_function() == Some(signature)
    }

    /// Calls the module's host function, after the work that is queued so far.
    pub fn call_host(&self, call: Call) -> Result<()> {
        let stopwatch = &self.module.device.stopwatch;
        stopwatch.pause_events()?;
        let run = stopwatch.exclude(|| self.module.start_host(call))?;
        run.finish()?;
        stopwatch.resume()
    }

    /// The memory of a `__device__` or `__constant__` variable.
    pub fn variable<T: Pod>(&self, name: &str) -> Result<Slice<T>> {
        let mut variables = self.module.program.variables.iter();
        let variable = variables.find(|it| it.name == name || it.source_name() == name);
        let memory = variable.and_then(|variable| self.module.code.variable(&variable.name));
        memory.map(Slice::cast).ok_or_else(|| {
            Error::Signature(format!(
                "there is no __device__ or __constant__ variable `{name}`"
            ))
        })
    }

    /// The device's limits, for sizing a grid.
    pub fn properties(&self) -> &'a Properties {
        self.module.device.properties()
    }

    /// Makes a texture object, and gives the number that a kernel takes for it.
    pub fn create_texture(&self, texture: Texture) -> Result<u64> {
        self.backend().create_texture(texture)
    }

    /// Destroys a texture object, which no queued work may still need.
    pub fn destroy_texture(&self, object: u64) -> Result<()> {
        self.backend().destroy_texture(object)
    }

    /// Uninitialised memory that lasts until the end of the run. Getting it takes no time.
    pub fn scratch<T: Pod>(&self, label: &str, len: usize) -> Result<Slice<T>> {
        self.module
            .scratch
            .borrow_mut()
            .take(&self.module.device, label, len)
    }

    /// Scratch that is cleared to zero. The clearing is timed.
    pub fn zeroed<T: Pod>(&self, label: &str, len: usize) -> Result<Slice<T>> {
        let scratch = self.scratch(label, len)?;
        self.fill(scratch, 0)?;
        Ok(scratch)
    }

    /// Sets every byte of `memory`, as `cudaMemsetAsync` does.
    pub fn fill<T>(&self, memory: Slice<T>, byte: u8) -> Result<()> {
        self.backend().fill(memory.cast(), byte, self.stream)
    }

    /// Queues a copy within the device.
    pub fn copy<T>(&self, to: Slice<T>, from: Slice<T>) -> Result<()> {
        same_length(to.len(), from.len())?;
        self.backend().copy(to.address(), from.cast(), self.stream)
    }

    /// Queues a copy from the host.
    pub fn upload<T>(&self, to: Slice<T>, from: &HostSlice<T>) -> Result<()> {
        same_length(to.len(), from.len())?;
        self.backend()
            .upload(to.address(), &from.block, from.byte_range(), self.stream)
    }

    /// Queues a copy to the host.
    pub fn download<T>(&self, to: &HostSlice<T>, from: Slice<T>) -> Result<()> {
        same_length(to.len(), from.len())?;
        self.backend()
            .download(from.address(), &to.block, to.byte_range(), self.stream)
    }

    /// Waits for all queued work, then copies from the host.
    pub fn write<T: Pod>(&self, to: Slice<T>, data: &[T]) -> Result<()> {
        self.module.device.write(to, data)
    }

    /// Waits for all queued work, then copies to the host.
    pub fn read<T: Pod>(&self, from: Slice<T>) -> Result<Vec<T>> {
        self.module.device.read(from)
    }

    /// A launcher on a new stream, whose work may overlap that of other new streams.
    pub fn new_stream(&self) -> Result<Self> {
        let index = next_handle(&self.module.streams, "streams")?;
        Ok(Self {
            stream: Stream(1 + index),
            ..*self
        })
    }

    /// Makes an event, to be [recorded](Self::record).
    pub fn new_event(&self) -> Result<Event> {
        Ok(Event(
            FIRST_FREE_EVENT + next_handle(&self.module.events, "events")?,
        ))
    }

    /// Makes `event` stand for the work queued on this stream so far.
    pub fn record(&self, event: Event) -> Result<()> {
        self.backend().record(event, self.stream)
    }

    /// Makes this stream's later work wait for `event`.
    pub fn wait(&self, event: Event) -> Result<()> {
        self.backend().wait(self.stream, event)
    }

    /// Waits for two recorded events, and gives the time between them: zero on the simulator.
    pub fn elapsed(&self, start: Event, end: Event) -> Result<Duration> {
        self.backend().elapsed(start, end)
    }

    /// Waits for the work of every stream.
    pub fn synchronize(&self) -> Result<()> {
        self.backend().synchronize()
    }

    fn backend(&self) -> &'a dyn Backend {
        &*self.module.device.backend
    }
}

fn next_handle(given: &Cell<usize>, what: &str) -> Result<usize> {
    if given.get() == MAX_HANDLES {
        return Err(Error::Launch(format!(
            "a run may make {MAX_HANDLES} {what} at most; reuse them"
        )));
    }
    Ok(given.replace(given.get() + 1))
}
