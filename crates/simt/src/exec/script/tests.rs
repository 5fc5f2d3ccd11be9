//! One launch of many blocks follows scripts, and a launch of a single block is too short to write
//! any. On random loops, faulty ones included, nothing may tell the two apart.

use std::collections::BTreeSet;

use diagnostic::Kind;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::{Checks, Counters, Machine, Options, Shape};

const BLOCKS: u32 = 128;
/// The last warp is not full.
const THREADS: u32 = 80;
const WORDS: u32 = 2 * THREADS;

/// Each sets `%skip` in the threads that leave a statement out. `%k` counts the rounds.
const CONDITIONS: [&str; 8] = [
    "setp.ne.u32 %skip, 0, 0",
    "setp.ne.u32 %skip, 0, 0",
    "setp.ge.u32 %skip, %tid.x, 40",
    "shr.u32 %a, 64, %k; setp.ge.u32 %skip, %tid.x, %a",
    "setp.ne.u32 %skip, %k, 1",
    "setp.ne.u32 %skip, %block, 125",
    "and.b32 %a, %block, 1; setp.eq.u32 %skip, %a, 0",
    "and.b32 %a, %value, 4; setp.eq.u32 %skip, %a, 0",
];

/// Each sets `%index`. The last leaves the arrays in the later rounds.
const INDICES: [&str; 11] = [
    "mov.u32 %index, %tid.x",
    "mov.u32 %index, %tid.x",
    "mov.u32 %index, %k",
    "add.u32 %index, %tid.x, %k",
    "shl.b32 %index, %tid.x, 1",
    "and.b32 %a, %tid.x, 112; add.u32 %index, %a, %k",
    "and.b32 %a, %tid.x, 120; add.u32 %index, %a, %k",
    "and.b32 %a, %tid.x, 112; add.u32 %a, %a, %k; add.u32 %index, %a, %tid.x",
    "and.b32 %a, %tid.x, 120; add.u32 %a, %a, %k; add.u32 %index, %a, %tid.x",
    "and.b32 %index, %value, 127",
    "mad.lo.u32 %index, %k, 30, %tid.x",
];

/// `%at` is the index's word of shared memory.
const ACTIONS: [&str; 10] = [
    "ld.shared.u32 %a, [%at]; mad.lo.u32 %value, %value, 31, %a",
    "ld.shared.u32 %a, [%at]; mad.lo.u32 %value, %value, 31, %a",
    "ld.shared.f32 %a, [%at]; fma.rn.f32 %value, %a, 0f3F000000, %value",
    "st.shared.u32 [%at], %value",
    "st.shared.u32 [%at], %k",
    "atom.shared.add.u32 _, [%at], %value",
    "mad.wide.u32 %far, %index, 4, %input; ld.global.u32 %a, [%far]; add.u32 %value, %value, %a",
    "mov.u32 %value, %index",
    "div.u32 %value, %value, %index",
    "setp.eq.u32 %skip, %index, 35; @%skip ret",
];

const BARRIER: &str = "bar.sync 0;";

fn statement() -> impl Strategy<Value = String> {
    let parts = (select(&CONDITIONS), select(&INDICES), select(&ACTIONS));
    parts.prop_map(|(condition, index, action)| {
        format!(
            "{{
            .reg .b32 %a, %index, %at; .reg .b64 %far; .reg .pred %skip;
            {condition}; @%skip bra AFTER;
            {index}; mov.u32 %at, tile; mad.lo.u32 %at, %index, 4, %at;
            {action};
            AFTER:
            }}"
        )
    })
}

/// The blocks from `unfilled` on leave half of their shared memory unwritten.
fn kernel(statements: &[String], rounds: u32, unfilled: u32) -> ptx::Module {
    let lines = (2..).zip(statements);
    let body: String = lines
        .map(|(line, statement)| format!("\n.loc 1 {line} 0\n{statement}"))
        .collect();
    let text = format!(
        ".version 8.0 .target sm_75, debug .address_size 64
        .entry kernel(.param .u64 input, .param .u64 output, .param .u32 first) {{
            .reg .b32 %block, %thread, %value, %k, %own; .reg .b64 %input, %output; .reg .pred %p;
            .shared .align 4 .b32 tile[{WORDS}];
            .loc 1 1 0
            ld.param.u32 %block, [first]; add.u32 %block, %block, %ctaid.x;
            ld.param.u64 %input, [input]; ld.param.u64 %output, [output];
            mad.lo.u32 %thread, %block, {THREADS}, %tid.x; mul.lo.u32 %value, %thread, 2654435761;
            mov.u32 %own, tile; mad.lo.u32 %own, %tid.x, 4, %own; st.shared.u32 [%own], %value;
            setp.lt.u32 %p, %block, {unfilled}; @%p st.shared.u32 [%own+{}], %thread;
            {BARRIER}
            mov.u32 %k, 0;
            ROUND: {body}
            add.u32 %k, %k, 1; setp.lt.u32 %p, %k, {rounds}; @%p bra ROUND;
            mad.wide.u32 %output, %thread, 4, %output; st.global.u32 [%output], %value;
        }}
        .file 1 \"random.cu\"",
        4 * THREADS
    );
    ptx::parse(&text).unwrap()
}

/// The output, the counters, and each finding's kind, line and repeats.
type Outcome = (Vec<u8>, Counters, BTreeSet<(String, u32, u64)>);

fn run(kernel: ptx::Module, options: Options, blocks_at_once: u32) -> Outcome {
    let mut machine = Machine::new(options);
    let module = machine.load(kernel.into()).unwrap();
    let words: Vec<u32> = (0..WORDS).collect();
    let input = machine.allocate("input", 4 * u64::from(WORDS), 4).unwrap();
    machine.write(input, bytemuck::cast_slice(&words)).unwrap();
    let bytes = u64::from(4 * BLOCKS * THREADS);
    let output = machine.allocate("output", bytes, 4).unwrap();

    let shape = Shape::linear(blocks_at_once, THREADS);
    for first in (0..BLOCKS).step_by(blocks_at_once as usize) {
        let arguments = [
            &input.to_le_bytes()[..],
            &output.to_le_bytes(),
            &first.to_le_bytes(),
        ];
        machine.launch(module, "kernel", shape, &arguments).unwrap();
    }

    let (mut values, mut counters) = (vec![0; bytes as usize], Counters::default());
    machine.read(output, &mut values).unwrap();
    machine.judge_output(output, bytes).unwrap();
    for profile in machine.take_profiles() {
        counters += profile.total;
    }
    let findings = machine.take_findings().into_iter().map(|it| {
        // A race is judged on what its own launch shows, so its repeats depend on the launches.
        let repeats = if it.kind == Kind::Race { 0 } else { it.repeats };
        (it.kind.to_string(), it.line, repeats)
    });
    (values, counters, findings.collect())
}

#[test]
fn scripts_change_no_result_count_or_finding() {
    let config = Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::with_cases(500)
    };
    let line = prop_oneof![3 => statement(), 2 => Just(BARRIER.to_owned())];
    let unfilled = select(&[BLOCKS, BLOCKS, BLOCKS - 2]);
    let kernels = (prop::collection::vec(line, 1..7), 1..6_u32, unfilled);
    proptest!(config, |((statements, rounds, unfilled) in kernels)| {
        // These two faults make one finding if they first show in the same launch.
        prop_assume!(unfilled == BLOCKS || !statements.concat().contains("ret;"));
        for (checks, counters) in [(Checks::All, false), (Checks::Bounds, true)] {
            let [together, apart] = [BLOCKS, 1].map(|blocks| {
                let options = Options { checks, counters, ..Options::default() };
                run(kernel(&statements, rounds, unfilled), options, blocks)
            });
            prop_assert!(together.0 == apart.0, "the outputs differ with {checks:?}");
            prop_assert_eq!((together.1, together.2), (apart.1, apart.2));
        }
    });
}
