//! Reads what an array is to be filled with, and works that out for a case.

use gpu_common::text;

use crate::document::{Found, Item, Mistake, Table};
use crate::fill::{Draw, Fill, Order};
use crate::formula::{Formula, Scope};
use crate::number::Number;
use crate::signature::Parameter;

pub(crate) const FILL_KEYS: [&str; 4] = ["fill", "range", "step", "values"];
/// Integers are drawn from no further than this from 0, so that a report on them is short.
const USUAL_REACH: i128 = 999;

#[derive(Clone)]
pub(crate) struct FillRule {
    at: usize,
    kind: Kind,
    range: Option<[Formula; 2]>,
    step: Option<f64>,
}

#[derive(Clone)]
enum Kind {
    Drawn(Order),
    Fixed(Fill),
}

impl FillRule {
    /// Random numbers, in the usual range for the array's type.
    pub(crate) const RANDOM: Self = Self {
        at: 0,
        kind: Kind::Drawn(Order::AsDrawn),
        range: None,
        step: None,
    };

    /// This rule, with whatever [`FILL_KEYS`] the table has.
    pub(crate) fn changed_by(&self, table: Table<'_>, array: &Parameter) -> Found<Self> {
        let named = table.optional("fill", kind)?;
        let given = table.optional("values", |it| values(it, array))?;
        let drawing = table.get("range").or(table.get("step"));
        let kind = match (named, given) {
            (Some(_), Some(_)) => {
                return Err(Mistake::new(
                    table.at,
                    "give `fill` or `values`, and not both",
                ));
            }
            (Some(kind), _) | (_, Some(kind)) => kind,
            _ if drawing.is_some() && matches!(self.kind, Kind::Fixed(_)) => Self::RANDOM.kind,
            _ => self.kind.clone(),
        };
        if let (Some(item), Kind::Fixed(_)) = (drawing, &kind) {
            return Err(item.must_be("left out, unless the fill is random, sorted or reversed"));
        }
        Ok(Self {
            at: table.at,
            kind,
            range: table.optional("range", range)?.or(self.range.clone()),
            step: table.optional("step", |it| step(it, array))?.or(self.step),
        })
    }

    /// The rule that a case gives an array: a table of changes, or else the values themselves.
    pub(crate) fn in_case(&self, item: Item<'_>, array: &Parameter) -> Found<Self> {
        if item.value.get_ref().is_table() {
            return self.changed_by(item.table(&FILL_KEYS)?, array);
        }
        let (at, kind) = (item.at(), values(item, array)?);
        Ok(Self {
            at,
            kind,
            ..Self::RANDOM
        })
    }

    /// The fill of `len` elements, under these scalars.
    pub(crate) fn fill(&self, array: &Parameter, len: usize, scope: &Scope) -> Found<Fill> {
        match &self.kind {
            // An empty array's range may well be empty, as that of its indices is.
            _ if len == 0 => Ok(Fill::Index),
            Kind::Drawn(order) => Ok(Fill::Random(self.draw(array, scope)?, *order)),
            Kind::Fixed(fill @ Fill::Values(_)) => Ok(fill.clone()),
            Kind::Fixed(indices) => array
                .holding((len - 1).into(), self.at)
                .map(|_| indices.clone()),
        }
    }

    fn draw(&self, array: &Parameter, scope: &Scope) -> Found<Draw> {
        let end = |end: &Formula| {
            let number = end.value(scope)?;
            array.holding(number, end.at).map(|_| number)
        };
        let [low, high] = match (&self.range, array.ty.bounds()) {
            (Some([low, high]), _) => [end(low)?, end(high)?],
            (None, Some((least, most))) => {
                [least.max(-USUAL_REACH), most.min(USUAL_REACH)].map(Number::Int)
            }
            (None, None) => [-1.0, 1.0].map(Number::Float),
        };
        let refuse = |what| {
            Err(Mistake::new(
                self.at,
                format!("the range [{low}, {high}] {what}"),
            ))
        };
        let is_backwards = match low.whole().zip(high.whole()) {
            Some((low, high)) => low > high,
            None => low.float() > high.float(),
        };
        if is_backwards || low.float().is_infinite() || high.float().is_infinite() {
            return refuse("must be finite, with its least value first");
        }
        let Some(step) = self.step else {
            return Ok(Draw::Between(low, high));
        };
        let ends = [(low.float() / step).ceil(), (high.float() / step).floor()];
        match ends.map(|end| i32::try_from(end as i64)) {
            [Ok(first), Ok(last)] if first <= last => Ok(Draw::Multiples { first, last, step }),
            [Ok(_), Ok(_)] => refuse("holds no multiple of the step; make `step` smaller"),
            _ => refuse("is too many steps from 0; make `step` larger"),
        }
    }
}

fn kind(item: Item<'_>) -> Found<Kind> {
    let kinds = [
        ("random", Kind::Drawn(Order::AsDrawn)),
        ("sorted", Kind::Drawn(Order::Rising)),
        ("reversed", Kind::Drawn(Order::Falling)),
        ("permutation", Kind::Fixed(Fill::Permutation)),
        ("index", Kind::Fixed(Fill::Index)),
        ("zeros", Kind::Fixed(Fill::Values(vec![Number::Int(0)]))),
    ];
    let name = item.string()?;
    let found = kinds.iter().find(|(it, _)| text::same_name(it, name));
    found.map(|(_, kind)| kind.clone()).ok_or_else(|| {
        let advice = text::suggest(name, kinds.iter().map(|(it, _)| *it));
        item.mistake(format!("there is no fill `{name}`; {advice}"))
    })
}

fn values(item: Item<'_>, array: &Parameter) -> Found<Kind> {
    let list = item.list().unwrap_or_else(|_| vec![item]);
    if list.is_empty() {
        return Err(item.must_be("a number, or a list of at least one"));
    }
    let values = list.iter().map(|it| array.holding(it.number()?, it.at()));
    Ok(Kind::Fixed(Fill::Values(values.collect::<Found<_>>()?)))
}

fn range(item: Item<'_>) -> Found<[Formula; 2]> {
    match item.list()?[..] {
        [low, high] => Ok([Formula::read(low)?, Formula::read(high)?]),
        _ => Err(item.must_be("the least value and the greatest, as in [-10, 10]")),
    }
}

fn step(item: Item<'_>, array: &Parameter) -> Found<f64> {
    let step = item.number()?;
    array.holding(step, item.at())?;
    let step = Some(step.float()).filter(|it| it.is_finite() && *it > 0.0);
    step.ok_or_else(|| item.must_be("above 0"))
}
