//! Holds the race check to a plain, slow model of happens-before, on small random kernels.
//!
//! The two must agree on which words race. A warning counts as a race too, so no idiom hides one.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use simt::{Machine, Options, Shape};

const BLOCKS: usize = 2;
const WARPS: usize = 3;
const WORDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Load(usize),
    Store(usize),
    Atomic {
        word: usize,
        acquires: bool,
        releases: bool,
    },
    Fence,
    /// Every thread takes part in it.
    Barrier,
}

/// Something that the first lane of one warp does.
#[derive(Clone, Copy, Debug)]
struct Step {
    block: usize,
    warp: usize,
    action: Action,
    /// Whether the scope of an atomic or a fence is the grid, and not the block.
    is_wide: bool,
}

impl Step {
    fn word(self) -> Option<usize> {
        match self.action {
            Action::Load(word) | Action::Store(word) | Action::Atomic { word, .. } => Some(word),
            Action::Fence | Action::Barrier => None,
        }
    }

    fn is_atomic(self) -> bool {
        matches!(self.action, Action::Atomic { .. })
    }

    fn thread(self) -> (usize, usize) {
        (self.block, self.warp)
    }

    /// Whether the two are atomics of one word, and each is in the other's scope.
    fn is_strong_with(self, other: Self) -> bool {
        self.is_atomic()
            && other.is_atomic()
            && self.word() == other.word()
            && (self.block == other.block || self.is_wide && other.is_wide)
    }

    /// It is on line `line`, which is also the value that it stores.
    fn ptx(self, line: usize) -> String {
        let (scope, at) = (
            if self.is_wide { "gpu" } else { "cta" },
            8 * self.word().unwrap_or(0),
        );
        let instruction = match self.action {
            Action::Barrier => return "bar.sync 0;".to_owned(),
            Action::Load(_) => "ld.global.u32 %value, [%word]".to_owned(),
            Action::Store(_) => format!("st.global.u32 [%word], {line}"),
            Action::Fence => format!("fence.acq_rel.{scope}"),
            Action::Atomic {
                acquires, releases, ..
            } => {
                let ordering = [["relaxed", "release"], ["acquire", "acq_rel"]]
                    [usize::from(acquires)][usize::from(releases)];
                format!("atom.{ordering}.{scope}.global.add.u32 %value, [%word], 100")
            }
        };
        let thread = 32 * (self.block * WARPS + self.warp);
        format!(
            ".loc 1 {line} 0
            ld.param.u64 %word, [words+{at}]; setp.eq.u32 %mine, %thread, {thread};
            @%mine {instruction};"
        )
    }
}

/// The words that the simulator names in its findings.
fn found(program: &[Step]) -> BTreeSet<usize> {
    let body: Vec<_> = (1..)
        .zip(program)
        .map(|(line, step)| step.ptx(line))
        .collect();
    let text = format!(
        ".version 8.0 .target sm_75 .address_size 64
        .entry kernel(.param .align 8 .b8 words[{}]) {{
            .reg .b32 %thread, %value; .reg .b64 %word; .reg .pred %mine;
            mad.lo.u32 %thread, %ctaid.x, %ntid.x, %tid.x;
            {}
        }}
        .file 1 \"random.cu\"",
        8 * WORDS,
        body.join("\n")
    );
    let mut machine = Machine::new(Options::default());
    let module = machine.load(ptx::parse(&text).unwrap().into()).unwrap();
    // Each word is a buffer, as the warnings on one buffer are folded together.
    let words: [_; WORDS] = std::array::from_fn(|word| {
        let address = machine.allocate(&format!("word{word}"), 4, 4).unwrap();
        machine.write(address, &[0; 4]).unwrap();
        address.to_le_bytes()
    });
    let shape = Shape::linear(BLOCKS as u32, 32 * WARPS as u32);
    machine
        .launch(module, "kernel", shape, &[words.as_flattened()])
        .unwrap();
    let findings = machine.take_findings().into_iter();
    findings
        .map(|finding| program[finding.line as usize - 1].word().unwrap())
        .collect()
}

/// The steps in the order in which the simulator runs them, each with the barriers before it.
fn execution(program: &[Step]) -> Vec<(usize, Step)> {
    let phases = program
        .split(|step| step.action == Action::Barrier)
        .enumerate();
    let mut steps: Vec<_> = phases
        .flat_map(|(phase, steps)| steps.iter().map(move |&step| (phase, step)))
        .collect();
    steps.sort_by_key(|&(phase, step)| (step.block, phase, step.warp));
    steps
}

/// Whether `release` synchronises with `acquire`: an atomic at or after the one is read by an
/// atomic at or before the other, and the scopes of all four suffice.
fn synchronises(steps: &[Step], release: usize, acquire: usize) -> bool {
    let (first, last) = (steps[release], steps[acquire]);
    let writes = |&at: &usize| match first.action {
        Action::Fence => steps[at].thread() == first.thread(),
        Action::Atomic { releases, .. } => releases && at == release,
        _ => false,
    };
    let reads = |&at: &usize| match last.action {
        Action::Fence => steps[at].thread() == last.thread(),
        Action::Atomic { acquires, .. } => acquires && at == acquire,
        _ => false,
    };
    (first.block == last.block || first.is_wide && last.is_wide)
        && (release..acquire).filter(writes).any(|write| {
            (write + 1..=acquire)
                .filter(reads)
                .any(|read| steps[write].is_strong_with(steps[read]))
        })
}

/// The words that have two accesses, not both loads, of which neither happens before the other.
fn expected(program: &[Step]) -> BTreeSet<usize> {
    let (phases, steps): (Vec<_>, Vec<_>) = execution(program).into_iter().unzip();
    let count = steps.len();
    let pairs = || {
        (0..count)
            .rev()
            .flat_map(|a| (a + 1..count).map(move |b| (a, b)))
    };

    let mut before = BTreeSet::new();
    for (a, b) in pairs() {
        if steps[a].thread() == steps[b].thread()
            || steps[a].block == steps[b].block && phases[a] < phases[b]
            || synchronises(&steps, a, b)
            || (a..b)
                .any(|between| before.contains(&(a, between)) && before.contains(&(between, b)))
        {
            before.insert((a, b));
        }
    }
    // An atomic also comes before the next of its word, which reads it, and so before all that follows.
    for (a, b) in pairs().filter(|&(a, _)| steps[a].is_atomic()) {
        let next =
            (a + 1..=b).find(|&at| steps[at].is_atomic() && steps[at].word() == steps[a].word());
        let reader = next
            .filter(|&next| steps[a].is_strong_with(steps[next]) || before.contains(&(a, next)));
        if steps[a].word() == steps[b].word()
            && reader.is_some_and(|at| at == b || before.contains(&(at, b)))
        {
            before.insert((a, b));
        }
    }

    let conflict = |a: Step, b: Step| {
        let are_loads = matches!((a.action, b.action), (Action::Load(_), Action::Load(_)));
        a.word().filter(|_| a.word() == b.word() && !are_loads)
    };
    pairs()
        .filter(|pair| !before.contains(pair))
        .filter_map(|(a, b)| conflict(steps[a], steps[b]))
        .collect()
}

/// Word 0 is mostly data and the others are mostly flags, or nearly every word would race.
fn step() -> impl Strategy<Value = Step> {
    let atomic = |words| {
        (words, any::<bool>(), any::<bool>()).prop_map(|(word, acquires, releases)| {
            Action::Atomic {
                word,
                acquires,
                releases,
            }
        })
    };
    let action = prop_oneof![
        4 => Just(Action::Load(0)),
        2 => Just(Action::Store(0)),
        1 => prop_oneof![(0..WORDS).prop_map(Action::Load), (0..WORDS).prop_map(Action::Store), atomic(0..1)],
        14 => atomic(1..WORDS),
        8 => Just(Action::Fence),
        2 => Just(Action::Barrier),
    ];
    (0..BLOCKS, 0..WARPS, action, prop::bool::weighted(0.85)).prop_map(
        |(block, warp, action, is_wide)| Step {
            block,
            warp,
            action,
            is_wide,
        },
    )
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(3000) })]

    #[test]
    fn the_same_words_race_as_in_the_model(program in prop::collection::vec(step(), 0..40)) {
        prop_assert_eq!(found(&program), expected(&program));
    }
}
