//! All that the runtime knows of a card or of the simulator.

use std::time::Duration;

use diagnostic::{Diagnostic, Result};

use crate::{Command, Event, HostBlock, HostMemory, Kernel, Properties, Slice, Stream};

/// A device, with the caller's kernels loaded on it.
pub trait Device {
    /// Its name and its limits.
    fn properties(&self) -> &Properties;
    /// Whether it is a real card.
    fn is_card(&self) -> bool;
    /// Finds a kernel by its name in the source, or by its symbol.
    fn find_kernel(&self, name: &str) -> Result<&Kernel>;
    /// The memory of a `__device__` or `__constant__` variable.
    fn variable(&self, name: &str) -> Option<Slice<u8>>;

    /// Gives uninitialised memory. `label` names it in findings.
    fn allocate(&self, label: &str, bytes: u64) -> Result<Slice<u8>>;
    /// Gives poisoned host memory.
    fn allocate_host(&self, bytes: usize, memory: HostMemory) -> Result<HostBlock>;
    /// The label and the extent of the buffer that `address` points into, or just past.
    fn locate(&self, address: u64) -> Option<(String, Slice<u8>)>;
    /// Makes memory uninitialised again.
    fn poison(&self, memory: Slice<u8>) -> Result<()>;
    /// Says that this memory is a result, so that nothing uninitialised may have gone into it.
    fn judge_output(&self, memory: Slice<u8>) -> Result<()>;
    /// Copies from the host, after all queued work.
    fn write(&self, to: Slice<u8>, bytes: &[u8]) -> Result<()>;
    /// Copies to the host, after all queued work.
    fn read(&self, from: u64, bytes: &mut [u8]) -> Result<()>;

    /// Makes a stream.
    fn new_stream(&self) -> Result<Stream>;
    /// Makes an event.
    fn new_event(&self) -> Result<Event>;
    /// The time between two recorded events.
    fn elapsed(&self, start: Event, end: Event) -> Result<Duration>;
    /// Queues one piece of work.
    fn issue(&self, command: &Command) -> Result<()>;
    /// Waits for the work of every stream.
    fn synchronize(&self) -> Result<()>;

    /// Starts the clock, if one is in use, for the work that is issued next.
    fn start_clock(&self) -> Result<()>;
    /// Waits for all work, and then does `action` with the clock stopped.
    fn off_the_clock(&self, action: &mut dyn FnMut() -> Result<()>) -> Result<()>;
    /// Keeps a warning about the caller.
    fn warn(&self, warning: Diagnostic);
    /// Keeps what the caller has printed.
    fn print(&self, text: &str);
}
