//! Shrinks a case: to its miniature, and to the sizes that its times are estimated from.

use exercise::FEWEST_ELEMENTS;
use gpu_common::model::{STEP, Shrinking};

use crate::arguments::Arguments;
use crate::document::Found;
use crate::instance::{Changes, Instance};

/// A case with few elements is shrunk further while it has more operations than this.
const FEWEST_OPERATIONS: f64 = 1e7;

/// A case, at every size at which it may be run.
#[derive(Clone)]
pub struct Params {
    /// The case itself, and then each with a [`STEP`]th of the elements of the one before.
    steps: Vec<Instance>,
    /// The same for its miniature.
    miniature: Vec<Instance>,
    pub(crate) scale: Scale,
}

/// How the simulator runs a case.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    /// With every check, on the budget of a small case.
    Small,
    /// On that budget, with bounds checks alone.
    Large,
    /// As far as it can.
    Scored,
}

impl Params {
    /// No size of the miniature is above its namesake in `caps`.
    pub(crate) fn new(
        arguments: &Arguments,
        sizes: &[usize],
        changes: &Changes,
        caps: &[usize],
    ) -> Found<Self> {
        let instance = |sizes: &[usize]| Instance::new(arguments, sizes, changes);
        let capped: Vec<usize> = sizes
            .iter()
            .zip(caps)
            .map(|(&it, &cap)| it.min(cap))
            .collect();
        Ok(Self {
            steps: steps(sizes, instance)?,
            miniature: steps(&capped, instance)?,
            scale: Scale::Scored,
        })
    }

    pub(crate) fn whole(&self) -> &Instance {
        &self.steps[0]
    }

    /// The case with about a `divisor`th of its elements, which is a power of [`STEP`].
    pub(crate) fn divided(&self, divisor: usize) -> &Instance {
        &self.steps[(divisor.ilog(STEP) as usize).min(self.steps.len() - 1)]
    }

    /// The divisor of its smallest size.
    pub(crate) fn last_divisor(&self) -> usize {
        STEP.pow(self.steps.len() as u32 - 1)
    }

    pub(crate) fn shrinking(&self) -> Shrinking {
        let sizes = self.whole().sizes.iter().zip(&self.divided(STEP).sizes);
        match sizes.into_iter().any(|(&whole, &next)| whole > 3 * next) {
            true => Shrinking::Length,
            false => Shrinking::Sides,
        }
    }

    pub(crate) fn miniature(&self) -> Self {
        Self {
            steps: self.miniature.clone(),
            miniature: self.miniature.clone(),
            scale: Scale::Small,
        }
    }
}

fn steps(sizes: &[usize], instance: impl Fn(&[usize]) -> Found<Instance>) -> Found<Vec<Instance>> {
    let mut last = instance(sizes)?;
    let (mut steps, mut elements) = (Vec::new(), last.elements());
    let is_laborious = |it: &Instance| {
        it.arithmetic
            .is_some_and(|it| it.operations > FEWEST_OPERATIONS)
    };
    while elements > FEWEST_ELEMENTS || (elements > STEP && is_laborious(&last)) {
        let next = instance(&quartered(&last, &instance)?)?;
        steps.push(std::mem::replace(&mut last, next));
        elements /= STEP;
    }
    steps.push(last);
    Ok(steps)
}

/// The sizes that give a quarter of the elements. To halve them all shows whether the arrays are
/// lines, which need more than that, or volumes, which need less.
fn quartered(
    larger: &Instance,
    instance: impl Fn(&[usize]) -> Found<Instance>,
) -> Found<Vec<usize>> {
    let halves = Vec::from_iter(larger.sizes.iter().copied().map(half));
    let halved = instance(&halves)?.elements().max(1);
    let dimensions = (larger.elements() as f64 / halved as f64).log2().round();
    if dimensions == 2.0 {
        return Ok(halves);
    } else if dimensions < 2.0 {
        return Ok(Vec::from_iter(
            larger.sizes.iter().map(|size| size.div_ceil(STEP)),
        ));
    }
    let mut sizes = larger.sizes.clone();
    let mut by_size: Vec<&mut usize> = sizes.iter_mut().collect();
    by_size.sort();
    for size in by_size.into_iter().rev().take(2) {
        *size = half(*size);
    }
    Ok(sizes)
}

/// An odd side stays odd, since a kernel may have a faster path for rows that are aligned.
fn half(side: usize) -> usize {
    (side / 2) | (side % 2)
}
