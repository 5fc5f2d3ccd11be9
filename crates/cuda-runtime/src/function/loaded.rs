//! What a host function needs of the module that holds its kernels.

use std::cell::RefCell;
use std::rc::Rc;

use diagnostic::{Diagnostic, Result};
use simt::Touched;

use crate::{Device, History, Kernel, Launch, Slice};

/// A program's kernels and variables, on a device.
pub trait Loaded {
    /// That device.
    fn device(&self) -> &dyn Device;
    /// Finds a kernel by its name in the source, or by its symbol.
    fn find_kernel(&self, name: &str) -> Result<Rc<Kernel>>;
    /// The registers of each of its threads, if the assembler can say.
    fn registers(&self, kernel: &Kernel) -> Option<u32>;
    /// Queues a launch, and gives what it touched if that is wanted and known.
    fn queue(&self, launch: &Launch) -> Result<Vec<Touched>>;
    /// The memory of a `__device__` or `__constant__` variable.
    fn variable(&self, name: &str) -> Option<Slice<u8>>;
    /// Uninitialised memory that lasts until the end of the run. `label` names it in findings.
    fn scratch(&self, label: &str, bytes: u64) -> Result<Slice<u8>>;
    /// The same, in whole pages at an address that a native process has room for.
    fn mappable_scratch(&self, label: &str, bytes: u64) -> Result<Slice<u8>>;
    /// Keeps a warning about the host function.
    fn warn(&self, warning: Diagnostic);
    /// Where the run's launches and copies are noted.
    fn history(&self) -> Rc<RefCell<History>>;
    /// Keeps what it has printed.
    fn print(&self, text: &str);
}
