//! The three kinds of case, and their names.
//!
//! | kind | named | runs on |
//! |---|---|---|
//! | awkward | as its problem likes: `n1000`, `wrapping` | the simulator, then a card |
//! | miniature | `1000000-small`, `rgb-small` | the simulator, then a card |
//! | scored | `1000000`, `rgb` | a card, where it is timed; with none, the simulator runs the largest |

use gpu_common::{Simulation, text};

pub(crate) const MINIATURE_SUFFIX: &str = "-small";

/// The most elements that an array problem takes. Indices into twice as many still fit an `int`.
const MAX_ELEMENTS: usize = 1 << 30;

/// One set of sizes to run a problem on.
pub struct Case<Params> {
    /// What `--case` calls it.
    pub name: String,
    /// Its sizes.
    pub params: Params,
    pub(crate) simulation: Simulation,
    pub(crate) is_edge: bool,
}

impl<Params> Case<Params> {
    /// A case on which the simulator makes every check.
    pub fn new(name: impl Into<String>, params: Params) -> Self {
        Self {
            name: name.into(),
            params,
            simulation: Simulation::CHECKED,
            is_edge: false,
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
