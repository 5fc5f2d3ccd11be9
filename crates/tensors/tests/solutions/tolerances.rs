//! Sums as long as the scored ones, made on the CPU in the ways that a kernel might make them.

use exercise::Definition;
use half::f16;
use manifest::{Cores, Input, ManifestProblem};
use tensors::{ATTENTION, MATMUL, MATMUL_HALF, SOFTMAX};

const SIDE: usize = 24;
const K: usize = 4096;

type Dot = fn(&[(f32, f32)]) -> f32;

fn passes<T: bytemuck::Pod>(
    problem: &ManifestProblem,
    input: &Input,
    name: &str,
    values: Vec<T>,
) -> bool {
    let (expected, mut output) = (
        problem.answer(Cores::All, input).unwrap(),
        input.blank_outputs(),
    );
    output.get_mut(name).copy_from_slice(&values);
    problem.compare(input, &expected, &output).is_ok()
}

fn product_passes<T: bytemuck::Pod + Into<f32>>(problem: &ManifestProblem, dot: Dot) -> bool {
    let input = problem
        .input_with(&[("m", SIDE), ("n", SIDE), ("k", K)], 1)
        .unwrap();
    let [a, b] = ["a", "b"].map(|it| input.arrays.get::<T>(it));
    let pairs = |at: usize| {
        Vec::from_iter(
            (0..K).map(|i| (a[at / SIDE * K + i].into(), b[i * SIDE + at % SIDE].into())),
        )
    };
    passes(
        problem,
        &input,
        "c",
        (0..SIDE * SIDE).map(|at| dot(&pairs(at))).collect(),
    )
}

fn in_order(pairs: &[(f32, f32)]) -> f32 {
    pairs.iter().map(|(a, b)| a * b).sum()
}

fn fused_and_backwards(pairs: &[(f32, f32)]) -> f32 {
    pairs.iter().rfold(0.0, |sum, (a, b)| a.mul_add(*b, sum))
}

fn as_a_tree(pairs: &[(f32, f32)]) -> f32 {
    match pairs.split_at(pairs.len() / 2) {
        ([], one) => in_order(one),
        (left, right) => as_a_tree(left) + as_a_tree(right),
    }
}

/// As the oldest tensor cores do: the sum is cut short after every eight products.
fn cut_short(pairs: &[(f32, f32)]) -> f32 {
    pairs.chunks(8).fold(0.0, |sum, eight| {
        let exact = f64::from(sum) + eight.iter().map(|&(a, b)| f64::from(a * b)).sum::<f64>();
        f64::from_bits(exact.to_bits() >> 29 << 29) as f32
    })
}

fn less_a_tile(pairs: &[(f32, f32)]) -> f32 {
    in_order(&pairs[8..])
}

fn kept_as_a_half(pairs: &[(f32, f32)]) -> f32 {
    pairs
        .chunks(64)
        .fold(0.0, |sum, tile| f16::from_f32(sum + in_order(tile)).into())
}

fn through_tf32(pairs: &[(f32, f32)]) -> f32 {
    let round = |it: f32| f32::from_bits((it.to_bits() + 0x1000) & !0x1fff);
    pairs.iter().map(|&(a, b)| round(a) * round(b)).sum()
}

#[test]
fn a_product_may_be_summed_in_any_order() {
    for dot in [in_order, fused_and_backwards, as_a_tree] {
        assert!(product_passes::<f32>(&MATMUL, dot));
        assert!(product_passes::<f16>(&MATMUL_HALF, dot));
    }
    assert!(product_passes::<f16>(&MATMUL_HALF, cut_short));
}

#[test]
fn a_product_may_lose_neither_terms_nor_precision() {
    for dot in [less_a_tile, kept_as_a_half] {
        assert!(!product_passes::<f32>(&MATMUL, dot));
        assert!(!product_passes::<f16>(&MATMUL_HALF, dot));
    }
    assert!(!product_passes::<f32>(&MATMUL, through_tf32));
}

#[test]
fn a_softmax_may_sum_one_by_one_but_not_in_a_half() {
    let input = SOFTMAX
        .input_with(&[("rows", 1), ("columns", 8192)], 1)
        .unwrap();
    let terms: Vec<f32> = input
        .arrays
        .get::<f32>("in")
        .iter()
        .map(|it| (it - 10.0).exp())
        .collect();
    let passes_with = |sum: f32| {
        passes(
            &SOFTMAX,
            &input,
            "out",
            terms.iter().map(|it| it / sum).collect(),
        )
    };
    assert!(passes_with(terms.iter().sum()));
    assert!(!passes_with(terms[256..].iter().sum()));
    assert!(!passes_with(
        terms
            .iter()
            .fold(0.0, |sum, it| f16::from_f32(sum + it).into())
    ));
}

#[test]
fn attention_may_not_keep_the_sums_of_its_tensor_cores_as_halves() {
    let cases = ATTENTION.awkward_cases();
    let case = cases.iter().find(|it| it.name == "positive").unwrap();
    let input = ATTENTION.input(&case.params, 1);
    let (n, value) = (input.count("n"), input.arrays.get::<f16>("v")[0].to_f32());
    let passes_with = |keep: fn(f32) -> f32| {
        let sum = (0..n / 16).fold(0.0, |sum, _| keep(sum + 16.0 * value));
        let out = vec![f16::from_f32(sum / n as f32); n * 128];
        passes(&ATTENTION, &input, "out", out)
    };
    assert!(passes_with(|sum| sum));
    assert!(!passes_with(|sum| f16::from_f32(sum).into()));
}
