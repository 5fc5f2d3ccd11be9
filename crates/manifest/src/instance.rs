//! Works out every formula of a manifest for one set of sizes.

use std::collections::BTreeMap;

use exercise::{Arithmetic, MAX_ELEMENTS};
use gpu_common::text;

use crate::arguments::{Arguments, ArrayRule};
use crate::document::{Found, Mistake};
use crate::fill::Fill;
use crate::fill_rule::FillRule;
use crate::formula::{Formula, Scope};
use crate::signature::Parameter;
use crate::types::Leeway;

/// What a case says, besides its sizes.
#[derive(Clone, Default)]
pub(crate) struct Changes {
    /// Where the case stands in the manifest.
    pub(crate) at: usize,
    pub(crate) scalars: BTreeMap<String, Formula>,
    pub(crate) fills: BTreeMap<String, FillRule>,
}

/// The arguments of one call, but for the seed.
#[derive(Clone)]
pub(crate) struct Instance {
    pub(crate) sizes: Vec<usize>,
    pub(crate) scalars: Scope,
    pub(crate) arrays: Vec<ArrayPlan>,
    pub(crate) traffic: u64,
    pub(crate) arithmetic: Option<Arithmetic>,
}

#[derive(Clone)]
pub(crate) struct ArrayPlan {
    pub(crate) parameter: Parameter,
    pub(crate) len: usize,
    pub(crate) fill: Option<Fill>,
    /// Nothing unless it is an output.
    pub(crate) leeway: Option<Leeway>,
}

impl Instance {
    pub(crate) fn new(arguments: &Arguments, sizes: &[usize], changes: &Changes) -> Found<Self> {
        let mut scalars = Scope::new();
        for (parameter, &size) in arguments.sizes.iter().zip(sizes) {
            let size = parameter.holding(size.into(), changes.at)?;
            scalars.insert(parameter.name.clone(), size);
        }
        let place = describe(&scalars);
        Self::work_out(arguments, sizes, changes, scalars).map_err(|Mistake { at, message }| {
            Mistake::new(at, format!("where {place}: {message}"))
        })
    }

    /// For these values of the sizes, and of any other scalars. A size that is left out is 0.
    pub(crate) fn with(arguments: &Arguments, scalars: &[(&str, usize)]) -> Found<Self> {
        let value_of = |size: &Parameter| {
            let found = scalars.iter().find(|(name, _)| *name == size.name);
            found.map_or(0, |&(_, value)| value)
        };
        let constant =
            |&(name, value): &(&str, usize)| (name.to_owned(), Formula::constant(value.into()));
        let changes = Changes {
            scalars: scalars.iter().map(constant).collect(),
            ..Changes::default()
        };
        Self::new(
            arguments,
            &Vec::from_iter(arguments.sizes.iter().map(value_of)),
            &changes,
        )
    }

    fn work_out(
        arguments: &Arguments,
        sizes: &[usize],
        changes: &Changes,
        mut scalars: Scope,
    ) -> Found<Self> {
        for parameter @ Parameter { name, .. } in &arguments.signature.parameters {
            if parameter.is_array || scalars.contains_key(name) {
                continue;
            }
            let formula = changes.scalars.get(name).or(arguments.defaults.get(name));
            let formula = formula.ok_or_else(|| {
                let message = format!("`{name}` has no value; give it one under [arguments]");
                Mistake::new(changes.at, message)
            })?;
            let value = parameter.holding(formula.value(&scalars)?, formula.at)?;
            scalars.insert(name.clone(), value);
        }
        let plan = |rule| ArrayPlan::new(rule, changes, &scalars);
        let arrays: Vec<_> = arguments.arrays.iter().map(plan).collect::<Found<_>>()?;
        let traffic = match &arguments.traffic {
            Some(formula) => amount(formula, &scalars, "`traffic`")? as u64,
            None => arrays.iter().map(ArrayPlan::traffic).sum(),
        };
        let arithmetic = arguments.operations.as_ref().map(|(unit, formula)| {
            let operations = amount(formula, &scalars, "the count of operations")?;
            Ok(Arithmetic {
                operations,
                unit: *unit,
            })
        });
        Ok(Self {
            arithmetic: arithmetic.transpose()?,
            sizes: sizes.to_vec(),
            scalars,
            arrays,
            traffic,
        })
    }

    pub(crate) fn longest(&self) -> usize {
        self.arrays.iter().map(|it| it.len).max().unwrap_or(0)
    }

    /// How large it is: the pixels of a picture and not their bytes, and the elements of a matrix
    /// and not the steps of a product.
    pub(crate) fn elements(&self) -> usize {
        product(&self.sizes).min(self.longest())
    }
}

/// The product of some sizes, or the greatest `usize` if it is more.
pub(crate) fn product(sizes: &[usize]) -> usize {
    sizes.iter().fold(1, |all, &it| all.saturating_mul(it))
}

/// Such as `columns = 3, rows = 2`.
pub(crate) fn describe(scalars: &Scope) -> String {
    let each = scalars.iter().map(|(name, it)| format!("{name} = {it}"));
    each.collect::<Vec<_>>().join(", ")
}

impl ArrayPlan {
    fn new(rule: &ArrayRule, changes: &Changes, scalars: &Scope) -> Found<Self> {
        let (parameter, length) = (&rule.parameter, rule.length.value(scalars)?);
        let len = length.whole().and_then(|it| usize::try_from(it).ok());
        let len = len.filter(|&len| len <= MAX_ELEMENTS).ok_or_else(|| {
            let (name, most) = (&parameter.name, text::count(MAX_ELEMENTS as u64));
            let message =
                format!("`{name}` has the length {length}; it must be whole, from 0 to {most}");
            Mistake::new(rule.length.at, message)
        })?;
        let bound = |it: &Option<Formula>| match it {
            Some(formula) => amount(formula, scalars, "a tolerance"),
            None => Ok(0.0),
        };
        let leeway = rule.output.as_ref().map(|output| {
            Ok(Leeway {
                absolute: bound(&output.absolute)?,
                relative: bound(&output.relative)?,
                any_order: output.any_order,
            })
        });
        let fill = changes.fills.get(&parameter.name).or(rule.fill.as_ref());
        Ok(Self {
            parameter: parameter.clone(),
            len,
            fill: fill
                .map(|it| it.fill(parameter, len, scalars))
                .transpose()?,
            leeway: leeway.transpose()?,
        })
    }

    /// An input is read once and an output is written once. One that is merely cleared is not read.
    fn traffic(&self) -> u64 {
        let is_cleared = |fill: &Fill| self.parameter.is_writable && fill.is_constant();
        let is_read = self.fill.as_ref().is_some_and(|fill| !is_cleared(fill));
        let passes = usize::from(is_read) + usize::from(self.leeway.is_some());
        (passes * self.len * self.parameter.ty.size()) as u64
    }
}

fn amount(formula: &Formula, scalars: &Scope, what: &str) -> Found<f64> {
    let amount = Some(formula.value(scalars)?.float());
    amount
        .filter(|it| it.is_finite() && *it >= 0.0)
        .ok_or_else(|| Mistake::new(formula.at, format!("{what} must be finite, and 0 or more")))
}
