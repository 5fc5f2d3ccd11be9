//! The array problems, each beside a library and a device copy of as many bytes.

use anyhow::{Context, Result, ensure};
use exercise::{Exercise, Plan, TUNED, Timing};
use gpu_common::{Clock, Device};

use super::libraries;
use super::pairings::{Goal, PAIRINGS, Pairing, RETURNS_A_COUNT};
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
    let pairings: Vec<_> = PAIRINGS.iter().filter_map(entered).collect();
    let requests: Vec<_> = pairings
        .iter()
        .filter_map(|(pairing, _)| Some((pairing.problem, pairing.library?.1)))
        .collect();
    let mut library_times = libraries::time(&requests)?.into_iter();

    let run = |(pairing, exercise): (&Pairing, &dyn Exercise)| {
        eprintln!("Timing {} {}", pairing.problem, pairing.case);
        let ms = time_tuned(card, exercise, pairing.case, seed)?;
        let copy_ms = time_copy(card, pairing.bytes)?;
        let read_back_ms = (pairing.problem == RETURNS_A_COUNT).then(|| time_read_back(card));
        let library = pairing
            .library
            .and_then(|(name, _)| Some((name, library_times.next()?)));
        let (peer, peer_ms) = library.unwrap_or(("device copy", copy_ms));
        Ok(Row {
            problem: pairing.problem,
            case: pairing.case,
            ms,
            peer,
            peer_ms,
            copy_ms: Some(copy_ms),
            read_back_ms: read_back_ms.transpose()?,
            target_ms: Some(peer_ms / pairing.target),
            goal_ms: Some(match pairing.goal {
                Goal::OfPeer(speed) => peer_ms / speed,
                Goal::OfCopy(speed) => copy_ms / speed,
            }),
            ..Row::default()
        })
    };
    pairings.into_iter().map(run).collect()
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
