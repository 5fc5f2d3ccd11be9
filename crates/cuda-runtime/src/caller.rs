//! All that the runtime knows of the host code that calls it.

use std::rc::Rc;

use diagnostic::{Diagnostic, Place, Result};
use simt::{MemoryError, Touched};

use crate::{Bytes, Code, HostBlock, Kernel, Shape, Site, Slice, Stream};

/// Host code: its own memory, its kernels and variables, and the arrays that it is given.
pub trait Caller {
    /// Checks that a range is in the caller's own memory, as its stack is.
    fn check(&self, address: u64, bytes: u64) -> Result<(), MemoryError>;
    /// Reads its own memory.
    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError>;
    /// Writes its own memory.
    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), MemoryError>;
    /// The name of its own variable at `address`, if that is known.
    fn name_at(&self, address: u64) -> Option<String>;

    /// Gives memory for an array. `label` names it in findings.
    fn allocate(&self, label: &str, bytes: u64, side: Side) -> Result<Allocation>;
    /// Takes back what [`Self::allocate`] gave.
    fn release(&self, label: &str, memory: Slice<u8>, side: Side);

    /// The `__device__` or `__constant__` variable that it knows by `address`.
    fn variable_at(&self, address: u64) -> Result<Option<Variable>>;
    /// The kernel that it knows by `address`.
    fn kernel_at(&self, address: u64) -> Result<Option<Rc<Kernel>>>;
    /// The registers of each of that kernel's threads, if the assembler can say.
    fn registers(&self, address: u64) -> Option<u32>;
    /// Queues a launch that has been checked.
    fn launch(&self, launch: &Launch) -> Result<Effects>;

    /// Whether it has been killed in the middle of a call, which then fails by no fault of its own.
    fn is_gone(&self) -> bool {
        false
    }
    /// Looks up one of its lines.
    fn place(&self, site: &Site) -> Place;
    /// Keeps a finding about it.
    fn report(&self, finding: Diagnostic);
}

/// Who can reach an array, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The host alone.
    Pageable,
    /// The host, and kernels across the bus.
    Pinned,
    /// Kernels alone.
    Device,
    /// Both.
    Managed,
}

impl Side {
    pub(crate) fn is_on_host(self) -> bool {
        matches!(self, Self::Pageable | Self::Pinned)
    }

    /// Whether the host can touch it while work on it is pending.
    pub(crate) fn is_shared(self) -> bool {
        matches!(self, Self::Pinned | Self::Managed)
    }
}

/// The memory of a new array.
pub struct Allocation {
    /// Where it starts.
    pub address: u64,
    /// Its bytes, unless the device holds them.
    pub block: Option<Rc<HostBlock>>,
    /// Whether it is an array that was freed, and still has its old contents.
    pub is_reused: bool,
}

/// Where the device keeps a variable.
pub struct Variable {
    /// Its name in the source.
    pub label: String,
    /// The whole of it.
    pub memory: Slice<u8>,
    /// How far into it the caller pointed.
    pub offset: u64,
}

/// A launch that has passed every check.
pub struct Launch {
    /// The address that the caller knows the kernel by.
    pub address: u64,
    /// The kernel.
    pub kernel: Rc<Kernel>,
    /// The line that made it.
    pub site: Site,
    /// Its grid and its blocks.
    pub shape: Shape,
    /// One for each parameter.
    pub arguments: Vec<Bytes>,
    /// Its stream.
    pub stream: Stream,
    /// Whether all its blocks must be on the card at once.
    pub is_cooperative: bool,
    /// Whether [`Effects::touched`] is wanted.
    pub is_watched: bool,
    /// Whether [`Effects::ms`] is wanted.
    pub is_timed: bool,
}

/// What the simulator saw of a launch.
#[derive(Default)]
pub struct Effects {
    /// The memory that it used.
    pub touched: Vec<Touched>,
    /// The time that a card would take over it.
    pub ms: f64,
    /// The error with which a card would have ended it, and refused all later work.
    pub fault: Option<Code>,
}
