//! The array problems, each beside a library and a device copy of as many bytes.

use anyhow::{Context, Result, ensure};
use exercise::{Exercise, Plan, TUNED, Timing};
use gpu_common::{Clock, Device};

use super::libraries;
use super::pairings::{Goal, PAIRINGS, Pairing, Peer, RETURNS_A_COUNT};
use super::row::Row;

/// Times every pairing whose problem is among `exercises`.
pub(super) fn compare(card: &Device, exercises: &[&dyn Exercise], seed: u32) -> Result<Vec<Row>> {
    let entered = |pairing: &'static Pairing| {
        Some((
            pairing,
            *exercises
                .iter()
                .find(|it| it.info().name == pairing.problem)?,
        ))
    };
    let mut pairings: Vec<_> = PAIRINGS.iter().filter_map(entered).collect();
    let (mut of_toolkit, mut of_pytorch) = (Vec::new(), Vec::new());
    for (pairing, _) in &pairings {
        match pairing.peer {
            Peer::Copy => {}
            Peer::Toolkit(_, sizes) => of_toolkit.push((pairing.problem, sizes)),
            Peer::PyTorch(_, job) => of_pytorch.push((job, pairing.case)),
        }
    }
    let mut toolkit_times = libraries::time_toolkit(&of_toolkit)?.into_iter();
    let mut pytorch_times = libraries::time_pytorch(&of_pytorch)?.into_iter();
    if pytorch_times.as_slice().is_empty() {
        pairings.retain(|(pairing, _)| !matches!(pairing.peer, Peer::PyTorch(..)));
    }

    let mut rows = Vec::new();
    // A case that has several peers is timed once.
    for alike in pairings.chunk_by(|(a, _), (b, _)| (a.problem, a.case) == (b.problem, b.case)) {
        let (first, exercise) = alike[0];
        eprintln!("Timing {} {}", first.problem, first.case);
        let ms = time_tuned(card, exercise, first.case, seed)?;
        let copy_ms = time_copy(card, first.bytes)?;
        let read_back_ms = (first.problem == RETURNS_A_COUNT).then(|| time_read_back(card));
        let read_back_ms = read_back_ms.transpose()?;
        rows.extend(alike.iter().filter_map(|(pairing, _)| {
            let (peer, peer_ms) = match pairing.peer {
                Peer::Copy => ("device copy", copy_ms),
                Peer::Toolkit(name, _) => (name, toolkit_times.next()?),
                Peer::PyTorch(name, _) => (name, pytorch_times.next()?),
            };
            Some(Row {
                problem: pairing.problem,
                case: pairing.case,
                ms,
                peer,
                peer_ms,
                copy_ms: Some(copy_ms),
                read_back_ms,
                target_ms: Some(peer_ms / pairing.target),
                goal_ms: Some(match pairing.goal {
                    Goal::OfPeer(speed) => peer_ms / speed,
                    Goal::OfCopy(speed) => copy_ms / speed,
                }),
                ..Row::default()
            })
        }));
    }
    Ok(rows)
}

fn time_tuned(card: &Device, exercise: &dyn Exercise, case: &str, seed: u32) -> Result<f64> {
    let measurement = exercise.time(
        card,
        &[exercise.entry(TUNED)?],
        case,
        Plan::new(Clock::Events, seed),
    )?;
    let name = exercise.info().name;
    let (timing, verdict) = measurement.entries.into_iter().next().unwrap_or_default();
    ensure!(
        verdict.is_some_and(|verdict| verdict.is_correct()),
        "the tuned {name} failed on {case}; see why with `check {name} --solution tuned --case {case}`"
    );
    Ok(timing
        .with_context(|| format!("the tuned {name} was not timed"))?
        .ms)
}

/// A copy reads half of `bytes` and writes the other half.
fn time_copy(card: &Device, bytes: usize) -> Result<f64> {
    let words = exercise::random::values(bytes / 8, 1, 0, |rng| rng.u32(..10));
    let (from, to) = (
        card.upload("from", &words)?,
        card.buffer("to", words.len())?,
    );
    Ok(Timing::repeat(21, || card.time(Clock::Events, || card.copy(*to, *from)))?.ms)
}

/// Copies one `int` from an idle card to ordinary memory.
fn time_read_back(card: &Device) -> Result<f64> {
    let count = card.upload("count", &[0_i32])?;
    let read = || card.read(*count).map(drop);
    Ok(Timing::repeat(21, || card.time(Clock::Host, read))?.ms)
}
