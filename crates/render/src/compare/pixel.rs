//! When two pixels count as the same.

use gpu_common::POISON;

pub(super) const TOLERANCE: f32 = 1e-3;

pub(super) type Pixel = [f32; 4];

/// Whether two pixels have the same colour. NaN is the same as nothing.
pub(super) fn agree(a: Pixel, b: Pixel) -> bool {
    (0..3).all(|channel| (a[channel] - b[channel]).abs() <= TOLERANCE)
}

pub(super) fn is_unwritten(pixel: Pixel) -> bool {
    pixel[..3]
        .iter()
        .all(|channel| channel.to_ne_bytes() == [POISON; 4])
}
