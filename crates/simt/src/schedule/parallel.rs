//! Runs blocks on all cores, on the bet that they are independent.
//!
//! Each core takes blocks in rising order. If no word that one core wrote was touched by another,
//! everything is just as the serial schedule would have left it. Anything else loses the bet.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use rayon::prelude::*;

use crate::Monitor;
use crate::exec::{Block, Executor, Turn};
use crate::observe::Observer;

/// A block that runs this many instructions may never end, which is for the serial schedule to say.
const LONGEST_BLOCK: u64 = 30_000_000;

/// A core takes about this share of its blocks at a time, so that all finish together.
const BATCHES_PER_CORE: u64 = 32;

/// What the cores share.
struct Progress<'a> {
    monitor: &'a Monitor,
    next_block: AtomicU64,
    batch: u64,
    instructions: AtomicU64,
    budget: u64,
    is_lost: AtomicBool,
}

/// Tells whether every block ran to its end within `budget`, with no observer objecting.
pub(super) fn run<O: Observer + Send>(
    executors: &mut [Executor<O>],
    budget: u64,
    monitor: &Monitor,
) -> bool {
    let blocks = executors[0].launch.shape.blocks();
    let progress = Progress {
        monitor,
        next_block: AtomicU64::new(0),
        batch: blocks.div_ceil(executors.len() as u64 * BATCHES_PER_CORE),
        instructions: AtomicU64::new(0),
        budget,
        is_lost: AtomicBool::new(false),
    };
    executors.par_iter_mut().for_each(|executor| {
        if !run_core(executor, &progress) {
            progress.is_lost.store(true, Relaxed);
        }
    });
    !progress.is_lost.into_inner()
}

fn run_core<O: Observer>(executor: &mut Executor<O>, progress: &Progress) -> bool {
    let blocks = executor.launch.shape.blocks();
    let mut room = None;
    loop {
        let first = progress.next_block.fetch_add(progress.batch, Relaxed);
        if first >= blocks {
            return true;
        }
        let (block, start) = (
            room.get_or_insert_with(|| executor.new_block()),
            executor.log.instructions,
        );
        let left = progress
            .budget
            .saturating_sub(progress.instructions.load(Relaxed));
        for index in first..blocks.min(first + progress.batch) {
            executor.budget = executor.log.instructions + LONGEST_BLOCK;
            if !run_block(executor, block, index as u32, progress)
                || executor.log.instructions - start > left
            {
                return false;
            }
        }
        let spent = executor.log.instructions - start;
        if progress.instructions.fetch_add(spent, Relaxed) + spent > progress.budget {
            return false;
        }
    }
}

fn run_block<O: Observer>(
    executor: &mut Executor<O>,
    block: &mut Block<O::Block>,
    index: u32,
    progress: &Progress,
) -> bool {
    executor.start(block, index);
    loop {
        let turn = executor.run_turn(block);
        match turn {
            _ if executor.observer.objects() || progress.is_lost.load(Relaxed) => return false,
            _ if progress.monitor.is_cancelled() => return false,
            Ok(Turn::Finished) => {
                progress.monitor.finish_blocks(1);
                return true;
            }
            Ok(Turn::Paused) => {}
            Ok(Turn::CallsHost) | Err(_) => return false,
        }
    }
}
