//! Holds an array against the right one, and describes a difference so that it teaches.

use std::fmt::Debug;

use bytemuck::Pod;
use gpu_common::{POISON, text};
use image::RgbImage;
use rayon::prelude::*;

/// How many elements to show on each side of the first wrong one.
const NEIGHBOURS: usize = 3;

/// How an output is wrong.
#[derive(Debug)]
pub struct Mismatch {
    /// The first difference, in one sentence.
    pub summary: String,
    /// Its surroundings, and any pattern in the differences.
    pub notes: Vec<String>,
    /// For an image: the `actual`, `expected` and `difference` pictures.
    pub pictures: Vec<(&'static str, RgbImage)>,
}

impl Mismatch {
    /// A mismatch with nothing more to say yet.
    pub fn new(summary: impl Into<String>) -> Self {
        Self {
            summary: summary.into(),
            notes: Vec::new(),
            pictures: Vec::new(),
        }
    }

    /// The index in a summary that opens with an element, such as `out[3]`.
    pub(crate) fn index(&self) -> Option<usize> {
        let (element, _) = self.summary.strip_prefix('`')?.split_once("]`")?;
        element.split_once('[')?.1.parse().ok()
    }

    /// The element that the summary opens with, or else that a note does.
    pub(crate) fn element(&self) -> Option<&str> {
        let mut sentences = [&self.summary].into_iter().chain(&self.notes);
        sentences.find_map(|it| {
            let (element, _) = it.strip_prefix('`')?.split_once('`')?;
            element.contains('[').then_some(element)
        })
    }

    /// Adds a note, if there is one.
    pub fn note(mut self, note: Option<impl Into<String>>) -> Self {
        self.notes.extend(note.map(Into::into));
        self
    }
}

/// Requires every element to be equal.
pub fn exact<T: Pod + Debug + Sync + Eq>(
    label: &str,
    expected: &[T],
    actual: &[T],
) -> Result<(), Mismatch> {
    by(label, expected, actual, |expected, actual| {
        expected == actual
    })
}

/// Requires every element to be within `tolerance`, absolute or relative. NaN never is.
pub fn close(
    label: &str,
    expected: &[f32],
    actual: &[f32],
    tolerance: f32,
) -> Result<(), Mismatch> {
    by(label, expected, actual, |expected, actual| {
        approx::relative_eq!(
            expected,
            actual,
            epsilon = tolerance,
            max_relative = tolerance
        )
    })
}

/// Requires `agree(expected, actual)` of every element.
pub fn by<T: Pod + Debug + Sync>(
    label: &str,
    expected: &[T],
    actual: &[T],
    agree: impl Fn(T, T) -> bool + Sync,
) -> Result<(), Mismatch> {
    let len = expected.len();
    if actual.len() != len {
        return Err(Mismatch::new(format!(
            "`{label}` has {} elements, and should have {len}",
            actual.len()
        )));
    }
    let wrong = || {
        (0..len)
            .into_par_iter()
            .filter(|&i| !agree(expected[i], actual[i]))
    };
    let Some(first) = wrong().min() else {
        return Ok(());
    };
    let count = wrong().count();
    let all_wrong_are =
        |byte: u8| wrong().all(|i| bytemuck::bytes_of(&actual[i]).iter().all(|&it| it == byte));

    let shown = first.saturating_sub(NEIGHBOURS)..len.min(first + NEIGHBOURS + 1);
    let mut mismatch = Mismatch::new(format!(
        "`{label}[{first}]` is {}, and should be {}",
        show(actual[first]),
        show(expected[first])
    ));
    mismatch.notes = aligned([
        ("index", shown.clone().map(|i| i.to_string()).collect()),
        (
            "expected",
            shown.clone().map(|i| show(expected[i])).collect(),
        ),
        ("actual", shown.map(|i| show(actual[i])).collect()),
    ]);
    let pattern = if all_wrong_are(POISON) {
        Some("the wrong elements were never written, or were only added to".to_owned())
    } else if count > 1 && all_wrong_are(0) {
        Some("the wrong elements are all zero".to_owned())
    } else {
        boundary(first, count, len)
    };
    let tally = format!(
        "wrong: {} of {}",
        text::count(count as u64),
        text::count(len as u64)
    );
    Err(mismatch.note(Some(tally)).note(pattern))
}

/// Notices when things go wrong just where one warp or block ends.
fn boundary(first: usize, count: usize, len: usize) -> Option<String> {
    let mostly_wrong_after = 2 * count > len - first;
    (first >= 32 && first.is_power_of_two() && mostly_wrong_after).then(|| {
        let unit = if first == 32 { "warp" } else { "block" };
        format!(
            "the first {first} are right: if that is one {unit}'s share, look at the second {unit}"
        )
    })
}

fn show<T: Pod + Debug>(value: T) -> String {
    // A single byte has the poison's value too often by chance.
    let is_poison = size_of::<T>() > 1
        && bytemuck::bytes_of(&value)
            .iter()
            .all(|&byte| byte == POISON);
    if is_poison {
        "unwritten".to_owned()
    } else {
        format!("{value:?}")
    }
}

fn aligned(rows: [(&str, Vec<String>); 3]) -> Vec<String> {
    let width = rows
        .iter()
        .flat_map(|(_, cells)| cells)
        .map(String::len)
        .max()
        .unwrap_or(0);
    let line = |(name, cells): &(&str, Vec<String>)| {
        cells.iter().fold(format!("{name:8}"), |line, cell| {
            format!("{line}  {cell:>width$}")
        })
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn shows_the_first_difference_among_its_neighbours() {
        let mismatch = exact("out", &[0, 1, 2, 30], &[0, 1, 7, 8]).unwrap_err();
        assert_eq!(mismatch.summary, "`out[2]` is 7, and should be 2");
        let table = [
            "index      0   1   2   3",
            "expected   0   1   2  30",
            "actual     0   1   7   8",
        ];
        assert_eq!(mismatch.notes, [&table[..], &["wrong: 2 of 4"]].concat());
    }

    #[test]
    fn names_the_pattern() {
        let expected = vec![5; 600];
        let with_tail = |value| [vec![5; 256], vec![value; 344]].concat();
        let poison = i32::from_ne_bytes([POISON; 4]);
        for (value, pattern) in [
            (poison, "never written"),
            (0, "all zero"),
            (6, "second block"),
        ] {
            let notes = exact("out", &expected, &with_tail(value))
                .unwrap_err()
                .notes;
            assert!(notes.last().unwrap().contains(pattern), "{notes:?}");
        }
    }

    #[test]
    fn nan_and_infinity_are_never_close() {
        assert!(close("y", &[1.0], &[1.000_000_1], 1e-6).is_ok());
        for bad in [f32::NAN, f32::INFINITY, 0.0] {
            assert!(close("y", &[1.0], &[bad], 1e-6).is_err());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_one_change_is_found(right in prop::collection::vec(any::<i32>(), 1..300), at: prop::sample::Index) {
            let (mut changed, at) = (right.clone(), at.index(right.len()));
            changed[at] ^= 1;
            let named = format!("`a[{at}]`");
            prop_assert!(exact("a", &right, &changed).unwrap_err().summary.starts_with(&named));
        }
    }
}
