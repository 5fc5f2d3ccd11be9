//! The copies that run while their thread goes on, and the barriers in shared memory that await them.

use crate::{Address, Operand, Ordering, Reg};

/// A `cp.async` or an `mbarrier` instruction.
#[derive(Clone, Debug, PartialEq)]
pub enum Asynchronous {
    /// `cp.async`: a few bytes for each thread, from global to shared memory.
    Copy {
        /// Where they go.
        to: Address,
        /// Where they are.
        from: Address,
        /// 4, 8 or 16.
        size: u32,
        /// How many of them are read. The rest become zeros.
        source_size: Operand,
    },
    /// `cp.async.bulk`: any multiple of 16 bytes, to or from shared memory.
    BulkCopy {
        /// Where they go.
        to: Address,
        /// Where they are.
        from: Address,
        /// How many there are.
        size: Operand,
        /// The barrier that is told when they have arrived.
        barrier: Option<Address>,
    },
    /// `commit_group`, `wait_group`, `wait_all`.
    Group(Grouping),
    /// `fence.proxy.async`, which lets bulk copies see what has been stored in shared memory.
    ProxyFence,
    /// `mbarrier.init`.
    InitBarrier {
        /// The barrier.
        barrier: Address,
        /// How many arrivals end each of its phases.
        count: Operand,
    },
    /// What brings the end of a barrier's phase nearer, or puts it off.
    Arrive(Arrive),
    /// `mbarrier.test_wait`, `mbarrier.try_wait`.
    TestPhase {
        /// Receives whether the phase has ended.
        dst: Reg,
        /// The barrier.
        barrier: Address,
        /// What an arrival in that phase returned, or its parity.
        phase: Operand,
    },
    /// `mbarrier.pending_count`.
    PendingCount {
        /// Receives how many arrivals were still awaited.
        dst: Reg,
        /// What an arrival returned.
        state: Operand,
    },
}

/// What a thread does to its groups of copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grouping {
    /// Whether they are the bulk copies out of shared memory, which are grouped apart.
    pub is_bulk: bool,
    /// Whether it first makes a group of its copies since the last one.
    pub commits: bool,
    /// If it then waits: how many of the newest groups it leaves in flight.
    pub leaves: Option<u32>,
}

/// `mbarrier.arrive` and its kin.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrive {
    /// Which of them.
    pub kind: ArrivalKind,
    /// Receives the barrier's state from before.
    pub dst: Option<Reg>,
    /// The barrier.
    pub barrier: Address,
    /// How many arrivals it counts as. It may be none.
    pub count: Operand,
    /// The bytes of bulk copies that it speaks of.
    pub bytes: Operand,
    /// `Release`, unless stated.
    pub ordering: Ordering,
}

/// What an [`Arrive`] does besides counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrivalKind {
    /// `arrive`, `expect_tx`: the phase is to wait for the bytes as well.
    Expect,
    /// `arrive_drop`: the same, and later phases wait for fewer arrivals.
    Drop,
    /// `complete_tx`: the bytes have arrived.
    Complete,
    /// `cp.async.mbarrier.arrive`: it happens once the thread's copies so far have arrived.
    AfterCopies,
}
