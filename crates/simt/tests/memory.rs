//! Holds loads, stores and atomics to a plain, slow model, on random kernels.
//!
//! The grids are large enough for the simulator to take every shortcut that it has: several cores,
//! deferred atomics, remembered routes, and the race check's screen. None may show in the result.

use std::collections::HashMap;

use diagnostic::Kind;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rayon::ThreadPoolBuilder;
use simt::{Checks, Machine, Options, Shape};

const BLOCKS: u32 = 32;
const THREADS: u32 = 64;
/// The words of shared memory, and of each block's stretch of a buffer.
const WORDS: u32 = 256;
const BUFFERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Load,
    Store,
    Add,
    Max,
    AddFloat,
}

/// Threads `first..end` of each block access word `start + thread / width * pitch + thread % width * step`.
#[derive(Clone, Copy, Debug)]
struct Step {
    action: Action,
    /// Shared memory, if none.
    buffer: Option<usize>,
    /// Whether all blocks use the first stretch of the buffer, rather than one each.
    is_common: bool,
    threads: (u32, u32),
    start: u32,
    width: u32,
    pitch: u32,
    step: u32,
}

/// A barrier follows each list of steps.
type Program = Vec<Vec<Step>>;

impl Step {
    fn stretch(self) -> u32 {
        if self.is_common || self.buffer.is_none() {
            0
        } else {
            WORDS
        }
    }

    fn word(self, block: u32, thread: u32) -> usize {
        let within =
            self.start + thread / self.width * self.pitch + thread % self.width * self.step;
        (within % WORDS + block * self.stretch()) as usize
    }

    fn ptx(self) -> String {
        let Self {
            threads: (first, end),
            start,
            width,
            pitch,
            step,
            ..
        } = self;
        let base = match self.buffer {
            Some(buffer) => format!("ld.param.u64 %base, [buffers+{}]", 8 * buffer),
            None => "cvta.shared.u64 %base, tile".to_owned(),
        };
        let access = match self.action {
            Action::Load => "ld.u32 %a, [%at]; mad.lo.u32 %value, %value, 31, %a",
            Action::Store => "st.u32 [%at], %value",
            Action::Add => "atom.add.u32 _, [%at], %value",
            Action::Max => "atom.max.u32 _, [%at], %value",
            Action::AddFloat => "cvt.rn.f32.u32 %a, %value; atom.add.f32 _, [%at], %a",
        };
        let block = if self.stretch() == 0 { "0" } else { "%ctaid.x" };
        // Each register of the address is written once, so that it can be seen to be steady.
        format!(
            "{{
            .reg .b32 %r<6>; .reg .b64 %base, %wide, %offset, %at;
            mad.lo.u32 %value, %value, 1664525, 1013904223;
            setp.lt.u32 %idle, %tid.x, {first}; setp.ge.or.u32 %idle, %tid.x, {end}, %idle;
            @%idle bra AFTER;
            div.u32 %r0, %tid.x, {width}; mad.lo.u32 %r1, %r0, {pitch}, {start};
            rem.u32 %r2, %tid.x, {width}; mad.lo.u32 %r3, %r2, {step}, %r1;
            rem.u32 %r4, %r3, {WORDS}; mad.lo.u32 %r5, {block}, {WORDS}, %r4;
            cvt.s64.s32 %wide, %r5; shl.b64 %offset, %wide, 2;
            {base}; add.s64 %at, %base, %offset;
            {access};
            AFTER:
            }}"
        )
    }
}

/// The buffers and then each thread's last value, and whether there is a race.
type Outcome = (Vec<Vec<u32>>, bool);

fn first_values() -> Vec<Vec<u32>> {
    let floats = (0..BLOCKS * WORDS).map(|word| (word as f32).to_bits());
    let mut buffers = vec![floats.collect(); BUFFERS];
    buffers.push((0..BLOCKS * THREADS).collect());
    buffers
}

fn simulated(program: &Program, checks: Checks) -> Outcome {
    let phases = program
        .iter()
        .map(|steps| steps.iter().map(|step| step.ptx()).collect::<String>() + "bar.sync 0;");
    let text = format!(
        ".version 8.0 .target sm_75 .address_size 64
        .entry kernel(.param .align 8 .b8 buffers[{}]) {{
            .reg .b32 %value, %a; .reg .b64 %own; .reg .pred %idle;
            .shared .align 4 .b32 tile[{WORDS}];
            mad.lo.u32 %value, %ctaid.x, {THREADS}, %tid.x;
            ld.param.u64 %own, [buffers+{}]; mad.wide.u32 %own, %value, 4, %own;
            {}
            st.u32 [%own], %value;
        }}",
        8 * (BUFFERS + 1),
        8 * BUFFERS,
        phases.collect::<String>()
    );
    let mut machine = Machine::new(Options {
        checks,
        ..Options::default()
    });
    let module = machine.load(ptx::parse(&text).unwrap().into()).unwrap();
    let (mut buffers, mut addresses) = (first_values(), Vec::new());
    for words in &buffers {
        let address = machine.allocate("data", 4 * words.len() as u64, 4).unwrap();
        machine.write(address, bytemuck::cast_slice(words)).unwrap();
        addresses.push(address);
    }
    let (shape, arguments) = (
        Shape::linear(BLOCKS, THREADS),
        bytemuck::cast_slice(&addresses),
    );
    machine
        .launch(module, "kernel", shape, &[arguments])
        .unwrap();
    for (words, address) in buffers.iter_mut().zip(addresses) {
        machine
            .read(address, bytemuck::cast_slice_mut(words))
            .unwrap();
    }
    let has_race = machine
        .take_findings()
        .iter()
        .any(|it| it.kind == Kind::Race);
    (buffers, has_race)
}

/// Blocks run in order, and within a phase so do warps, and within a step so do lanes.
fn modelled(program: &Program) -> Outcome {
    let (mut buffers, mut has_race) = (first_values(), false);
    let mut values = buffers.pop().unwrap();
    let mut earlier = HashMap::<_, Vec<(u32, usize, u32, Action)>>::new();
    for block in 0..BLOCKS {
        let mut shared = vec![0; WORDS as usize];
        for (phase, steps) in program.iter().enumerate() {
            let warps = (0..THREADS).step_by(32);
            let turns = warps.flat_map(|first| steps.iter().map(move |step| (step, first)));
            for (step, thread) in
                turns.flat_map(|(step, first)| (first..first + 32).map(move |it| (step, it)))
            {
                let value = &mut values[(block * THREADS + thread) as usize];
                *value = value.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                if !(step.threads.0..step.threads.1).contains(&thread) {
                    continue;
                }
                let word = step.word(block, thread);
                let memory = step
                    .buffer
                    .map_or(&mut shared, |buffer| &mut buffers[buffer]);
                perform(step.action, value, &mut memory[word]);

                let others = earlier.entry((step.buffer.ok_or(block), word)).or_default();
                has_race = has_race
                    || others.iter().any(|&(b, p, t, action)| {
                        (b != block || p == phase && t != thread) && conflict(action, step.action)
                    });
                others.push((block, phase, thread, step.action));
            }
        }
    }
    buffers.push(values);
    (buffers, has_race)
}

fn perform(action: Action, value: &mut u32, word: &mut u32) {
    match action {
        Action::Load => *value = value.wrapping_mul(31).wrapping_add(*word),
        Action::Store => *word = *value,
        Action::Add => *word = word.wrapping_add(*value),
        Action::Max => *word = (*word).max(*value),
        Action::AddFloat => {
            let sum = f32::from_bits(*word) + *value as f32;
            *word = if sum.is_nan() {
                0x7FFF_FFFF
            } else {
                sum.to_bits()
            };
        }
    }
}

fn conflict(one: Action, other: Action) -> bool {
    let plain = [one, other].map(|action| matches!(action, Action::Load | Action::Store));
    plain.contains(&true) && [one, other] != [Action::Load; 2]
}

/// The first buffer is mostly an input, and the second mostly takes atomics, or nearly all would race.
fn step() -> impl Strategy<Value = Step> {
    use Action::*;
    let what = prop_oneof![
        2 => (Just(Load), Just(Some(0)), any::<bool>()),
        2 => (select(&[Add, Add, Max, AddFloat, AddFloat][..]), Just(Some(1)), any::<bool>()),
        3 => (select(&[Load, Store][..]), Just(Some(2)), Just(false)),
        6 => (select(&[Load, Load, Store, Store, Add][..]), Just(None), Just(false)),
        1 => (select(&[Load, Store, Add][..]), (0..BUFFERS).prop_map(Some), any::<bool>()),
    ];
    let threads = prop_oneof![3 => Just((0, THREADS)), 1 => (0..THREADS, 1..=THREADS)];
    let shape = prop_oneof![
        2 => Just((THREADS, 0, 1)),
        3 => (select(&[8, 16, 32, 5][..]), select(&[0, 1, 16, 33][..]), select(&[0, 1, 1, 3][..])),
    ];
    (what, threads, select(&[0, 0, 1, 64, 230][..]), shape).prop_map(
        |((action, buffer, is_common), threads, start, (width, pitch, step))| Step {
            action,
            buffer,
            is_common,
            threads,
            start,
            width,
            pitch,
            step,
        },
    )
}

#[test]
fn results_and_races_are_those_of_the_model_on_any_number_of_cores() {
    let pools = [1, 3].map(|cores| ThreadPoolBuilder::new().num_threads(cores).build().unwrap());
    let config = Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::with_cases(400)
    };
    let programs = prop::collection::vec(prop::collection::vec(step(), 1..4), 1..4);
    proptest!(config, |(program in programs)| {
        let (buffers, has_race) = modelled(&program);
        for pool in &pools {
            for checks in [Checks::All, Checks::Bounds] {
                let (found, is_reported) = pool.install(|| simulated(&program, checks));
                prop_assert!(found == buffers, "{checks:?} on {} cores", pool.current_num_threads());
                prop_assert_eq!(is_reported, has_race && checks == Checks::All);
            }
        }
    });
}
