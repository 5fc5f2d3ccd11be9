//! What is done to one row, on any number of cores.

/// The side of a convolution's filter.
pub const FILTER_SIDE: usize = 7;
/// The columns of each of attention's matrices.
pub const HEAD_WIDTH: usize = 128;

/// Row `row` of the convolution of a picture that is as wide as `out`.
pub(super) fn convolve_row(picture: &[f32], filter: &[f32], row: usize, out: &mut [f32]) {
    const RADIUS: usize = FILTER_SIDE / 2;
    let mut sums = vec![0.0; out.len()];
    for (place, &weight) in filter.iter().enumerate() {
        let (i, j) = (place / FILTER_SIDE, place % FILTER_SIDE);
        let source = (row + i).checked_sub(RADIUS);
        let pixels = source
            .and_then(|y| picture.chunks(out.len()).nth(y))
            .unwrap_or_default();
        let pixels = pixels.iter().skip(j.saturating_sub(RADIUS));
        for (sum, &pixel) in sums.iter_mut().skip(RADIUS.saturating_sub(j)).zip(pixels) {
            *sum += f64::from(weight) * f64::from(pixel);
        }
    }
    narrow(&sums, out);
}

pub(super) fn softmax_row(row: &[f32], out: &mut [f32]) {
    let mut wide = widen(row);
    normalise(&mut wide);
    narrow(&wide, out);
}

/// Softmax, in place.
pub(super) fn normalise(row: &mut [f64]) {
    let most = row.iter().copied().fold(f64::MIN, f64::max);
    row.iter_mut().for_each(|it| *it = (*it - most).exp());
    let sum: f64 = row.iter().sum();
    row.iter_mut().for_each(|it| *it /= sum);
}

pub(super) fn widen<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
    values.iter().map(|&it| it.into()).collect()
}

pub(super) fn narrow<'a>(values: impl IntoIterator<Item = &'a f64>, out: &mut [f32]) {
    out.iter_mut()
        .zip(values)
        .for_each(|(out, &it)| *out = it as f32);
}
