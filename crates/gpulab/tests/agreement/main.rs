//! Every solution gives on the simulator what it gave on a card. `docs/contributor/agreement.md` has the method.

mod fixture;
mod run;

use gpu_common::{Device, Nvrtc, Simulation};

use self::fixture::Fixture;
use self::run::{Output, TOLERANCE, every_solution};

#[test]
fn every_solution_gives_the_cards_bits() {
    let fixture = Fixture::read();
    let mut differing = Vec::new();
    for solution in every_solution() {
        let recorded = fixture.cases_of(&solution.name);
        let outputs = solution.run(&Device::simulator(Simulation::FAST));
        for (case, word) in recorded {
            let output = outputs.iter().find(|output| output.case == *case);
            if !output.is_some_and(|output| fixture::agrees(output, word)) {
                differing.push(format!("{} on {case}", solution.name));
            }
        }
    }
    assert!(differing.is_empty(), "{differing:#?}");
}

/// Writes the fixture, after comparing every value of both of the simulator's builds with the card's.
#[test]
#[ignore = "needs a card"]
fn record() {
    let card = Device::card().unwrap();
    let (mut tally, mut recorded) = (Tally::default(), Vec::new());
    for solution in every_solution() {
        let theirs = solution.run(&card);
        for simulation in [Simulation::FAST, Simulation::CHECKED] {
            let ours = solution.run(&Device::simulator(simulation));
            for (ours, theirs) in ours.iter().zip(&theirs) {
                tally.compare(&solution.name, ours, theirs);
            }
        }
        recorded.push((solution.name, theirs));
    }
    let nvrtc = Nvrtc::get().unwrap().version();
    let origin = format!("{} with NVRTC {nvrtc}", card.properties().name);
    fixture::write(&origin, &recorded);
    println!("{} solutions: {tally:#?}", recorded.len());
    assert!(tally.exact_yet_different == 0 && tally.largest_difference <= TOLERANCE);
}

/// Counts of values, over both builds.
#[derive(Debug, Default)]
struct Tally {
    exact: usize,
    exact_yet_different: usize,
    approximate: usize,
    approximate_yet_identical: usize,
    largest_difference: f32,
}

impl Tally {
    fn compare(&mut self, solution: &str, ours: &Output, theirs: &Output) {
        assert_eq!(ours.bits.len(), theirs.bits.len());
        let pairs = || ours.bits.iter().copied().zip(theirs.bits.iter().copied());
        let different = pairs().filter(|(a, b)| a != b).count();
        if ours.is_exact {
            self.exact += ours.bits.len();
            self.exact_yet_different += different;
            if different > 0 {
                println!("{solution} on {}: {different} values differ", ours.case);
            }
        } else {
            self.approximate += ours.bits.len();
            self.approximate_yet_identical += ours.bits.len() - different;
            let differences = pairs().map(|(a, b)| run::difference(a, b));
            self.largest_difference = differences.fold(self.largest_difference, f32::max);
        }
    }
}
