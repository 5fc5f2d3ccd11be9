//! The same on all cores, and fast enough to give a scored case's answer.

use half::f16;
use ndarray::Array2;
use rayon::prelude::*;

use super::rows::{HEAD_WIDTH, convolve_row, narrow, normalise, softmax_row, widen};

/// The rows of a product that are worked out together.
const BAND: usize = 128;

/// As [`serial::convolution`](super::serial::convolution).
pub fn convolution(picture: &[f32], filter: &[f32], columns: usize, out: &mut [f32]) {
    let rows = out.par_chunks_mut(columns.max(1)).enumerate();
    rows.for_each(|(row, out)| convolve_row(picture, filter, row, out));
}

/// As [`serial::matmul`](super::serial::matmul).
pub fn matmul<T: Copy + Into<f64>>(a: &[T], b: &[T], [n, k]: [usize; 2], out: &mut [f32]) {
    if n == 0 || k == 0 {
        return out.fill(0.0);
    }
    multiply(&widen(a), &matrix(widen(b), n), out);
}

/// As [`serial::softmax`](super::serial::softmax).
pub fn softmax(matrix: &[f32], columns: usize, out: &mut [f32]) {
    let columns = columns.max(1);
    let rows = matrix.par_chunks(columns).zip(out.par_chunks_mut(columns));
    rows.for_each(|(row, out)| softmax_row(row, out));
}

/// As [`serial::attention`](super::serial::attention).
pub fn attention([q, k, v]: [&[f16]; 3], n: usize, out: &mut [f16]) {
    let (len, band) = (n.max(1) * HEAD_WIDTH, BAND * HEAD_WIDTH);
    for (head, out) in out.chunks_mut(len).enumerate() {
        let [queries, keys, values] = [q, k, v].map(|it| &it[head * len..][..len]);
        let keys = matrix(widen(keys), HEAD_WIDTH) / (HEAD_WIDTH as f64).sqrt();
        let values = matrix(widen(values), HEAD_WIDTH);
        let bands = queries.par_chunks(band).zip(out.par_chunks_mut(band));
        bands.for_each(|(queries, out)| {
            let scores = matrix(widen(queries), HEAD_WIDTH).dot(&keys.t());
            let mut weights: Vec<f64> = scores.iter().copied().collect();
            weights.chunks_mut(n).for_each(normalise);
            for (out, &sum) in out.iter_mut().zip(&matrix(weights, n).dot(&values)) {
                *out = f16::from_f64(sum);
            }
        });
    }
}

fn multiply(a: &[f64], b: &Array2<f64>, out: &mut [f32]) {
    let (k, n) = b.dim();
    let bands = a.par_chunks(BAND * k).zip(out.par_chunks_mut(BAND * n));
    bands.for_each(|(a, out)| narrow(&matrix(a.to_vec(), k).dot(b), out));
}

fn matrix(elements: Vec<f64>, columns: usize) -> Array2<f64> {
    let shape = (elements.len() / columns, columns);
    Array2::from_shape_vec(shape, elements).expect("a matrix is whole rows")
}
