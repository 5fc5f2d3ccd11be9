//! The second part of the course: exclusive scan, and find_repeats, which is built on it.

mod args;
mod array;
mod find_repeats;
mod reference;
mod scan;

use exercise::CheckoutFile;
use include_dir::{Dir, include_dir};

pub use args::{FindRepeatsArgs, ScanArgs};
pub use array::{Array, Values};
pub use find_repeats::FindRepeats;
pub use scan::Scan;

static SOLUTIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../kernels/scan/solutions");

const SCORED_CASES: &[&str] = &["1000000", "10000000", "20000000", "40000000"];
/// CS149 has both problems in one file, with a function that times each.
const CHECKOUT_FILE: CheckoutFile = CheckoutFile {
    path: "scan/scan.cu",
    sign: Some("cudaFindRepeats"),
    functions: &[args::EXCLUSIVE_SCAN, args::FIND_REPEATS],
    cold_start_ms: 0.0,
    driver: None,
};
