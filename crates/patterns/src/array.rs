//! The inputs that the patterns are tried on.

use exercise::{Case, random};

/// Lengths on either side of a warp, a block and the usual tiles, and some that nothing divides.
const AWKWARD_LENGTHS: [usize; 16] = [
    0, 1, 2, 3, 31, 32, 33, 255, 256, 257, 515, 1000, 1024, 1025, 4096, 10_007,
];
/// More blocks of 1,024 than one such block can combine the results of, and more threads than a
/// grid of a fixed size is likely to have.
const LARGE: usize = (1 << 20) + 1;
/// The size of a miniature: more than 256 blocks of 256, and a last one that is not full.
const MINIATURE: usize = 70_000;
/// The most rows and columns of a miniature matrix.
const MINIATURE_SIDE: usize = 256;

/// An input, described. All but transpose's have one row.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    rows: usize,
    columns: usize,
    values: Values,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Values {
    /// Random, of either sign, and short enough to read in a report.
    Small,
    /// Any `int`, so that sums wrap round and a `float` cannot hold them.
    Wide,
    /// Small, with indices that are drawn one by one and so repeat.
    RepeatedIndices,
    /// These values, and these indices.
    Given(&'static [i32], &'static [i32]),
}

/// What a pattern's second input holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// It has none.
    None,
    /// More values like the first's.
    Values,
    /// Places in the first: a random permutation, unless the case says otherwise.
    Indices,
}

/// A case's inputs, on the host.
#[derive(Clone, Debug)]
pub struct Input<T> {
    /// How many rows `values` has.
    pub rows: usize,
    /// How many elements each row has.
    pub columns: usize,
    /// The first input.
    pub values: Vec<T>,
    /// The second, which is as long or else empty.
    pub operand: Vec<T>,
}

impl Array {
    /// One row of small random values.
    pub fn of_length(len: usize) -> Self {
        Self::matrix(1, len)
    }

    /// A matrix of small random values.
    pub fn matrix(rows: usize, columns: usize) -> Self {
        Self {
            rows,
            columns,
            values: Values::Small,
        }
    }

    /// A worked example.
    pub(crate) fn given(values: &'static [i32], indices: &'static [i32]) -> Self {
        Self::of_length(values.len()).holding(Values::Given(values, indices))
    }

    pub(crate) fn holding(self, values: Values) -> Self {
        Self { values, ..self }
    }

    pub(crate) fn len(self) -> usize {
        self.rows * self.columns
    }

    pub(crate) fn miniature(self) -> Self {
        let most_columns = if self.rows == 1 {
            MINIATURE
        } else {
            MINIATURE_SIDE
        };
        Self {
            rows: self.rows.min(MINIATURE_SIDE),
            columns: self.columns.min(most_columns),
            ..self
        }
    }

    /// The array with a `divisor`th of the elements. A matrix keeps its proportions.
    pub(crate) fn divided(self, divisor: usize) -> Self {
        let along_columns = if self.rows == 1 {
            divisor
        } else {
            divisor.isqrt()
        };
        Self {
            rows: self.rows.div_ceil(divisor / along_columns),
            columns: self.columns.div_ceil(along_columns),
            ..self
        }
    }

    pub(crate) fn generate<T>(
        self,
        operand: Operand,
        seed: u32,
        element: impl Fn(i32) -> T,
    ) -> Input<T> {
        let len = self.len();
        let draw = |stream| match self.values {
            Values::Given(values, _) => values.to_vec(),
            Values::Wide => random::values(len, seed, stream, |rng| rng.i32(..)),
            _ => random::values(len, seed, stream, |rng| rng.i32(-999..=999)),
        };
        let operand = match (operand, self.values) {
            (Operand::None, _) => Vec::new(),
            (Operand::Values, _) => draw(1),
            (Operand::Indices, Values::Given(_, indices)) => indices.to_vec(),
            (Operand::Indices, Values::RepeatedIndices) => {
                random::values(len, seed, 1, |rng| rng.i32(0..len as i32))
            }
            (Operand::Indices, _) => permutation(len, seed),
        };
        let convert = |numbers: Vec<i32>| numbers.into_iter().map(&element).collect();
        Input {
            rows: self.rows,
            columns: self.columns,
            values: convert(draw(0)),
            operand: convert(operand),
        }
    }
}

fn permutation(len: usize, seed: u32) -> Vec<i32> {
    let mut indices: Vec<i32> = (0..len as i32).collect();
    random::Rng::with_seed(seed.into()).shuffle(&mut indices);
    indices
}

/// The awkward lengths with a pattern's `own` cases among them, smallest first.
pub(crate) fn lengths_and(own: &[(&str, Array)]) -> Vec<Case<Array>> {
    let lengths = AWKWARD_LENGTHS.map(|len| (format!("n{len}"), Array::of_length(len)));
    let mut cases = smallest_first(lengths, own);
    cases.push(Case::new(format!("n{LARGE}"), Array::of_length(LARGE)).with_bounds_checks_alone());
    cases
}

/// The cases of a pattern that sums a whole array, in as many levels as it takes.
pub(crate) fn for_sums(example: &'static [i32]) -> Vec<Case<Array>> {
    lengths_and(&[
        ("example", Array::given(example, &[])),
        ("wrapping", Array::of_length(1500).holding(Values::Wide)),
    ])
}

pub(crate) fn smallest_first(
    sized: impl IntoIterator<Item = (String, Array)>,
    named: &[(&str, Array)],
) -> Vec<Case<Array>> {
    let named = named.iter().map(|&(name, array)| (name.to_owned(), array));
    let mut all: Vec<_> = named.chain(sized).collect();
    all.sort_by_key(|(_, array)| array.len());
    all.into_iter()
        .map(|(name, array)| Case::new(name, array).edge_if(array.len() <= 1))
        .collect()
}
