//! The histogram and the sort. Each function fills `out`.

/// A histogram has one for each value of a byte.
pub const BINS: usize = 256;

/// On one core.
pub mod serial {
    /// `out[v]` is how many bytes have the value `v`.
    pub fn histogram(bytes: &[u8], out: &mut [u32]) {
        out.fill(0);
        for &byte in bytes {
            out[usize::from(byte)] += 1;
        }
    }

    /// The keys, from the least to the greatest.
    pub fn sort(keys: &[u32], out: &mut [u32]) {
        out.copy_from_slice(keys);
        out.sort_unstable();
    }
}

/// On all cores. Each gives the same as its namesake in [`serial`].
pub mod parallel {
    use rayon::prelude::*;

    use super::{BINS, serial};

    /// Counts a megabyte at a time.
    pub fn histogram(bytes: &[u8], out: &mut [u32]) {
        let count = |chunk| {
            let mut counts = [0; BINS];
            serial::histogram(chunk, &mut counts);
            counts
        };
        let add = |a: [u32; BINS], b: [u32; BINS]| std::array::from_fn(|bin| a[bin] + b[bin]);
        out.copy_from_slice(
            &bytes
                .par_chunks(1 << 20)
                .map(count)
                .reduce(|| [0; BINS], add),
        );
    }

    /// Sorts by comparing.
    pub fn sort(keys: &[u32], out: &mut [u32]) {
        out.copy_from_slice(keys);
        out.par_sort_unstable();
    }
}
