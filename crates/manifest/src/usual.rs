//! The sizes that a manifest gets without asking.

use exercise::awkward_lengths;

/// More blocks of 1,024 than one such block can combine the results of, and more threads than a
/// grid of a fixed size is likely to have.
const LARGE_LENGTH: usize = (1 << 20) + 1;
/// Lines, shapes on either side of a tile, oblongs both ways up, and one that is large.
const SHAPES: [[usize; 2]; 14] = [
    [0, 0],
    [1, 1],
    [1, 7],
    [7, 1],
    [9, 5],
    [32, 32],
    [31, 33],
    [33, 31],
    [64, 64],
    [3, 300],
    [300, 3],
    [65, 130],
    [131, 97],
    [1025, 1031],
];
/// Each of the three in turn is alone in being 1, and in being long.
const VOLUMES: [[usize; 3]; 11] = [
    [1, 1, 1],
    [2, 3, 5],
    [1, 7, 9],
    [9, 1, 7],
    [7, 9, 1],
    [300, 3, 5],
    [5, 300, 3],
    [3, 5, 300],
    [32, 32, 32],
    [31, 33, 17],
    [65, 47, 70],
];

/// The awkward cases of a problem with this many sizes, if there are any for so many.
pub(crate) fn cases(sizes: usize) -> Option<Vec<Vec<usize>>> {
    let lengths = awkward_lengths(&[515, LARGE_LENGTH]);
    match sizes {
        1 => Some(lengths.into_iter().map(|len| vec![len]).collect()),
        2 => Some(SHAPES.map(Vec::from).into()),
        3 => Some(VOLUMES.map(Vec::from).into()),
        _ => None,
    }
}

/// The most that each of this many sizes is in a miniature. A length makes more than 256 blocks of
/// 256, and a last one that is not full.
pub(crate) fn miniature(sizes: usize) -> usize {
    match sizes {
        1 => 70_000,
        2 => 256,
        3 => 64,
        _ => 16,
    }
}
