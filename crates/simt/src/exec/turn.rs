//! Starts a block, and runs it a turn at a time.

use super::block::{BARRIERS, Common, Whereabouts};
use super::warp::{Pace, Path, Warp};
use super::{Block, Executor, Stop, Turn, inputs};
use crate::observe::Observer;
use crate::registers::{ALL_LANES, LANES};

impl<O: Observer> Executor<'_, O> {
    pub(crate) fn new_block(&self) -> Block<O::Block> {
        let threads = self.launch.shape.block_threads() as usize;
        let new_warp = |index| {
            let registers = inputs::registers(self.launch, index);
            Warp {
                first_predicates: registers.predicates.clone(),
                registers,
                threads: ALL_LANES >> (LANES - (threads - index * LANES).min(LANES)),
                ..Warp::default()
            }
        };
        Block {
            warps: (0..self.launch.warps()).map(new_warp).collect(),
            common: Common {
                index: 0,
                shared: vec![0; self.launch.shared_bytes().div_ceil(4) as usize],
                arrivals: [0; BARRIERS],
                clock_start: 0,
                is_due: false,
                watched: O::Block::default(),
            },
        }
    }

    /// Sets `block` up as the `index`th of the grid. Nothing of the block before shows through.
    pub(crate) fn start(&mut self, block: &mut Block<O::Block>, index: u32) {
        let kernel = self.launch.kernel;
        for (number, warp) in block.warps.iter_mut().enumerate() {
            warp.id = crate::shape::WarpId {
                block: index,
                index: number,
            };
            warp.live = warp.threads;
            warp.ready.push(Path {
                segment: kernel.entry,
                mask: warp.live,
            });
            warp.local.resize(kernel.local_bytes as usize / 4);
            warp.local.fill([0; LANES]);
            if !kernel.subroutines.is_empty() {
                warp.stacks.iter_mut().for_each(Vec::clear);
            }
            warp.misled = 0;
            warp.pace = Pace::default();
        }
        kernel.cpu.vectorize(
            #[inline(always)]
            || inputs::reset(self.launch, index, &mut block.warps),
        );
        let common = &mut block.common;
        common.shared.fill(0);
        (common.index, common.arrivals, common.clock_start) =
            (index, [0; BARRIERS], self.log.instructions);
        self.observer.begin_block(&mut common.watched, index);
    }

    /// Runs the block's warps in rotation until it ends or should let others run.
    pub(crate) fn run_turn(&mut self, block: &mut Block<O::Block>) -> Result<Turn, Stop> {
        self.launch.kernel.cpu.vectorize(
            #[inline(always)]
            move || self.rotate(block),
        )
    }

    #[inline(always)]
    fn rotate(&mut self, block: &mut Block<O::Block>) -> Result<Turn, Stop> {
        block.common.is_due = false;
        loop {
            let changes = self.log.changes;
            let (mut live, mut can_run) = (0, false);
            let (last, is_reordered) = (block.warps.len() - 1, self.launch.is_reordered);
            for place in 0..block.warps.len() {
                let warp = &mut block.warps[if is_reordered { last - place } else { place }];
                self.run_warp(warp, &mut block.common)?;
                live |= warp.live;
                can_run |= warp.can_run();
            }
            if live == 0 {
                return Ok(Turn::Finished);
            }
            if block.warps[0].at_host_call.is_some() {
                return Ok(Turn::CallsHost);
            }
            let released = self.release_barriers(block);
            if !released && !can_run {
                return Err(self.report_deadlock(block));
            }
            if block.common.is_due || !released && changes == self.log.changes {
                return Ok(Turn::Paused);
            }
        }
    }

    /// Where the block's unfinished threads are, those that can still run first.
    pub(crate) fn whereabouts(&self, block: &Block<O::Block>) -> Vec<Whereabouts> {
        let mut found: Vec<Whereabouts> = Vec::new();
        for warp in &block.warps {
            let lists = [
                (&warp.asleep, false),
                (&warp.ready, false),
                (&warp.at_collective, true),
                (&warp.at_barrier, true),
            ];
            for (path, waits) in lists
                .into_iter()
                .flat_map(|(paths, waits)| paths.iter().rev().map(move |path| (path, waits)))
            {
                let threads = path.mask.count_ones();
                match found
                    .iter_mut()
                    .find(|known| (known.segment, known.waits) == (path.segment, waits))
                {
                    Some(known) => known.threads += threads,
                    None => found.push(Whereabouts {
                        segment: path.segment,
                        place: self.launch.kernel.segment(path.segment).place,
                        waits,
                        first: warp.id.thread(path.mask.trailing_zeros() as usize),
                        threads,
                    }),
                }
            }
        }
        found.sort_by_key(|whereabouts| whereabouts.waits);
        found
    }
}
