//! What a card and the simulator each provide, in untyped bytes and addresses.
//!
//! Everything that the two have in common, such as checking a launch, lives above this trait.

mod card;
mod simulation;
mod simulator;
mod surveying;
mod translate;

use std::cell::{RefCell, RefMut};
use std::ops::{DerefMut, Range};
use std::sync::Arc;
use std::time::Duration;

use crate::model::Coverage;
use crate::{
    Argument, Card, Diagnostic, Error, HostMemory, LaunchProfile, Result, Shape, Slice, Source,
    Target,
};

pub(crate) use card::Gpu;
pub use simulation::Simulation;
pub(crate) use simulator::Simulator;
pub use surveying::Surveyed;

/// What launch code may know about the device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Properties {
    /// Such as `NVIDIA H100 80GB HBM3`, or `simulator`.
    pub name: String,
    /// The compute capability: 90 for 9.0.
    pub capability: u32,
    /// How many streaming multiprocessors it has.
    pub multiprocessors: u32,
    /// The most shared memory that a block can have, static and dynamic together.
    pub shared_bytes_per_block: u64,
    /// The size of device memory.
    pub memory_bytes: u64,
    /// The size of the L2 cache.
    pub l2_bytes: u64,
    /// The peak speed of device memory in bytes a second, from its clock and its bus width.
    pub peak_bandwidth: Option<f64>,
    /// The card that it is, or that it stands for.
    pub card: Card,
}

impl Properties {
    fn new(name: String, card: Card, memory_bytes: u64) -> Self {
        Self {
            name,
            capability: card.capability,
            multiprocessors: card.multiprocessors,
            shared_bytes_per_block: card.shared_bytes_per_block().into(),
            memory_bytes,
            l2_bytes: card.l2_bytes,
            peak_bandwidth: card.peak_bandwidth(),
            card,
        }
    }
}

/// A queue of work. The default stream waits for all others, and they wait for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stream(pub(crate) usize);

/// A point in a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event(pub(crate) usize);

pub(crate) trait Backend {
    fn properties(&self) -> &Properties;
    fn target(&self) -> Target;
    fn free_bytes(&self) -> Result<u64>;

    /// Gives poisoned memory at an address that is a multiple of 256.
    fn allocate(&self, label: &str, bytes: u64, element_size: u32) -> Result<u64>;
    fn free(&self, address: u64);
    /// The label and the extent of the buffer that `address` points into, or just past.
    fn locate(&self, address: u64) -> Option<(String, Slice<u8>)>;
    fn allocate_host(&self, bytes: usize, memory: HostMemory) -> Result<HostBlock>;
    /// Makes memory uninitialised again.
    fn poison(&self, memory: Slice<u8>) -> Result<()>;
    /// Says that this memory is a result, so that nothing uninitialised may have gone into it.
    fn judge_output(&self, memory: Slice<u8>) -> Result<()>;

    fn write(&self, to: u64, data: &[u8]) -> Result<()>;
    fn read(&self, from: u64, data: &mut [u8]) -> Result<()>;
    fn fill(&self, memory: Slice<u8>, byte: u8, stream: Stream) -> Result<()>;
    fn copy(&self, to: u64, from: Slice<u8>, stream: Stream) -> Result<()>;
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

    fn record(&self, event: Event, stream: Stream) -> Result<()>;
    fn wait(&self, stream: Stream, event: Event) -> Result<()>;
    fn elapsed(&self, start: Event, end: Event) -> Result<Duration>;
    fn synchronize(&self) -> Result<()>;

    fn take_findings(&self) -> Result<Vec<Diagnostic>>;
    fn take_output(&self) -> String;
    fn take_profiles(&self) -> Vec<LaunchProfile>;
    /// Says whether a surveyor is to count what it is asked from now on, and tells whether it did.
    fn run_clock(&self, _is_running: bool) -> bool {
        true
    }
    fn take_demands(&self, _last_launch: Coverage) -> Result<Surveyed> {
        Ok(Surveyed::default())
    }
}

/// A program that has been loaded on a device.
pub(crate) trait Code {
    /// The shape and the arguments have been checked.
    fn launch(
        &self,
        symbol: &str,
        shape: &Shape,
        arguments: &[&dyn Argument],
        stream: Stream,
    ) -> Result<()>;
    fn variable(&self, symbol: &str) -> Option<Slice<u8>>;
    /// Gives every `__device__` and `__constant__` variable its initial value again.
    fn reset_variables(&self) -> Result<()>;
}

/// Host memory of either kind, which stays at one address.
pub(crate) struct HostBlock(RefCell<Box<dyn DerefMut<Target = [u8]>>>);

impl HostBlock {
    pub(crate) fn new(memory: impl DerefMut<Target = [u8]> + 'static) -> Self {
        Self(RefCell::new(Box::new(memory)))
    }

    fn pageable(bytes: usize) -> Result<Self> {
        let mut memory = Vec::new();
        memory
            .try_reserve_exact(bytes)
            .map_err(|_| host_memory_error(bytes))?;
        memory.resize(bytes, crate::POISON);
        Ok(Self::new(memory))
    }

    pub(crate) fn bytes(&self) -> RefMut<'_, [u8]> {
        RefMut::map(self.0.borrow_mut(), |memory| &mut ***memory)
    }
}

fn host_memory_error(bytes: usize) -> Error {
    let size = crate::text::size(bytes as u64);
    Error::Setup(format!(
        "the host cannot spare {size} of memory; use a smaller size"
    ))
}
