//! The three kinds of case, and their names.
//!
//! | kind | named | runs on |
//! |---|---|---|
//! | awkward | as its problem likes: `n1000`, `wrapping` | the simulator, then a card |
//! | miniature | `1000000-small`, `rgb-small` | the simulator, then a card |
//! | scored | `1000000`, `rgb` | a card, where it is timed; with none, the simulator runs the largest |

use gpu_common::{Simulation, text};

/// What a miniature's name adds to its scored case's.
pub const MINIATURE_SUFFIX: &str = "-small";
/// What the name of a case starts with, if a handout leaves it out.
pub const HIDDEN_PREFIX: &str = "hidden-";

/// The most elements that an array problem takes. Indices into twice as many still fit an `int`.
pub const MAX_ELEMENTS: usize = 1 << 30;

/// Lengths on either side of a warp, a block and the usual tiles, and some that nothing divides.
const AWKWARD_LENGTHS: [usize; 15] = [
    0, 1, 2, 3, 31, 32, 33, 255, 256, 257, 1000, 1024, 1025, 4096, 10_007,
];

/// The warp instructions that the simulator spends on one case before it gives up.
#[derive(Clone, Copy, Debug)]
pub struct Budgets {
    /// On an awkward case or a miniature, which is then a timeout.
    pub small: u64,
    /// On a scored case, which is then spared. With 0, none is begun.
    pub full_size: u64,
}

impl Budgets {
    /// Those of a problem that sets none.
    pub const USUAL: Self = Self {
        small: 600_000_000,
        full_size: 1_000_000_000,
    };
}

/// One set of sizes to run a problem on.
#[derive(Clone)]
pub struct Case<Params> {
    /// What `--case` calls it.
    pub name: String,
    /// Its sizes.
    pub params: Params,
    pub(crate) simulation: Simulation,
    pub(crate) is_edge: bool,
    pub(crate) is_reordered: bool,
}

impl<Params> Case<Params> {
    /// A case on which the simulator makes every check.
    pub fn new(name: impl Into<String>, params: Params) -> Self {
        Self {
            name: name.into(),
            params,
            simulation: Simulation::CHECKED,
            is_edge: false,
            is_reordered: false,
        }
    }

    /// Says whether it is an edge case, such as an empty array. To fail there alone is a warning.
    pub fn edge_if(self, is_edge: bool) -> Self {
        Self { is_edge, ..self }
    }

    /// Keeps to bounds checks, on the optimised code, for a case that is too large for the rest.
    pub fn with_bounds_checks_alone(self) -> Self {
        Self {
            simulation: Simulation::FAST,
            ..self
        }
    }

    /// Has the simulator run warps and blocks out of order, with bounds checks alone. Atomics never race,
    /// so only this shows up a solution that trusts them to come in order.
    pub fn reordered(self) -> Self {
        Self {
            is_reordered: true,
            ..self.with_bounds_checks_alone()
        }
    }
}

/// The lengths that every array problem is tried on, with `more` of its own among them in order.
pub fn awkward_lengths(more: &[usize]) -> Vec<usize> {
    let mut lengths = [&AWKWARD_LENGTHS, more].concat();
    lengths.sort_unstable();
    lengths
}

/// The name of a scored case's miniature.
pub fn miniature_name(scored: &str) -> String {
    format!("{scored}{MINIATURE_SUFFIX}")
}

/// Reads the name of an array problem's scored case, which is its length.
pub fn element_count(name: &str) -> Result<usize, String> {
    match name.replace([',', '_'], "").parse::<u128>() {
        Ok(count) if count <= MAX_ELEMENTS as u128 => Ok(count as usize),
        Ok(_) => Err(format!(
            "the most elements allowed is {}",
            text::count(MAX_ELEMENTS as u64)
        )),
        Err(_) => Err("an element count is a whole number, such as 1000000".to_owned()),
    }
}

/// Reads the two sides of a picture or a matrix, as `640x480`, or as `512` for a square.
pub fn sides(size: &str, longest: usize) -> Result<(usize, usize), String> {
    let (first, second) = size.split_once(['x', 'X', '×']).unwrap_or((size, size));
    let side = |side: &str| {
        side.trim()
            .parse()
            .ok()
            .filter(|side| (1..=longest).contains(side))
    };
    side(first).zip(side(second)).ok_or_else(|| {
        format!("give a size such as 512 or 640x480, with each side from 1 to {longest}")
    })
}
