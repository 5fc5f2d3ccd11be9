//! Grows the launches of a run on a shrunken input into those of the real one.
//!
//! Two runs are compared, on inputs of which one is [`STEP`] times the other. Each kernel's launches
//! are paired off from the largest down, and every count of a pair is carried on along the straight
//! line through them. That keeps apart what grows with the input and what does not, be it the grid
//! or the work of each block, without knowing anything of the kernel. A matrix has counts that follow
//! its side, its area and its side cubed, so there the line is through the two nearest of those powers.

use std::collections::BTreeMap;

use super::Demand;
use super::demand::{Count, Work};

/// How many times larger each shrunken input is than the one before.
pub const STEP: usize = 4;
const RATIO: f64 = STEP as f64;

/// Fewer launches of a kernel than this are no evidence that their number follows the input.
const MANY_LAUNCHES: usize = 8;
/// Instructions that grow this much faster than the input are taken to follow a higher power of it.
const SUPERLINEAR: f64 = 1.5 * RATIO;

/// How each input is made from the next larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shrinking {
    /// It is [`STEP`] times shorter.
    Length,
    /// Each of its sides is halved.
    Sides,
}

/// The launches for an input `factor` times the one that `larger` ran on.
///
/// `smaller` ran on an input [`STEP`] times smaller than that. Without it, all work is taken to
/// grow in proportion.
pub fn extrapolate(
    smaller: &[Demand],
    larger: &[Demand],
    factor: usize,
    shrinking: Shrinking,
) -> Vec<Demand> {
    let mut grown = larger.to_vec();
    if factor == 1 {
        return grown;
    }
    let smaller_ranks = by_kernel_and_size(smaller);
    for (name, ranks) in by_kernel_and_size(larger) {
        let earlier = smaller_ranks.get(name).map_or(&[][..], Vec::as_slice);
        let earlier: Vec<&Demand> = earlier.iter().map(|&index| &smaller[index]).collect();
        let later: Vec<&Demand> = ranks.iter().map(|&index| &larger[index]).collect();
        for (&index, demand) in
            ranks
                .iter()
                .zip(grow_kernel(&earlier, &later, factor as f64, shrinking))
        {
            grown[index] = demand;
        }
    }
    grown
}

/// The indices of each kernel's launches, from the one that does the most.
fn by_kernel_and_size(demands: &[Demand]) -> BTreeMap<&str, Vec<usize>> {
    let size = |index: usize| {
        let work = &demands[index].work;
        work[Count::Instructions] + work[Count::TouchedLines] + work[Count::BusBytes]
    };
    let mut kernels: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, demand) in demands.iter().enumerate() {
        kernels.entry(&demand.name).or_default().push(index);
    }
    kernels
        .values_mut()
        .for_each(|indices| indices.sort_by(|&a, &b| size(b).total_cmp(&size(a))));
    kernels
}

/// Grows one kernel's launches, which both lists have from the largest down.
fn grow_kernel(
    smaller: &[&Demand],
    larger: &[&Demand],
    factor: f64,
    shrinking: Shrinking,
) -> Vec<Demand> {
    let (before, now) = (smaller.len(), larger.len());
    if before > 0 && now >= MANY_LAUNCHES && now >= 3 * before {
        // A launch for each circle, or each batch: there will be more of them, and all much alike.
        let repeats = along_line(before as f64, now as f64, factor) / now as f64;
        return larger
            .iter()
            .map(|&demand| Demand {
                repeats,
                ..demand.clone()
            })
            .collect();
    }
    let grow =
        |(rank, &demand): (usize, &&Demand)| match before.checked_sub(1).map(|last| rank.min(last))
        {
            Some(rank) => grown_like(demand, smaller[rank], larger[rank], factor, shrinking),
            None => in_proportion(demand, factor),
        };
    let mut grown: Vec<Demand> = larger.iter().enumerate().map(grow).collect();
    // A launch for each level of a tree: every doubling adds some, and they are like the smallest.
    let per_doubling = (now.saturating_sub(before) as f64 / RATIO.log2()).floor();
    if let Some(smallest) = grown.last_mut().filter(|_| before > 0) {
        smallest.repeats += per_doubling * factor.log2();
    }
    grown
}

/// Grows `demand` as `smaller` and `larger` show that `larger` grows.
fn grown_like(
    demand: &Demand,
    smaller: &Demand,
    larger: &Demand,
    factor: f64,
    shrinking: Shrinking,
) -> Demand {
    let steps = factor.log(RATIO);
    let pace = larger.warp_instructions() / smaller.warp_instructions().max(1.0);
    let growth = |from: f64, to: f64| match to / from {
        _ if to == 0.0 => 1.0,
        ratio if shrinking == Shrinking::Sides => with_the_side(ratio, pace, steps),
        ratio if pace > SUPERLINEAR && ratio > RATIO => ratio.min(pace).powf(steps),
        _ => along_line(from, to, factor) / to,
    };
    let mut work = Work(std::array::from_fn(|count| {
        demand.work.0[count] * growth(smaller.work.0[count], larger.work.0[count])
    }));
    // The slowest block differs by chance from run to run, and a line through two would magnify
    // that. Unless it has doubled, it is taken to grow as the average block does.
    let growth_of = |count| growth(smaller.work[count], larger.work[count]);
    for (longest, all) in [
        (Count::WarmLongestNs, Count::WarmBlocksNs),
        (Count::ColdLongestNs, Count::ColdBlocksNs),
    ] {
        if shrinking == Shrinking::Sides || larger.work[longest] < 2.0 * smaller.work[longest] {
            work[longest] =
                demand.work[longest] * (growth_of(all) / growth_of(Count::Blocks)).max(1.0);
        }
    }
    // This one goes with a power of the input: 0 for neighbours, 1/2 for rows, and 1 for chance.
    let spreading = (larger.reuse_distance / smaller.reuse_distance.max(1.0)).clamp(1.0, RATIO);
    Demand {
        work,
        reuse_distance: demand.reuse_distance * spreading.powf(steps),
        ..demand.clone()
    }
}

/// How many times a count grows in `steps` doublings of the side, if it grew by `ratio` in the last one.
/// It is taken as a sum of two neighbouring powers of the side. Noise must not be taken for a higher
/// power, so none is above the square, unless the instructions' own `pace` clearly is.
fn with_the_side(ratio: f64, pace: f64, steps: f64) -> f64 {
    const NOISE: f64 = 1.15;
    let most = (pace / NOISE).log2().ceil().max(2.0).exp2();
    let ratio = ratio.clamp(1.0, most);
    let lower = ratio.log2().floor().exp2();
    let share_of_higher = 2.0 * (1.0 - lower / ratio);
    lower.powf(steps) * (1.0 + share_of_higher * (steps.exp2() - 1.0))
}

/// A kernel that the smaller run did not have is taken to need more blocks, and no longer ones.
fn in_proportion(demand: &Demand, factor: f64) -> Demand {
    let mut work = Work(demand.work.0.map(|count| count * factor));
    for count in [Count::WarmLongestNs, Count::ColdLongestNs] {
        work[count] = demand.work[count];
    }
    Demand {
        work,
        ..demand.clone()
    }
}

/// The value at `factor` of the line that has `from` at 1 / [`STEP`] and `to` at 1. It never
/// shrinks, and never grows faster than in proportion.
fn along_line(from: f64, to: f64, factor: f64) -> f64 {
    let slope = (to - from) / (1.0 - 1.0 / RATIO);
    to + slope.clamp(0.0, to) * (factor - 1.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn launch(instructions: usize) -> Demand {
        let mut demand = Demand::named("kernel");
        demand.work[Count::Instructions] = instructions as f64;
        demand
    }

    /// The launches and the instructions of `run` at size `full`, from its sizes 1,024 and 4,096.
    fn totals(run: impl Fn(usize) -> Vec<Demand>, full: usize) -> (f64, f64) {
        let grown = extrapolate(&run(1024), &run(4096), full / 4096, Shrinking::Length);
        let sum = |of: fn(&Demand) -> f64| {
            grown
                .iter()
                .map(|it| it.repeats * of(it))
                .sum::<f64>()
                .round()
        };
        (sum(|_| 1.0), sum(Demand::warp_instructions))
    }

    #[test]
    fn a_tree_gains_levels() {
        let whole_levels = |n: usize| (0..n.ilog2()).map(|_| launch(n)).collect();
        assert_eq!(totals(whole_levels, 1 << 20), (20.0, f64::from(20 << 20)));
        let (launches, instructions) = totals(
            |n| (0..n.ilog2()).map(|level| launch(n >> level)).collect(),
            1 << 20,
        );
        assert_eq!(launches, 20.0);
        assert!((instructions / f64::from(2 << 20) - 1.0).abs() < 0.01);
    }

    #[test]
    fn batches_grow_in_number() {
        assert_eq!(
            totals(|n| vec![launch(100); n / 256], 1 << 20),
            (4096.0, 409_600.0)
        );
    }

    #[test]
    fn quadratic_work_stays_quadratic() {
        assert_eq!(
            totals(|n| vec![launch(n * n)], 1 << 16),
            (1.0, 65_536.0 * 65_536.0)
        );
    }

    #[test]
    fn one_run_alone_grows_in_proportion() {
        assert_eq!(
            extrapolate(&[], &[launch(10)], 16, Shrinking::Length),
            [launch(160)]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn two_neighbouring_powers_of_a_side_are_kept_apart(power in 1..4_u32, lower in 0..64_usize, steps in 0..4_u32) {
            let run = |side: usize| [launch(lower * side.pow(power - 1) + side.pow(power))];
            let grown = extrapolate(&run(128), &run(256), STEP.pow(steps), Shrinking::Sides);
            let error = grown[0].warp_instructions() / run(256 << steps)[0].warp_instructions() - 1.0;
            prop_assert!(error.abs() < 1e-9, "{error}");
        }

        #[test]
        fn a_fixed_part_is_not_multiplied(fixed in 1..1_000_000_usize, each in 0..100_usize, steps in 0..6_u32) {
            let full = 4096 * STEP.pow(steps);
            prop_assert_eq!(totals(|n| vec![launch(fixed + each * n)], full), (1.0, (fixed + each * full) as f64));
        }
    }
}
