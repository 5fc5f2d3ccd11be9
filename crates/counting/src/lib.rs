//! Problems on atomics: the histogram, and the radix sort that is made of histograms and scans.
//!
//! Each is a file in `manifests`. Rust adds its CPU twins, and its classic wrong answers.

use std::sync::LazyLock;

use cpu_ref::counting::{parallel, serial};
use exercise::Mismatch;
use include_dir::include_dir;
use manifest::{Arrays, BuiltIn, Cores, Input, ManifestProblem, Part};

/// Counts the bytes that have each value.
pub static HISTOGRAM: LazyLock<ManifestProblem> = LazyLock::new(|| {
    ManifestProblem::from(BuiltIn {
        review: review_histogram,
        ..PART.problem("histogram", histogram)
    })
});
/// Sorts unsigned keys.
pub static SORT: LazyLock<ManifestProblem> = LazyLock::new(|| {
    ManifestProblem::from(BuiltIn {
        review: review_sort,
        ..PART.problem("sort", sort)
    })
});

static PART: Part = Part {
    name: "counting",
    manifests: include_dir!("$CARGO_MANIFEST_DIR/manifests"),
    solutions: include_dir!("$CARGO_MANIFEST_DIR/../../kernels/counting/solutions"),
};

fn histogram(cores: Cores, input: &Input, output: &mut Arrays) {
    let (bytes, counts) = (input.arrays.get("in"), output.get_mut("counts"));
    match cores {
        Cores::One => serial::histogram(bytes, counts),
        Cores::All => parallel::histogram(bytes, counts),
    }
}

fn review_histogram(
    mismatch: Mismatch,
    input: &Input,
    _: &Arrays,
    output: &Arrays,
) -> Result<(), Mismatch> {
    let counts = output.get::<u32>("counts").iter();
    let (counted, n) = (
        counts.copied().map(u64::from).sum::<u64>(),
        input.count("n") as u64,
    );
    Err(mismatch
        .note((counted != n).then(|| format!("the counts add up to {counted}, and n is {n}"))))
}

fn sort(cores: Cores, input: &Input, output: &mut Arrays) {
    let (keys, out) = (input.arrays.get("in"), output.get_mut("out"));
    match cores {
        Cores::One => serial::sort(keys, out),
        Cores::All => parallel::sort(keys, out),
    }
}

fn review_sort(
    mismatch: Mismatch,
    _: &Input,
    expected: &Arrays,
    output: &Arrays,
) -> Result<(), Mismatch> {
    let out = output.get::<u32>("out");
    let mut keys = vec![0; out.len()];
    parallel::sort(out, &mut keys);
    let note = if keys != expected.get::<u32>("out") {
        Some("some keys were lost or changed, as happens when two are given one place")
    } else if out.is_sorted_by_key(|key| key.cast_signed()) {
        Some("the keys were compared as if they were signed")
    } else if out.is_sorted_by_key(|key| key >> 31) {
        Some(
            "every key is there, and the top bit is in order; does each pass keep equal digits in the order that they had?",
        )
    } else {
        None
    };
    Err(mismatch.note(note))
}
