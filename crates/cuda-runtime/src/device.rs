//! All that the runtime knows of a card or of the simulator.

use std::cell::RefMut;
use std::time::Duration;

use diagnostic::Result;
use simt::{Machine, Texture};

use crate::{Command, Event, HostBlock, HostBytes, HostMemory, Properties, Slice};

/// Somewhere that memory is kept and work is queued.
pub trait Device {
    /// Its name and its limits.
    fn properties(&self) -> &Properties;
    /// Whether it is a real card.
    fn is_card(&self) -> bool;
    /// The simulator behind it, if that runs each launch at once.
    fn machine(&self) -> Option<RefMut<'_, Machine>>;
    /// How much of its memory is not in use.
    fn free_bytes(&self) -> Result<u64>;

    /// Gives poisoned host memory.
    fn allocate_host(&self, bytes: usize, memory: HostMemory) -> Result<HostBlock>;
    /// Locks host memory in place, if that can be done and makes copies faster.
    fn pin(&self, memory: HostBytes) -> HostBlock;
    /// The label and the extent of the buffer that `address` points into, or just past.
    fn locate(&self, address: u64) -> Option<(String, Slice<u8>)>;
    /// Such as `sums[-1]`: the element at `address`, in or near a buffer whose type is known.
    fn element_at(&self, address: u64) -> Option<String>;
    /// Makes memory uninitialised again.
    fn poison(&self, memory: Slice<u8>) -> Result<()>;
    /// Says that this memory is a result, so that nothing uninitialised may have gone into it.
    fn judge_output(&self, memory: Slice<u8>) -> Result<()>;
    /// Copies from the host, after all queued work.
    fn write(&self, to: u64, bytes: &[u8]) -> Result<()>;
    /// Copies to the host, after all queued work.
    fn read(&self, from: u64, bytes: &mut [u8]) -> Result<()>;
    /// Makes a texture object, and gives what a kernel takes for it.
    fn create_texture(&self, texture: Texture) -> Result<u64>;
    /// Destroys one, which no queued work still needs.
    fn destroy_texture(&self, object: u64) -> Result<()>;

    /// Queues one piece of work. Streams and events are made when they are first named.
    fn issue(&self, command: &Command) -> Result<()>;
    /// The time between two recorded events.
    fn elapsed(&self, start: Event, end: Event) -> Result<Duration>;
    /// Waits for the work of every stream.
    fn synchronize(&self) -> Result<()>;

    /// Starts the clock, if one is in use, for the work that is issued next.
    fn start_clock(&self) -> Result<()>;
    /// Waits for all work, and then does `action` with the clock stopped.
    fn off_the_clock(&self, action: &mut dyn FnMut() -> Result<()>) -> Result<()>;
    /// Adds work that the host did with the clock stopped to the time of the run.
    fn charge(&self, time: Duration);
}
