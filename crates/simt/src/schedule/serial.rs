//! The one true schedule: blocks run in order, each to its end unless it waits for another.

use diagnostic::{Kind, Thread, text};

use super::hang::{Watchdog, report_hang};
use crate::exec::{Executor, Stop, Turn};
use crate::limits::MAX_WAITING_LOCAL_BYTES;
use crate::observe::Observer;
use crate::{Finding, Monitor};

/// Runs the whole grid, unless it is stopped or the observer objects. The card has `room` for so
/// many blocks at once.
pub(crate) fn run<O: Observer>(
    executor: &mut Executor<O>,
    room: u32,
    monitor: &Monitor,
) -> Result<(), Stop> {
    let launch = executor.launch;
    let mut unstarted = 0..launch.shape.blocks() as u32;
    let local_bytes = u64::from(launch.kernel.local_bytes) * launch.shape.block_threads();
    let affordable = (MAX_WAITING_LOCAL_BYTES / local_bytes.max(1)).max(1);
    let is_short_of_memory = affordable < u64::from(room).min(launch.shape.blocks());
    let room = affordable.min(room.into()) as usize;
    let (mut resident, mut spare) = (Vec::new(), Vec::new());
    let mut watchdog = Watchdog::default();
    let mut wanted = 1;
    while !executor.observer.objects() && !monitor.is_cancelled() {
        for index in unstarted.by_ref().take(wanted - resident.len()) {
            check_budget(executor, index)?;
            let mut block = spare.pop().unwrap_or_else(|| executor.new_block());
            executor.start(&mut block, launch.block_to_start(index));
            resident.push(block);
        }
        if resident.is_empty() {
            break;
        }
        let (before, polls) = (resident.len(), executor.log.polls);
        for mut block in std::mem::take(&mut resident) {
            match executor.run_turn(&mut block)? {
                Turn::Finished => spare.push(block),
                Turn::Paused | Turn::CallsHost => resident.push(block),
            }
        }
        monitor.finish_blocks((before - resident.len()) as u64);

        // Blocks that are all watching device memory may be waiting for one that has not started.
        let is_stalled = resident.len() == before;
        let may_grow =
            is_stalled && executor.log.polls != polls && before < room && !unstarted.is_empty();
        wanted = if may_grow {
            (2 * before).min(room)
        } else {
            resident.len().max(1)
        };
        if may_grow || !is_stalled {
            watchdog = Watchdog::default();
        } else if watchdog.sees_a_cycle(&resident, executor.log.global_changes) {
            if is_short_of_memory && executor.log.polls != polls && !unstarted.is_empty() {
                let most = text::size(MAX_WAITING_LOCAL_BYTES);
                let what = format!(
                    "still waiting when its blocks had filled the {most} of local memory that they may hold"
                );
                return Err(give_up(executor, unstarted.start, &what));
            }
            return Err(report_hang(
                executor,
                &resident[0],
                resident.len(),
                unstarted.len(),
            ));
        }
    }
    Ok(())
}

/// A kernel with no loops is checked only here, between its blocks.
fn check_budget<O: Observer>(executor: &mut Executor<O>, block: u32) -> Result<(), Stop> {
    if executor.log.instructions <= executor.budget {
        return Ok(());
    }
    let what = "still running when the budget of instructions ran out";
    Err(give_up(executor, block, what))
}

/// Stops at a limit of the simulator's own, before `block` has started.
fn give_up<O: Observer>(executor: &mut Executor<O>, block: u32, what: &str) -> Stop {
    let (kernel, blocks) = (executor.launch.kernel, executor.launch.shape.blocks());
    let place = kernel.segment(kernel.entry).place;
    let message = format!("`{}` was {what}", kernel.name);
    let finding = Finding::new(
        Kind::Timeout,
        message,
        kernel.place(place),
        format!("{block} of {blocks} blocks had started"),
    )
    .by(Thread { block: 0, index: 0 });
    executor.log.stop(finding, place, block)
}
