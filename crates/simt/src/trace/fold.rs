//! A path as steps and loops, and the leaving out of a long loop's middle rounds.

use serde::{Deserialize, Serialize};

/// How many first and last rounds a loop keeps, from the most to the fewest.
const KEPT_ROUNDS: [(usize, usize); 7] =
    [(128, 32), (32, 8), (8, 4), (4, 2), (2, 1), (1, 1), (1, 0)];

/// A part of a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Item<S> {
    /// One line.
    Step(S),
    /// The rounds of a loop that are shown, and how many it had in all.
    Loop(Vec<Round<S>>, usize),
    /// This many steps are left out.
    Gap(usize),
}

/// One round of a loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round<S> {
    /// Counted from 1.
    pub number: usize,
    /// What was done in it.
    pub items: Vec<Item<S>>,
}

/// Leaves out as few rounds as will bring the steps down to `most`, and then if need be the middle.
pub fn fold<S>(items: &mut Vec<Item<S>>, most: usize) {
    for kept in KEPT_ROUNDS {
        if steps(items).len() <= most {
            return;
        }
        keep_rounds(items, kept);
    }
    let (count, mut next) = (steps(items).len(), 0);
    let last = most / 4;
    keep_steps(items, &mut || {
        next += 1;
        next <= most - last || next + last > count
    });
}

/// The steps that are shown, in order.
pub fn steps<S>(items: &[Item<S>]) -> Vec<&S> {
    let each = items.iter().flat_map(|item| match item {
        Item::Step(step) => vec![step],
        Item::Loop(rounds, _) => rounds.iter().flat_map(|it| steps(&it.items)).collect(),
        Item::Gap(_) => Vec::new(),
    });
    each.collect()
}

/// The same path with each step changed, in order.
pub(super) fn map<S, T>(items: Vec<Item<S>>, change: &mut impl FnMut(S) -> T) -> Vec<Item<T>> {
    let each = items.into_iter().map(|item| match item {
        Item::Step(step) => Item::Step(change(step)),
        Item::Loop(rounds, count) => {
            let rounds = rounds.into_iter().map(|Round { number, items }| Round {
                number,
                items: map(items, change),
            });
            Item::Loop(rounds.collect(), count)
        }
        Item::Gap(steps) => Item::Gap(steps),
    });
    each.collect()
}

fn keep_rounds<S>(items: &mut [Item<S>], (first, last): (usize, usize)) {
    for item in items {
        if let Item::Loop(rounds, count) = item {
            rounds.retain(|it| it.number <= first || it.number + last > *count);
            rounds
                .iter_mut()
                .for_each(|it| keep_rounds(&mut it.items, (first, last)));
        }
    }
}

fn keep_steps<S>(items: &mut Vec<Item<S>>, keeps_next: &mut impl FnMut() -> bool) {
    for mut item in std::mem::take(items) {
        let before = steps(std::slice::from_ref(&item)).len();
        let is_kept = match &mut item {
            Item::Step(_) => keeps_next(),
            Item::Loop(rounds, _) => {
                rounds
                    .iter_mut()
                    .for_each(|it| keep_steps(&mut it.items, keeps_next));
                rounds.iter().any(|it| !steps(&it.items).is_empty())
            }
            Item::Gap(_) => true,
        };
        match (
            if is_kept { item } else { Item::Gap(before) },
            items.last_mut(),
        ) {
            (Item::Gap(more), Some(Item::Gap(steps))) => *steps += more,
            (item, _) => items.push(item),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn paths() -> impl Strategy<Value = Vec<Item<()>>> {
        let item = Just(Item::Step(())).prop_recursive(3, 400, 12, |inner| {
            prop::collection::vec(prop::collection::vec(inner, 1..4), 1..12).prop_map(|rounds| {
                let count = rounds.len();
                let rounds = (1..)
                    .zip(rounds)
                    .map(|(number, items)| Round { number, items });
                Item::Loop(rounds.collect(), count)
            })
        });
        prop::collection::vec(item, 1..30)
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(64) })]

        #[test]
        fn a_folded_path_is_bounded_and_keeps_its_order(path in paths(), most in 4..80_usize) {
            let mut numbers = 0..;
            let whole = map(path, &mut |()| numbers.next().unwrap());
            let mut folded = whole.clone();
            fold(&mut folded, most);
            let shown = steps(&folded);
            prop_assert!(shown.len() <= most && shown.is_sorted() && *shown[0] == 0);
            prop_assert_eq!(folded == whole, steps(&whole).len() <= most);
        }
    }
}
