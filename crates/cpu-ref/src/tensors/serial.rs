//! The definitions, on one core.

use half::f16;

use super::rows::{HEAD_WIDTH, convolve_row, narrow, normalise, softmax_row};

/// Each pixel becomes the weighted sum of those around it, with zeros outside the picture.
pub fn convolution(picture: &[f32], filter: &[f32], columns: usize, out: &mut [f32]) {
    for (row, out) in out.chunks_mut(columns.max(1)).enumerate() {
        convolve_row(picture, filter, row, out);
    }
}

/// `a` is `m` x `k`, `b` is `k` x `n`, and `out` is `m` x `n`.
pub fn matmul<T: Copy + Into<f64>>(a: &[T], b: &[T], [n, k]: [usize; 2], out: &mut [f32]) {
    for (row, out) in out.chunks_mut(n.max(1)).enumerate() {
        let factors = a[row * k..][..k].iter().map(|&it| it.into());
        narrow(&mix_of_rows(factors, b, n), out);
    }
}

/// Each element becomes its `exp`, over the sum of those in its row.
pub fn softmax(matrix: &[f32], columns: usize, out: &mut [f32]) {
    let columns = columns.max(1);
    for (row, out) in matrix.chunks(columns).zip(out.chunks_mut(columns)) {
        softmax_row(row, out);
    }
}

/// For each head of `n` rows, `softmax(q k' / sqrt(HEAD_WIDTH)) v`.
pub fn attention([q, k, v]: [&[f16]; 3], n: usize, out: &mut [f16]) {
    for (row, (query, out)) in q
        .chunks(HEAD_WIDTH)
        .zip(out.chunks_mut(HEAD_WIDTH))
        .enumerate()
    {
        let [keys, values] = [k, v].map(|it| &it[row / n * n * HEAD_WIDTH..][..n * HEAD_WIDTH]);
        let score = |key: &[f16]| {
            let products = query.iter().zip(key).map(|(a, b)| a.to_f64() * b.to_f64());
            products.sum::<f64>() / (HEAD_WIDTH as f64).sqrt()
        };
        let mut weights: Vec<f64> = keys.chunks(HEAD_WIDTH).map(score).collect();
        normalise(&mut weights);
        for (out, sum) in out.iter_mut().zip(mix_of_rows(weights, values, HEAD_WIDTH)) {
            *out = f16::from_f64(sum);
        }
    }
}

/// The sum of a matrix's rows, each times its factor.
fn mix_of_rows<T: Copy + Into<f64>>(
    factors: impl IntoIterator<Item = f64>,
    matrix: &[T],
    columns: usize,
) -> Vec<f64> {
    let mut sums = vec![0.0; columns];
    for (factor, row) in factors.into_iter().zip(matrix.chunks(columns)) {
        sums.iter_mut()
            .zip(row)
            .for_each(|(sum, &it)| *sum += factor * it.into());
    }
    sums
}
