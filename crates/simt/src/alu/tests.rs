//! The fast loops against the scalar definitions, and those against known values and a second method.
//! The comparison with a real card is in `gpu-common/tests/agreement`.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use ptx::{InstructionKind, Opcode, Operation, Rounding, Type};
use rustc_apfloat::ieee::Single;

use super::integer::truncate;
use super::lift::{self, Column};
use super::rounding::{self, Arithmetic, Directed};
use super::{Alu, Cpu, common, resolve, scalar};
use crate::registers::{ALL_LANES, Class, LANES, Mask, Registers, Slots};

const TYPES: &str = "pred b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64";

/// Each opcode with the number of its sources.
const OPCODES: [(&str, usize); 4] = [
    (
        "mov not neg abs popc clz brev bfind bfind.shiftamt rcp.rn sqrt.rn ex2.approx.ftz rcp.approx.ftz sqrt.approx.ftz rsqrt.approx",
        1,
    ),
    (
        "add sub add.sat mul mul.lo mul.hi mul.wide div rem min max and or xor shl shr bmsk.clamp",
        2,
    ),
    (
        "mad.lo mad.wide fma.rn fma.rm selp bfe shf.l.clamp shf.l.wrap shf.r.wrap prmt",
        3,
    ),
    ("bfi", 4),
];

/// The operation that `form` names, such as `add.s32`, if the parser knows it.
fn operation(form: &str, sources: usize) -> Option<Operation> {
    let text = |result| {
        format!(
            ".version 8.0 .entry k() {{ .reg .{result} d; {form} d{}; }}",
            ", 0".repeat(sources)
        )
    };
    ["b64", "pred"].into_iter().find_map(|result| {
        match &ptx::parse(&text(result)).unwrap().functions[0].body[0].kind {
            InstructionKind::Compute(compute) => Some(compute.operation),
            _ => None,
        }
    })
}

fn forms_with_a_fast_loop() -> Vec<Operation> {
    let mut forms = Vec::from([Type::B32, Type::B64].map(|ty| Operation::new(Opcode::Pack(2), ty)));
    for ty in TYPES.split(' ') {
        for (opcodes, sources) in OPCODES {
            forms.extend(
                opcodes
                    .split(' ')
                    .filter_map(|opcode| operation(&format!("{opcode}.{ty}"), sources)),
            );
        }
        for test in "eq ne lt le gt ge equ neu ltu leu gtu geu".split(' ') {
            forms.extend(operation(&format!("setp.{test}.{ty}"), 2));
        }
        for modifier in ["", ".sat", ".rn", ".rni", ".rzi", ".rmi", ".rpi"] {
            forms.extend(
                TYPES
                    .split(' ')
                    .filter_map(|from| operation(&format!("cvt{modifier}.{ty}.{from}"), 1)),
            );
        }
    }
    forms.retain(|&form| {
        scalar::evaluate(form, [0; 4]).is_some() && common::body(form, 1).is_some()
    });
    forms
}

/// Words that are awkward as integers, as floats or as the upper half of a double.
fn word() -> impl Strategy<Value = u32> {
    let edges: &[u32] = &[
        0,
        1,
        0x7F,
        0x80,
        0x8000,
        0xFFFF,
        0x007F_FFFF,
        0x0080_0000,
        0x3F00_0000,
        0x3F80_0000,
        0x3FF0_0000,
        0x4F00_0000,
        0x7F7F_FFFF,
        0x7F80_0000,
        0x7F80_0001,
        0x7FF0_0000,
        0x7FFF_FFFF,
    ];
    let signed_edge = (select(edges), any::<bool>())
        .prop_map(|(bits, negative)| bits | u32::from(negative) << 31);
    prop_oneof![
        any::<u32>(),
        0..70_u32,
        0x3E00_0000..0x4200_0000_u32,
        signed_edge
    ]
}

/// What `alu` leaves in its destination, slot `to`, in every lane.
fn outcome(alu: Alu, before: &Registers, to: u32, mask: Mask) -> Vec<u64> {
    let mut registers = before.clone();
    alu.run(
        &mut registers,
        &Slots {
            destinations: [to; 4],
            sources: [0, 2, 4, 6],
        },
        mask,
    );
    let ty = alu.operation.result_types()[0];
    // A conversion to a short integer must fill a whole row.
    let extends = matches!(alu.operation.opcode, Opcode::Cvt { .. }) && !ty.is_float();
    let width = 8 * if extends { ty.size().max(4) } else { ty.size() };
    let column = Column::new(&registers, to, Class::of(ty));
    (0..LANES)
        .map(|lane| truncate(column.get(lane), width))
        .collect()
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

#[test]
fn fast_loops_equal_their_definitions() {
    let forms = forms_with_a_fast_loop();
    assert!(forms.len() > 400, "only {} forms", forms.len());
    let rows = prop::collection::vec(prop::array::uniform32(word()), 10);
    let mask = prop_oneof![Just(ALL_LANES), any::<Mask>()];
    proptest!(seeded(48), |(rows in rows, predicates: [Mask; 10], mask in mask, to in select(&[0, 1, 2, 8][..]))| {
        let before = Registers { rows: rows.into_iter().collect(), predicates: predicates.to_vec() };
        for &operation in &forms {
            let fast = resolve(operation, 1, operation.source_types().len()).unwrap();
            let expected = outcome(Alu { body: lift::lane_by_lane, ..fast }, &before, to, mask);
            for cpu in Cpu::all() {
                prop_assert_eq!(&outcome(Alu { cpu, ..fast }, &before, to, mask), &expected, "{:?} on {:?}", operation, cpu);
            }
        }
    });
}

#[test]
fn directed_rounding_equals_the_software_library() {
    let arithmetic = select(
        &[
            Arithmetic::Add,
            Arithmetic::Mul,
            Arithmetic::Fma,
            Arithmetic::Div,
        ][..],
    );
    let direction = select(&[Rounding::Zero, Rounding::Down, Rounding::Up][..]);
    proptest!(seeded(50_000), |(arithmetic in arithmetic, direction in direction, operands in [word(), word(), word()])| {
        let ours = f32::directed(arithmetic, operands.map(f32::from_bits), direction);
        let theirs = rounding::soft::<Single>(arithmetic, operands.map(u64::from), direction).unwrap() as u32;
        prop_assert!(ours.to_bits() == theirs || (ours.is_nan() && f32::from_bits(theirs).is_nan()), "{ours:e}, {theirs:x}");
    });
}

#[test]
fn known_values() {
    let float = |value: f32| u64::from(value.to_bits());
    let (above_one, below_one) = (float(1_f32.next_up()), float(1.0 - f32::EPSILON));
    for (form, sources, expected) in [
        // (1 + ε)(1 - ε) - 1 is zero unless the product is kept whole.
        (
            "fma.rn.f32",
            &[above_one, below_one, float(-1.0)][..],
            float(-f32::EPSILON * f32::EPSILON),
        ),
        ("add.rp.f32", &[float(1.0), 1], above_one),
        ("add.ftz.f32", &[1, 1], 0),
        ("sub.rm.f32", &[float(1.0), float(1.0)], float(-0.0)),
        (
            "mul.rz.f32",
            &[float(f32::MAX), float(2.0)],
            float(f32::MAX),
        ),
        (
            "sqrt.rm.f64",
            &[2_f64.to_bits()],
            std::f64::consts::SQRT_2.next_down().to_bits(),
        ),
        ("div.rn.f32", &[0, 0], 0x7FFF_FFFF),
        ("min.f32", &[0, float(-0.0)], float(-0.0)),
        ("cvt.rn.f16.f32", &[float(65520.0)], 0x7C00),
        ("cvt.rzi.s8.f32", &[float(-1000.0)], 0x80),
        ("cvt.rzi.s64.f32", &[0x7FC0_0000], 1 << 63),
        ("mul.hi.u64", &[u64::MAX, u64::MAX], u64::MAX - 1),
        ("add.sat.s32", &[0x7FFF_FFFF, 1], 0x7FFF_FFFF),
        ("div.s32", &[0x8000_0000, 0xFFFF_FFFF], 0x8000_0000),
        ("shr.s32", &[0x8000_0000, 99], 0xFFFF_FFFF),
        ("bfe.s32", &[0xF0, 4, 4], 0xFFFF_FFFF),
        ("prmt.b32", &[0x4433_2281, 0x8877_6655, 0x8740], 0xFF88_5581),
        ("lop3.b32", &[0xF0, 0xCC, 0xAA, 0x1A], 0x1A),
        ("dp4a.s32.u32", &[0x01FF, 0x02FF, 1000], 747),
        ("fns.b32", &[0xAAAA_AAAA, 2, 2], 5),
    ] {
        let operation = operation(form, sources.len()).unwrap();
        let padded = std::array::from_fn(|index| sources.get(index).copied().unwrap_or(0));
        let [result, ..] = scalar::evaluate(operation, padded).unwrap();
        assert_eq!(
            truncate(result, 8 * operation.ty.size()),
            expected,
            "{form}"
        );
    }
}

#[test]
fn forms_that_ptx_lacks_are_refused() {
    for (form, sources) in [
        ("sin.f32", 1),
        ("rem.f32", 2),
        ("mul.wide.u64", 2),
        ("prmt.b64", 3),
        ("cvt.s32.f32", 1),
    ] {
        assert_eq!(
            scalar::evaluate(operation(form, sources).unwrap(), [0; 4]),
            None,
            "{form}"
        );
    }
}
