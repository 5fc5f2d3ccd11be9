//! What one launch asks of a card: the input of the model.

use std::ops::{Index, IndexMut};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::occupancy::Block;

/// What one launch, fill or copy asks of a card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Demand {
    /// The kernel's name in the source, or the operation's in brackets, such as `(memset)`.
    pub name: String,
    /// The threads of a block.
    pub threads: u32,
    /// The registers of a thread, or 0 if they are not known.
    pub registers: u32,
    /// The shared memory of a block.
    pub(super) shared_bytes: u32,
    /// Whether the host waits for it to end.
    pub(super) blocks_host: bool,
    /// How many such launches it stands for.
    pub repeats: f64,
    /// How many blocks apart two that share a line of memory are, on average.
    pub(super) reuse_distance: f64,
    pub(super) work: Work,
}

/// Something that a launch does more of when its input grows.
///
/// A *line* is 128 bytes of device memory, and a *sector* a quarter of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// The blocks of its grid.
    Blocks,
    /// PTX instructions, each counted once for a warp.
    Instructions,
    /// The time that SMs spend issuing them.
    IssueNs,
    /// The time in the pipe for shifts, comparisons and bitwise operations.
    LogicNs,
    /// The time in the pipe for special functions.
    SpecialNs,
    /// The time in the pipe for double precision.
    DoubleNs,
    /// The time in the unit that shared memory, L1 and shuffles all go through.
    SharedNs,
    /// The time in the barriers' own unit.
    BarrierNs,
    /// The lines that blocks ask of L2, which are those that each reads for the first time.
    L2ReadLines,
    /// Their sectors.
    L2ReadSectors,
    /// The lines that blocks send to L2, which are all that they write.
    L2WriteLines,
    /// Their sectors.
    L2WriteSectors,
    /// Those of the reads that are of lines which most blocks read.
    CommonLines,
    /// Their sectors.
    CommonSectors,
    /// The lines that the launch reads, each counted once.
    ReadLines,
    /// Their sectors.
    ReadSectors,
    /// The lines that the launch writes, each counted once.
    WrittenLines,
    /// Their sectors.
    WrittenSectors,
    /// The lines that it reads or writes.
    TouchedLines,
    /// Those of them that no launch before it has touched.
    ColdLines,
    /// Reads of a line that another of its blocks has touched.
    Rereads,
    /// Writes of such a line.
    Rewrites,
    /// Atomic requests, counted for each line.
    Atomics,
    /// The turns that atomics take at the busiest stretch of memory.
    HottestAtomics,
    /// The sum over the blocks of how long each would take with a card to itself, if all that it
    /// reads is in L2.
    WarmBlocksNs,
    /// The same if nothing is in L2.
    ColdBlocksNs,
    /// The slowest block's time, if all that it reads is in L2.
    WarmLongestNs,
    /// The same if nothing is in L2.
    ColdLongestNs,
    /// Bytes between the host and the card.
    BusBytes,
    /// The time in the tensor cores.
    TensorNs,
    /// The time that the host spends on work of its own.
    HostNs,
}

const COUNTS: usize = Count::HostNs as usize + 1;

/// A figure for each [`Count`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<f64>")]
pub(super) struct Work(pub(super) [f64; COUNTS]);

/// A report may have been written before the last counts were kept.
impl From<Vec<f64>> for Work {
    fn from(figures: Vec<f64>) -> Self {
        Self(std::array::from_fn(|count| {
            figures.get(count).copied().unwrap_or(0.0)
        }))
    }
}

impl Index<Count> for Work {
    type Output = f64;

    fn index(&self, count: Count) -> &f64 {
        &self.0[count as usize]
    }
}

impl IndexMut<Count> for Work {
    fn index_mut(&mut self, count: Count) -> &mut f64 {
        &mut self.0[count as usize]
    }
}

impl Index<Count> for Demand {
    type Output = f64;

    fn index(&self, count: Count) -> &f64 {
        &self.work[count]
    }
}

/// A changed demand asks the model how long a changed kernel would take.
impl IndexMut<Count> for Demand {
    fn index_mut(&mut self, count: Count) -> &mut f64 {
        &mut self.work[count]
    }
}

pub(super) const LINE_BYTES: u32 = 128;
pub(super) const SECTOR_BYTES: u32 = 32;

impl Demand {
    /// Setting `bytes` of device memory.
    pub fn fill(bytes: u64) -> Self {
        let mut fill = Self::named("(memset)");
        fill.moves(
            bytes,
            [Count::L2WriteLines, Count::WrittenLines],
            [Count::L2WriteSectors, Count::WrittenSectors],
        );
        fill
    }

    /// Copying `bytes` within the device.
    pub fn copy(bytes: u64) -> Self {
        let mut copy = Self {
            name: "(copy)".to_owned(),
            ..Self::fill(bytes)
        };
        copy.moves(
            bytes,
            [Count::L2ReadLines, Count::ReadLines],
            [Count::L2ReadSectors, Count::ReadSectors],
        );
        copy
    }

    /// Copying `bytes` from the host.
    pub fn upload(bytes: u64) -> Self {
        let mut upload = Self::named("(upload)");
        upload.work[Count::BusBytes] = bytes as f64;
        upload
    }

    /// Copying `bytes` to the host, which waits for them.
    pub fn download(bytes: u64) -> Self {
        Self {
            name: "(download)".to_owned(),
            blocks_host: true,
            ..Self::upload(bytes)
        }
    }

    /// The host's waiting for all that it has queued.
    pub fn wait() -> Self {
        Self {
            blocks_host: true,
            ..Self::named("(wait)")
        }
    }

    /// Work that the host does by itself, while the card stands idle.
    pub fn host(time: Duration) -> Self {
        let mut host = Self {
            blocks_host: true,
            ..Self::named("(host)")
        };
        host.work[Count::HostNs] = time.as_nanos() as f64;
        host
    }

    /// Grows or shrinks every count, as if the launch did `factor` times as much.
    pub fn scale(&mut self, factor: f64) {
        self.work.0.iter_mut().for_each(|count| *count *= factor);
    }

    /// The time of [such work](Self::host).
    pub fn host_ms(&self) -> f64 {
        self.work[Count::HostNs] / 1e6
    }

    /// The blocks of its grid.
    pub fn blocks(&self) -> f64 {
        self.work[Count::Blocks]
    }

    /// Its PTX instructions, each counted once for a warp.
    pub fn warp_instructions(&self) -> f64 {
        self.work[Count::Instructions]
    }

    /// What its blocks move between their SMs and L2, in all its repeats.
    pub fn global_bytes(&self) -> f64 {
        let sectors = self.work[Count::L2ReadSectors] + self.work[Count::L2WriteSectors];
        self.repeats * sectors * f64::from(SECTOR_BYTES)
    }

    /// What each of its blocks takes of an SM.
    pub fn block(&self) -> Block {
        Block {
            threads: self.threads,
            registers: self.registers,
            shared_bytes: self.shared_bytes,
        }
    }

    pub(super) fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            threads: 0,
            registers: 0,
            shared_bytes: 0,
            blocks_host: false,
            repeats: 1.0,
            reuse_distance: 0.0,
            work: Work::default(),
        }
    }

    fn moves(&mut self, bytes: u64, lines: [Count; 2], sectors: [Count; 2]) {
        for count in lines
            .into_iter()
            .chain([Count::TouchedLines, Count::ColdLines])
        {
            self.work[count] += bytes.div_ceil(LINE_BYTES.into()) as f64;
        }
        for count in sectors {
            self.work[count] += bytes.div_ceil(SECTOR_BYTES.into()) as f64;
        }
    }
}
