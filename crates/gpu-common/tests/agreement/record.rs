//! Records the fixtures again, in two steps so that only the first needs a card.
//! `docs/contributor/agreement.md` gives the commands.

use std::fs;
use std::path::PathBuf;

use gpu_common::{Device, Nvrtc};

use crate::corpus::{self, Build, Column};
use crate::inputs::{THREADS, inputs};
use crate::{TOPICS, fixture};

/// Saves every value that the card gives.
#[test]
#[ignore = "needs a card"]
fn capture() {
    let card = Device::card().unwrap();
    fs::create_dir_all(captured("")).unwrap();
    let origin = format!(
        "{} with NVRTC {}",
        card.properties().name,
        Nvrtc::get().unwrap().version()
    );
    fs::write(captured("origin"), origin).unwrap();
    for build in Build::BOTH {
        for (kernel, columns) in TOPICS
            .iter()
            .flat_map(|topic| corpus::run(&card, topic, build))
        {
            let values: Vec<u64> = columns
                .into_iter()
                .flat_map(|column| column.values)
                .collect();
            fs::write(
                captured(&format!("{kernel}.{build:?}")),
                bytemuck::cast_slice(&values),
            )
            .unwrap();
        }
    }
}

/// Writes the fixtures from a capture, and compares the simulator with the whole of it.
#[test]
#[ignore = "needs a capture"]
fn condense() {
    let origin = fs::read_to_string(captured("origin")).unwrap();
    let mut tally = Tally::default();
    for topic in TOPICS {
        let [optimised, debug] = Build::BOTH.map(|build| {
            let simulated = corpus::run(&build.simulator(), topic, build).into_iter();
            let of_card = simulated.map(|(kernel, ours)| {
                let theirs = read_capture(&kernel, build, &ours);
                tally.compare(&format!("{kernel}, {build:?}, {topic}.cu"), &ours, &theirs);
                (kernel, theirs)
            });
            of_card.collect::<Vec<_>>()
        });
        let mut debug: std::collections::HashMap<_, _> = debug.into_iter().collect();
        let both = optimised.into_iter().map(|(kernel, columns)| {
            let builds = [columns, debug.remove(&kernel).unwrap()];
            (kernel, builds)
        });
        fixture::write(topic, &origin, &both.collect::<Vec<_>>());
    }
    println!("{tally:#?}");
    assert_eq!(tally.disagreeing, 0);
}

/// The card prints straight to standard output.
#[test]
#[ignore = "needs a card"]
fn printed() {
    corpus::print(&Device::card().unwrap(), Build::Optimised);
}

/// For Nsight Compute to watch.
#[test]
#[ignore = "needs a card"]
fn profiled() {
    corpus::run_counted(&Device::card().unwrap());
}

fn captured(file: &str) -> PathBuf {
    std::env::temp_dir().join("gpulab-capture").join(file)
}

fn read_capture(kernel: &str, build: Build, like: &[Column]) -> Vec<Column> {
    let bytes = fs::read(captured(&format!("{kernel}.{build:?}"))).unwrap();
    let values: Vec<u64> = bytemuck::pod_collect_to_vec(&bytes);
    assert_eq!(
        values.len(),
        like.len() * THREADS,
        "{kernel} has changed since the capture"
    );
    let columns = like.iter().zip(values.chunks(THREADS));
    columns
        .map(|(column, values)| Column {
            note: column.note,
            values: values.to_vec(),
        })
        .collect()
}

/// Counts of values, over both builds.
#[derive(Debug, Default)]
struct Tally {
    exact: usize,
    approximate: usize,
    approximate_yet_identical: usize,
    disagreeing: usize,
}

impl Tally {
    fn compare(&mut self, place: &str, ours: &[Column], theirs: &[Column]) {
        let inputs = inputs();
        for (index, (Column { note, values: ours }, Column { values: theirs, .. })) in
            ours.iter().zip(theirs).enumerate()
        {
            if note.is_exact() {
                self.exact += THREADS;
            } else {
                self.approximate += THREADS;
                let identical = ours
                    .iter()
                    .zip(theirs)
                    .filter(|&(&a, &b)| note.canonical(a) == note.canonical(b));
                self.approximate_yet_identical += identical.count();
            }
            let wrong: Vec<_> = (0..THREADS)
                .filter(|&at| !note.agrees(ours[at], theirs[at]))
                .collect();
            self.disagreeing += wrong.len();
            for &at in wrong.iter().step_by(wrong.len().div_ceil(4).max(1)) {
                let (line, count) = (note.line, wrong.len());
                let values = format!("simulator {:x}, card {:x}", ours[at], theirs[at]);
                println!(
                    "{place}:{line}, column {index} ({count} differ): {values} for {}",
                    inputs[at]
                );
            }
        }
    }
}
