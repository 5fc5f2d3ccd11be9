//! Says what the words in a profile's tables mean, a sentence for each.

use crate::figures::{bound, kernel_name};
use crate::summary::Summary;

/// The words that head the counters.
pub(crate) const COUNTERS: [&str; 3] = [
    "A warp is 32 threads, or lanes, that run together. SIMT efficiency is the share of its lanes that are at work.",
    "A request is one warp's load or store. It moves whole sectors of 32 bytes, and coalescing is the share of those bytes that it wanted.",
    "A bank conflict is an extra pass through shared memory, when lanes want different words of one of its 32 banks.",
];

const OCCUPANCY: &str = "Occupancy is the share of the warps that the card could hold that it does hold, with such blocks.";

/// The words in the table of kernels: what each is bound by, and occupancy.
pub(crate) fn of_kernels(summary: &Summary) -> Vec<String> {
    let bounds = summary.kernels.iter().filter_map(|kernel| {
        let (name, term) = (
            kernel_name(&kernel.time.name),
            kernel.detail.as_ref()?.bound_by,
        );
        Some(format!("`{name}` is {}.", bound(term)))
    });
    let mut sentences: Vec<String> = bounds.collect();
    if !sentences.is_empty() {
        sentences.push(OCCUPANCY.to_owned());
    }
    sentences
}
