//! A case's inputs on the host, and how its outputs are judged.

use exercise::Mismatch;

use crate::array::Arrays;
use crate::fill::Fill;
use crate::instance::{ArrayPlan, Instance};
use crate::number::Number;
use crate::shrink::Scale;
use crate::signature::Parameter;

/// A case's scalars and filled arrays, on the host.
pub struct Input {
    pub(crate) instance: Instance,
    /// The arrays that have a fill.
    pub arrays: Arrays,
    pub(crate) scale: Scale,
}

impl Input {
    pub(crate) fn new(instance: &Instance, seed: u32) -> Self {
        // Each array has random numbers of its own. Shuffles have other generators than draws do.
        let (mut shuffles, mut arrays) = (0.., Vec::new());
        for (plan, place) in instance.arrays.iter().zip(0..) {
            let Some(fill) = &plan.fill else { continue };
            let shuffle = matches!(fill, Fill::Permutation).then(|| shuffles.next());
            let stream = shuffle.flatten().unwrap_or(place);
            let Parameter { name, ty, .. } = &plan.parameter;
            arrays.push((name.clone(), ty.make(fill, plan.len, seed, stream)));
        }
        Self {
            instance: instance.clone(),
            arrays: Arrays(arrays),
            scale: Scale::Scored,
        }
    }

    /// The value of a size, or of another scalar that counts something. It panics if there is none.
    pub fn count(&self, name: &str) -> usize {
        self.instance.scalars[name].float() as usize
    }

    /// Room for the outputs, full of zeros.
    pub fn blank_outputs(&self) -> Arrays {
        let zeros = Fill::Values(vec![Number::Int(0)]);
        let blank = |plan: &ArrayPlan| {
            let Parameter { name, ty, .. } = &plan.parameter;
            (name.clone(), ty.make(&zeros, plan.len, 0, 0))
        };
        Arrays(self.outputs().map(blank).collect())
    }

    /// The plan of each output, in the order of the signature.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = &ArrayPlan> {
        self.instance.arrays.iter().filter(|it| it.leeway.is_some())
    }

    /// Says how the first wrong output is wrong.
    pub(crate) fn compare(&self, expected: &Arrays, output: &Arrays) -> Result<(), Mismatch> {
        let plans = self.instance.arrays.iter();
        let rules = plans.filter_map(|plan| Some((plan.parameter.ty, plan.leeway?)));
        let mut pairs = rules.zip(expected.0.iter().zip(&output.0));
        pairs.try_for_each(|((ty, leeway), ((name, expected), (_, actual)))| {
            ty.compare(name, expected, actual, leeway)
        })
    }
}
