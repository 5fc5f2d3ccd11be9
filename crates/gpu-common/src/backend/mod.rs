//! What a card and the simulator each provide, in untyped bytes and addresses.
//!
//! Everything that the two have in common, such as checking a launch, lives above this trait.

mod card;
mod simulation;
mod simulator;
mod surveying;
mod translate;

use std::cell::RefMut;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use cuda_runtime::{AllocationStep, HostBlock, HostBytes, Region, Stream};
use simt::Machine;

use crate::model::Coverage;
use crate::{
    Argument, Diagnostic, Error, Event, HostMemory, KernelUsage, LaunchProfile, Properties, Result,
    Shape, Slice, Source, Target, Texture,
};

pub(crate) use card::Gpu;
pub use card::is_reset;
pub use simulation::Simulation;
pub(crate) use simulator::Simulator;
pub use surveying::Surveyed;

/// Where an array of the device's may lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    Anywhere,
    /// At the start of a page in [`simt::HOST_MAPPED`], where a native process can map a copy of it.
    Mappable,
}

pub(crate) trait Backend {
    fn properties(&self) -> &Properties;
    fn target(&self) -> Target;
    fn free_bytes(&self) -> Result<u64>;

    /// Gives poisoned memory at an address that is a multiple of 256.
    fn allocate(
        &self,
        label: &str,
        bytes: u64,
        element_size: u32,
        placement: Placement,
    ) -> Result<u64>;
    fn free(&self, address: u64);
    /// The label and the extent of the buffer that `address` points into, or just past.
    fn locate(&self, address: u64) -> Option<(String, Slice<u8>)>;
    fn allocate_host(&self, bytes: usize, memory: HostMemory) -> Result<HostBlock>;
    fn pin(&self, memory: HostBytes) -> HostBlock {
        memory.into()
    }
    /// How long a card's driver takes over these steps, if it has room for them.
    fn time_allocations(&self, _steps: &[AllocationStep]) -> Option<Duration> {
        None
    }
    /// Makes memory uninitialised again, with this byte in it.
    fn poison(&self, memory: Slice<u8>, byte: u8) -> Result<()>;
    /// Says that this memory is a result, so that nothing uninitialised may have gone into it.
    fn judge_output(&self, memory: Slice<u8>) -> Result<()>;

    fn write(&self, to: u64, data: &[u8]) -> Result<()>;
    fn read(&self, from: u64, data: &mut [u8]) -> Result<()>;
    fn fill(&self, memory: Slice<u8>, byte: u8, stream: Stream) -> Result<()>;
    fn copy(&self, to: u64, from: Slice<u8>, stream: Stream) -> Result<()>;
    fn fill_rows(&self, rows: Region, byte: u8, stream: Stream) -> Result<()>;
    fn copy_rows(&self, to: Region, from: Region, stream: Stream) -> Result<()>;
    fn upload(&self, to: u64, from: &HostBlock, range: Range<usize>, stream: Stream) -> Result<()>;
    fn download(
        &self,
        from: u64,
        to: &HostBlock,
        range: Range<usize>,
        stream: Stream,
    ) -> Result<()>;

    fn load(
        &self,
        source: &Source,
        program: &Arc<ptx::Module>,
        cubin: &[u8],
    ) -> Result<Box<dyn Code>>;

    /// Makes a texture object, and gives what a kernel takes for it.
    fn create_texture(&self, texture: Texture) -> Result<u64>;
    fn destroy_texture(&self, object: u64) -> Result<()>;

    fn record(&self, event: Event, stream: Stream) -> Result<()>;
    fn wait(&self, stream: Stream, event: Event) -> Result<()>;
    fn elapsed(&self, start: Event, end: Event) -> Result<Duration>;
    fn synchronize(&self) -> Result<()>;

    fn take_findings(&self) -> Result<Vec<Diagnostic>>;
    fn take_output(&self) -> String;
    fn take_profiles(&self) -> Vec<LaunchProfile>;
    /// The simulator itself, unless launches wait to be surveyed.
    fn machine(&self) -> Option<RefMut<'_, Machine>> {
        None
    }

    /// Says whether a surveyor is to count what it is asked from now on, and tells whether it did.
    fn run_clock(&self, _is_running: bool) -> bool {
        true
    }
    /// Tells a surveyor of work that the host has done by itself.
    fn note_host_work(&self, _time: Duration) {}
    fn take_demands(&self, _last_launch: Coverage) -> Result<Surveyed> {
        Ok(Surveyed::default())
    }
}

/// A program that has been loaded on a device.
pub(crate) trait Code {
    /// The shape and the arguments have been checked. A cooperative launch has all its blocks on
    /// the card at once, or fails.
    fn launch(
        &self,
        symbol: &str,
        shape: &Shape,
        arguments: &[&dyn Argument],
        stream: Stream,
        is_cooperative: bool,
    ) -> Result<()>;
    /// Passes on what the assembler says of a kernel. A card knows that already.
    fn describe(&self, _kernel: &KernelUsage) {}
    fn variable(&self, symbol: &str) -> Option<Slice<u8>>;
    /// Gives every `__device__` and `__constant__` variable its initial value again.
    fn reset_variables(&self) -> Result<()>;
}

fn pageable(bytes: usize) -> Result<HostBlock> {
    let mut memory = Vec::new();
    memory
        .try_reserve_exact(bytes)
        .map_err(|_| host_memory_error(bytes))?;
    memory.resize(bytes, crate::POISON);
    Ok(HostBlock::new(memory))
}

fn host_memory_error(bytes: usize) -> Error {
    let size = crate::text::size(bytes as u64);
    Error::Setup(format!(
        "the host cannot spare {size} of memory; use a smaller size"
    ))
}
