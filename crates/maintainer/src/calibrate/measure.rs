//! Turns the benchmarks' times into each figure of a profile.

use gpu_common::model::{
    Atomics, CardProfile, Cost, Instructions, LaunchCosts, LineCost, MemoryLevel,
};
use gpu_common::{Clock, Result, Shape};

use super::bench::{Bench, LINE_BYTES};

/// `STEPS` of `benchmarks.cu`.
const CHAIN_STEPS: f64 = 32.0;
/// In the sweeps of whole lines.
const THREADS_A_LINE: u32 = 8;
/// The usual block. Barriers are timed at this size.
const BLOCK: u32 = 256;
/// The blocks for each SM in a grid that is to fill the card. It is whole waves on every card.
const BLOCKS_PER_SM: u32 = 24;
/// Lines that any L2 holds, and that one pass of `walk` brings in.
const WALKED_IN_L2: u32 = 2048;
/// The smaller of the two copies that time the bus.
const COPIED_WORDS: u32 = 1 << 20;

pub(super) fn card(bench: &Bench<'_>) -> Result<CardProfile> {
    let properties = bench.card.properties();
    // An idle card runs slowly at first.
    chain(bench, "chain_divide")?;
    let cached_lines = (properties.l2_bytes / LINE_BYTES / 4) as u32;
    let l2 = memory_level(bench, cached_lines, WALKED_IN_L2)?;
    let dram = memory_level(bench, bench.lines(), bench.lines())?;
    Ok(CardProfile {
        format: CardProfile::FORMAT,
        name: properties.name.clone(),
        capability: properties.capability,
        multiprocessors: properties.multiprocessors,
        instructions: instructions(bench)?,
        l2_bytes: usable_l2_bytes(bench, f64::midpoint(l2.read.whole_ns, dram.read.whole_ns))?,
        l2,
        dram,
        atomics: atomics(bench, cached_lines)?,
        launch: launch_costs(bench)?,
    })
}

fn full_grid(bench: &Bench<'_>) -> Shape {
    Shape::new(
        bench.card.properties().multiprocessors * BLOCKS_PER_SM,
        BLOCK,
    )
}

fn instructions(bench: &Bench<'_>) -> Result<Instructions> {
    Ok(Instructions {
        float: chain(bench, "chain_float")?,
        logic: chain(bench, "chain_logic")?,
        special: chain(bench, "chain_special")?,
        double: chain(bench, "chain_double")?,
        divide: chain(bench, "chain_divide")?,
        integer_divide: chain(bench, "chain_integer_divide")?,
        shuffle: chain(bench, "chain_shuffle")?,
        shared: chain(bench, "chain_shared")?,
        l1: chain(bench, "chain_l1")?,
        barrier: chain(bench, "chain_barrier")?,
        branch: chain(bench, "chain_branch")?,
        tensor: Some(chain(bench, "chain_tensor")?),
    })
}

fn chain(bench: &Bench<'_>, kernel: &str) -> Result<Cost> {
    let step_ns = |shape, rounds| {
        Ok(bench.round_ns(kernel, shape, rounds, None)? / CHAIN_STEPS) as Result<f64>
    };
    let alone = Shape::new(1, if kernel == "chain_barrier" { BLOCK } else { 32 });
    Ok(Cost {
        busy_ns: rounded(step_ns(full_grid(bench), 64)? / f64::from(BLOCKS_PER_SM * BLOCK / 32)),
        latency_ns: rounded(step_ns(alone, 512)?),
    })
}

/// Sweeps `lines` lines for the speeds, and walks through `walked` lines for the latency.
fn memory_level(bench: &Bench<'_>, lines: u32, walked: u32) -> Result<MemoryLevel> {
    let cost = |whole, lone| -> Result<LineCost> {
        Ok(LineCost {
            whole_ns: whole_line_ns(bench, whole, lines)?,
            lone_ns: thread_ns(bench, lone, lines)?,
        })
    };
    Ok(MemoryLevel {
        latency_ns: rounded(bench.round_ns("walk", Shape::new(1, 1), 2048, Some(walked))?),
        read: cost("read_whole", "read_lone")?,
        write: cost("write_whole", "write_lone")?,
    })
}

/// One wave, so that the grid moves through memory as one.
fn sweeping_blocks(bench: &Bench<'_>) -> u32 {
    bench.card.properties().multiprocessors * 4
}

/// The card's time for one thread's round of a sweep.
fn thread_ns(bench: &Bench<'_>, kernel: &str, lines: u32) -> Result<f64> {
    let blocks = sweeping_blocks(bench);
    let round_ns = bench.round_ns(kernel, Shape::new(blocks, BLOCK), 256, Some(lines))?;
    Ok(rounded(round_ns / f64::from(blocks * BLOCK)))
}

/// It keeps to whole rounds, so that a line has one owner and no block finds another's in the cache.
fn whole_line_ns(bench: &Bench<'_>, kernel: &str, lines: u32) -> Result<f64> {
    let in_a_round = sweeping_blocks(bench) * BLOCK / THREADS_A_LINE;
    let lines = (lines / in_a_round).max(1) * in_a_round;
    Ok(rounded(
        f64::from(THREADS_A_LINE) * thread_ns(bench, kernel, lines)?,
    ))
}

/// The largest array, in sixteenths of the stated size of L2, whose lines take under `limit_ns`.
fn usable_l2_bytes(bench: &Bench<'_>, limit_ns: f64) -> Result<u64> {
    let sixteenth = bench.card.properties().l2_bytes / 16;
    for bytes in (5..=16).map(|sixteenths| sixteenths * sixteenth) {
        if whole_line_ns(bench, "read_whole", (bytes / LINE_BYTES) as u32)? > limit_ns {
            return Ok(bytes - sixteenth);
        }
    }
    Ok(16 * sixteenth)
}

fn atomics(bench: &Bench<'_>, cached_lines: u32) -> Result<Atomics> {
    let blocks = bench.card.properties().multiprocessors * 8;
    let round_ns = bench.round_ns("add_to_one_word", Shape::new(blocks, 1), 256, None)?;
    Ok(Atomics {
        spread_ns: thread_ns(bench, "add_spread", cached_lines)?,
        same_word_ns: rounded(round_ns / f64::from(blocks)),
    })
}

fn launch_costs(bench: &Bench<'_>) -> Result<LaunchCosts> {
    let empty =
        |blocks: u32, threads: u32| bench.launch("nothing", Shape::new(blocks, threads), 0, None);
    let many = |launches| (0..launches).try_for_each(|_| empty(1, 32));
    let read = |_| bench.card.read(bench.zeros.slice(0..1)).map(drop);
    let on_host = vec![0; 3 * COPIED_WORDS as usize];
    let write = |words: u32| {
        bench.card.write(
            bench.zeros.slice(0..words as usize),
            &on_host[..words as usize],
        )
    };
    let block_ns =
        |threads| bench.slope_ns(Clock::Events, 100_000, |blocks| empty(blocks, threads));
    Ok(LaunchCosts {
        round_trip_ns: rounded(bench.median_ns(Clock::Host, || many(1))?),
        host_ns: rounded(bench.slope_ns(Clock::Host, 32, many)?),
        // So few that all are queued before the events' clock starts.
        gap_ns: rounded(bench.slope_ns(Clock::Events, 6, many)?),
        block_ns: rounded(block_ns(32)?),
        warp_ns: rounded(block_ns(1024)? / 32.0),
        read_back_ns: rounded(
            bench.slope_ns(Clock::Host, 8, |count| (0..count).try_for_each(read))?,
        ),
        bus_byte_ns: rounded(bench.slope_ns(Clock::Host, COPIED_WORDS, write)? / 4.0),
    })
}

/// Keeps four significant digits, which is more than a second run repeats.
fn rounded(figure: f64) -> f64 {
    format!("{figure:.3e}").parse().unwrap_or(figure)
}
