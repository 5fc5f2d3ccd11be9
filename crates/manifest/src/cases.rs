//! Reads a manifest's lists of cases, and finds a scored case by its name.

use exercise::{Case, HIDDEN_PREFIX, MAX_ELEMENTS, element_count, sides};
use gpu_common::text;

use crate::arguments::Arguments;
use crate::document::{Found, Item, Mistake, Table};
use crate::instance::product;
use crate::listed::Listed;
use crate::shrink::{Params, Scale};
use crate::usual;

/// An awkward case with a longer array than this gets bounds checks alone.
const MOST_CHECKED: usize = 1 << 19;
/// No awkward case or miniature may have a longer one than this.
const MOST_SMALL: usize = 1 << 23;

pub(crate) struct Cases {
    pub(crate) arguments: Arguments,
    pub(crate) awkward: Vec<Case<Params>>,
    pub(crate) scored: Vec<Listed>,
    /// The most that each size is in a miniature.
    caps: Vec<usize>,
    /// The most that a size may be, in a case that is asked for by its sizes.
    largest: usize,
}

impl Cases {
    pub(crate) fn read(top: Table<'_>, arguments: Arguments) -> Found<Self> {
        let scored = top.required("scored", "scored = [{ n = 40_000_000 }], above [arguments]")?;
        let largest = top.optional("largest", |it| it.count(MAX_ELEMENTS as u64))?;
        let mut cases = Self {
            awkward: Vec::new(),
            scored: Listed::read_all(scored, &arguments)?,
            caps: caps(top, &arguments)?,
            largest: largest.map_or(MAX_ELEMENTS, |it| it as usize),
            arguments,
        };
        if cases.scored.is_empty() {
            return Err(scored.must_be("a list of at least one case"));
        }
        let mut names = Vec::new();
        for case in small_cases(top, &cases.arguments)? {
            let awkward = cases.awkward_case(&case)?;
            require_new(&awkward.name, &case, &mut names)?;
            cases.awkward.push(awkward);
        }
        for case in &cases.scored {
            if case.is_reordered {
                return Err(Mistake::new(
                    case.changes.at,
                    "only a small case can be `reordered`; list it under `cases`",
                ));
            }
            require_new(&case.scored_name(), case, &mut names)?;
            let miniature = cases.params(case)?.miniature();
            require_small(&miniature, case, "its miniature", "set `miniature` lower")?;
        }
        Ok(cases)
    }

    /// A case that is listed under `scored`, or else the first of those at the sizes that `name` gives.
    pub(crate) fn scored_case(&self, name: &str) -> Result<Params, String> {
        let is_named = |it: &&Listed| text::same_name(&it.scored_name(), name);
        let case = match self.scored.iter().find(is_named) {
            Some(listed) => listed.clone(),
            None if name.starts_with(HIDDEN_PREFIX) => {
                return Err("only the instructor has the hidden cases".to_owned());
            }
            None => {
                let mut case = self.scored[0].clone();
                case.sizes = self.sizes_in(name)?;
                case
            }
        };
        self.params(&case).map_err(|mistake| mistake.message)
    }

    fn sizes_in(&self, name: &str) -> Result<Vec<usize>, String> {
        let names: Vec<&str> = self.arguments.sizes.iter().map(|it| &*it.name).collect();
        let sizes = match names.len() {
            1 => vec![element_count(name)?],
            2 => <[usize; 2]>::from(sides(name, self.largest)?).into(),
            _ => name
                .split('x')
                .map(element_count)
                .collect::<Result<_, _>>()
                .unwrap_or_default(),
        };
        if sizes.len() != names.len() {
            return Err(format!(
                "give {}, with an x between each two",
                names.join(", ")
            ));
        }
        if sizes.iter().any(|&size| size > self.largest) {
            return Err(format!(
                "the most that a size may be is {}",
                text::count(self.largest as u64)
            ));
        }
        Ok(sizes)
    }

    fn params(&self, case: &Listed) -> Found<Params> {
        Params::new(&self.arguments, &case.sizes, &case.changes, &self.caps)
    }

    fn awkward_case(&self, listed: &Listed) -> Found<Case<Params>> {
        let mut params = self.params(listed)?;
        require_small(
            &params,
            listed,
            "this case",
            "shrink it, or move it to `scored`",
        )?;
        let is_checked = params.whole().longest() <= MOST_CHECKED && !listed.is_reordered;
        let is_edge = listed.is_edge.unwrap_or(params.whole().elements() <= 1);
        params.scale = if is_checked {
            Scale::Small
        } else {
            Scale::Large
        };
        let case = Case::new(listed.awkward_name(&self.arguments), params).edge_if(is_edge);
        Ok(if is_checked {
            case
        } else if listed.is_reordered {
            case.reordered()
        } else {
            case.with_bounds_checks_alone()
        })
    }
}

/// Those under `cases`, with the usual ones among them by size, and then the hidden ones.
fn small_cases(top: Table<'_>, arguments: &Arguments) -> Found<Vec<Listed>> {
    let list = |key| top.optional(key, |it| Listed::read_all(it, arguments));
    let mut cases = list("cases")?.unwrap_or_default();
    if top
        .optional("usual_cases", Item::boolean)?
        .unwrap_or(cases.is_empty())
    {
        let at = top.get("usual_cases").map_or(top.at, Item::at);
        let usual = usual::cases(arguments.sizes.len()).ok_or_else(|| {
            Mistake::new(
                at,
                "there are usual cases for up to 3 sizes; list yours under `cases`",
            )
        })?;
        let listed: Vec<String> = cases.iter().map(|it| it.awkward_name(arguments)).collect();
        let usual = usual.into_iter().map(|sizes| Listed::plain(sizes, at));
        cases.extend(usual.filter(|it| !listed.contains(&it.awkward_name(arguments))));
        cases.sort_by_key(|it| product(&it.sizes));
    }
    for (mut case, number) in list("hidden")?.into_iter().flatten().zip(1..) {
        case.name = Some(format!(
            "{HIDDEN_PREFIX}{}",
            case.name.unwrap_or(number.to_string())
        ));
        cases.push(case);
    }
    Ok(cases)
}

fn caps(top: Table<'_>, arguments: &Arguments) -> Found<Vec<usize>> {
    let names: Vec<&str> = arguments.sizes.iter().map(|it| &*it.name).collect();
    let table = top.optional("miniature", |it| it.table(&names))?;
    let cap = |name: &&str| match table.and_then(|it| it.get(name)) {
        Some(cap) => Ok(cap.count(MAX_ELEMENTS as u64)? as usize),
        None => Ok(usual::miniature(names.len())),
    };
    names.iter().map(cap).collect()
}

fn require_new(name: &str, case: &Listed, names: &mut Vec<String>) -> Found<()> {
    if names.iter().any(|earlier| text::same_name(earlier, name)) {
        let message = format!("two cases are called `{name}`; give one a `name` of its own");
        return Err(Mistake::new(case.changes.at, message));
    }
    names.push(name.to_owned());
    Ok(())
}

fn require_small(params: &Params, case: &Listed, what: &str, fix: &str) -> Found<()> {
    let longest = params.whole().longest();
    if longest <= MOST_SMALL {
        return Ok(());
    }
    let [longest, most] = [longest, MOST_SMALL].map(|it| text::count(it as u64));
    let message = format!("{what} has an array of {longest} elements, and may have {most}; {fix}");
    Err(Mistake::new(case.changes.at, message))
}
