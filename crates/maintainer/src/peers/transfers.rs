//! saxpy with its transfers overlapped, beside the plain pinned sequence and the bus's own limits.

use anyhow::Result;
use exercise::{Exercise, Problem, Program, TUNED, Timing};
use gpu_common::{Clock, Device, HostMemory};
use saxpy::{Saxpy, Transfers, round_trip};

use super::row::Row;

pub(super) fn compare(card: &Device, seed: u32) -> Result<[Row; 2]> {
    eprintln!("Timing saxpy with transfers");
    let program = Program::load(&Saxpy, card, &(&Saxpy as &dyn Exercise).entry(TUNED)?)?;
    let input = Saxpy::input(&(LEN, 2.0), seed);
    let pinned_ms = round_trip(card, &program, &input, Transfers::Pinned)?.ms;
    let ms = round_trip(card, &program, &input, Transfers::Overlapped)?.ms;
    let (upload_ms, both_ways_ms) = time_bus(card, &program)?;

    let beside = |peer, peer_ms| Row {
        problem: "saxpy",
        case: "with transfers",
        ms,
        peer,
        peer_ms,
        ..Row::default()
    };
    Ok([
        Row {
            copy_ms: Some(upload_ms),
            target_ms: Some(pinned_ms / TARGET_SPEED_UP),
            goal_ms: Some(upload_ms),
            ..beside("no overlap", pinned_ms)
        },
        beside("bus, both ways", both_ways_ms),
    ])
}

const LEN: usize = 100_000_000;
const TARGET_SPEED_UP: f64 = 1.25;

/// Times the upload alone, and then with the download beside it, waiting for nothing. How much
/// the two slow each other depends on the host, and limits what any overlap can gain.
fn time_bus(card: &Device, program: &Program<Saxpy>) -> Result<(f64, f64)> {
    let host_array = |len| card.host_buffer::<f32>(len, HostMemory::Pinned);
    let (host_inputs, host_result) = (host_array(2 * LEN)?, host_array(LEN)?);
    let (inputs, result) = (card.buffer("inputs", 2 * LEN)?, card.buffer("result", LEN)?);
    let launcher = program.module().launcher();
    let (up, down) = (launcher.new_stream()?, launcher.new_stream()?);

    let upload = || up.upload(*inputs, &host_inputs);
    let both_ways = || upload().and_then(|()| down.download(&host_result, *result));
    Ok((
        Timing::repeat(5, || card.time(Clock::Host, upload))?.ms,
        Timing::repeat(5, || card.time(Clock::Host, both_ways))?.ms,
    ))
}
