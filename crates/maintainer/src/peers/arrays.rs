//! The array problems, each beside a library and a device copy of as many bytes.

use anyhow::{Context, Result, ensure};
use exercise::{Exercise, Plan, TUNED, Timing};
use gpu_common::{Clock, Device};

use super::libraries;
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

struct Pairing {
    problem: &'static str,
    case: &'static str,
    /// The library and the size to give it. With none, the peer is the copy.
    library: Option<(&'static str, usize)>,
    /// The least that must be read and written.
    bytes: usize,
    /// Our speed over the peer's.
    target: f64,
    goal: Goal,
}

#[derive(Clone, Copy)]
enum Goal {
    OfPeer(f64),
    OfCopy(f64),
}

const M: usize = 1_000_000;
/// The warm-ups' two timed cases, by name and by size.
const LINE: &str = "40000000";
const LEN: usize = 40 * M;
const SQUARE: &str = "8192x8192";
const SIDE: usize = 8192;

/// This problem's host function returns its count, where the library leaves it on the card.
const RETURNS_A_COUNT: &str = "find_repeats";

const PAIRINGS: &[Pairing] = &[
    Pairing {
        problem: "saxpy",
        case: "100000000",
        library: Some(("cuBLAS", 100 * M)),
        bytes: 1200 * M,
        target: 1.05,
        goal: Goal::OfCopy(1.0),
    },
    scan("1000000", M, 1.0),
    scan("10000000", 10 * M, 1.05),
    scan("20000000", 20 * M, 1.05),
    scan("40000000", 40 * M, 1.05),
    scan("400000000", 400 * M, 1.05),
    // One random digit in ten equals the next.
    Pairing {
        problem: RETURNS_A_COUNT,
        case: "40000000",
        library: Some(("CUB", 40 * M)),
        bytes: 176 * M,
        target: 1.5,
        goal: Goal::OfCopy(0.9),
    },
    level_with("CUB", "reduce", 4),
    level_with("CUB", "inclusive_scan", 8),
    level_with("Thrust", "gather", 12),
    level_with("Thrust", "scatter", 12),
    Pairing {
        case: SQUARE,
        library: Some(("cuBLAS", SIDE)),
        bytes: 8 * SIDE * SIDE,
        ..level_with("cuBLAS", "transpose", 8)
    },
    streaming("vector_add", LINE, 12 * LEN),
    streaming("map", LINE, 8 * LEN),
    streaming("stencil", LINE, 8 * LEN),
    streaming("grayscale", SQUARE, 4 * SIDE * SIDE),
    streaming("blur", SQUARE, 2 * SIDE * SIDE),
];

const fn scan(case: &'static str, n: usize, target: f64) -> Pairing {
    Pairing {
        problem: "scan",
        case,
        library: Some(("CUB", n)),
        bytes: 8 * n,
        target,
        goal: Goal::OfCopy(0.95),
    }
}

const fn level_with(library: &'static str, problem: &'static str, bytes_each: usize) -> Pairing {
    Pairing {
        problem,
        case: LINE,
        library: Some((library, LEN)),
        bytes: bytes_each * LEN,
        target: 0.95,
        goal: Goal::OfPeer(1.0),
    }
}

const fn streaming(problem: &'static str, case: &'static str, bytes: usize) -> Pairing {
    Pairing {
        problem,
        case,
        library: None,
        bytes,
        target: 0.75,
        goal: Goal::OfCopy(0.95),
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pairing_names_a_case_and_a_tuned_solution() {
        let course: [&dyn Exercise; 13] = [
            &patterns::VECTOR_ADD,
            &patterns::MAP,
            &patterns::GATHER,
            &patterns::SCATTER,
            &patterns::STENCIL,
            &patterns::TRANSPOSE,
            &patterns::REDUCE,
            &patterns::INCLUSIVE_SCAN,
            &imaging::GRAYSCALE,
            &imaging::BLUR,
            &saxpy::Saxpy,
            &scan::Scan,
            &scan::FindRepeats,
        ];
        for pairing in PAIRINGS {
            let exercise = course
                .iter()
                .find(|it| it.info().name == pairing.problem)
                .expect(pairing.problem);
            assert_eq!(exercise.require_case(pairing.case), Ok(()));
            assert!(exercise.has_solution(TUNED), "{}", pairing.problem);
        }
    }
}
