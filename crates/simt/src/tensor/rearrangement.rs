//! Moves bytes between lanes: from the order in which a matrix is loaded to that of its layout.
//!
//! A load of a matrix is an ordinary load, in which each lane *stages* a piece of one line, and then
//! one of these. A store is the reverse. So the checks and the counters need know nothing of matrices.

use ptx::Role;

use super::{Layout, MAX_ROWS};
use crate::registers::{LANES, Mask, Row};

/// For each unit of the results, the unit of the sources that it comes from.
#[derive(Default)]
pub(crate) struct Rearrangement {
    /// The bytes that move together: 1, 2 or 4.
    unit: usize,
    origins: Vec<u16>,
}

/// The place of a lane's byte among rows that lie end to end.
fn place(lane: u32, byte: u32) -> usize {
    (4 * (byte / 4 * LANES as u32 + lane) + byte % 4) as usize
}

impl Rearrangement {
    /// That of `ldmatrix` or `stmatrix`, for `count` matrices. Each lane stages a row of one.
    pub(crate) fn of_rows(count: usize, is_transposed: bool, loads: bool) -> Self {
        let bytes =
            (0..LANES as u32).flat_map(|lane| (0..4 * count as u32).map(move |byte| (lane, byte)));
        let pairs = bytes.map(|(lane, byte)| {
            let (mut row, mut column) = (lane / 4, lane % 4 * 2 + byte % 4 / 2);
            if is_transposed {
                (row, column) = (column, row);
            }
            [
                place(lane, byte),
                place(byte / 4 * 8 + row, 2 * column + byte % 2),
            ]
        });
        Self::new(pairs, loads)
    }

    /// That of `movmatrix`.
    pub(crate) fn transposing() -> Self {
        let bytes = (0..LANES as u32).flat_map(|lane| (0..4).map(move |byte| (lane, byte)));
        let pairs = bytes.map(|(lane, byte)| {
            let (row, column) = (lane % 4 * 2 + byte / 2, lane / 4);
            [
                place(lane, byte),
                place(4 * row + column / 2, column % 2 * 2 + byte % 2),
            ]
        });
        Self::new(pairs, true)
    }

    /// That of `wmma.load` or `wmma.store`.
    pub(crate) fn of_tile(layout: Layout, staging: &Staging, loads: bool) -> Self {
        let size = layout.fragment.ty.size();
        let pairs = layout.elements().flat_map(|element| {
            let [line, along] = staging.in_lines([element.row, element.column]);
            (0..size).map(move |byte| {
                [
                    place(element.lane, element.byte + byte),
                    staging.place(line, along * size + byte),
                ]
            })
        });
        Self::new(pairs, loads)
    }

    /// Takes each byte's place in the layout, and its place when staged.
    fn new(pairs: impl Iterator<Item = [usize; 2]>, loads: bool) -> Self {
        let moves: Vec<_> = pairs
            .map(|[laid, staged]| {
                if loads {
                    (laid, staged)
                } else {
                    (staged, laid)
                }
            })
            .collect();
        let end = moves.iter().map(|&(to, _)| to + 1).max().unwrap_or(0);
        let mut origins: Vec<_> = (0..end).map(|byte| byte % 4).collect();
        moves.into_iter().for_each(|(to, from)| origins[to] = from);
        let moves_whole = |&unit: &usize| {
            let is_whole = |bytes: &[usize]| {
                bytes[0].is_multiple_of(unit) && bytes.windows(2).all(|pair| pair[0] + 1 == pair[1])
            };
            origins.chunks(unit).all(is_whole)
        };
        let unit = [4, 2].into_iter().find(moves_whole).unwrap_or(1);
        let origins = origins
            .iter()
            .step_by(unit)
            .map(|byte| (byte / unit) as u16)
            .collect();
        Self { unit, origins }
    }

    pub(crate) fn apply(&self, sources: &[Row], results: &mut [Row]) {
        match self.unit {
            4 => self.gather::<u32>(sources, results),
            2 => self.gather::<u16>(sources, results),
            _ => self.gather::<u8>(sources, results),
        }
    }

    fn gather<T: bytemuck::Pod>(&self, sources: &[Row], results: &mut [Row]) {
        let (sources, results): (&[T], &mut [T]) = (
            bytemuck::cast_slice(sources),
            bytemuck::cast_slice_mut(results),
        );
        for (result, &origin) in results.iter_mut().zip(&self.origins) {
            *result = sources[usize::from(origin)];
        }
    }

    /// The lanes of each result that are made wholly of the `marked` lanes of the sources.
    pub(crate) fn follow(&self, marked: &[Mask]) -> [Mask; MAX_ROWS] {
        let mut results = [Mask::MAX; MAX_ROWS];
        for (index, &origin) in self.origins.iter().enumerate() {
            let [to, from] = [index, origin.into()].map(|index| index * self.unit / 4);
            results[to / LANES] &= !((!marked[from / LANES] >> (from % LANES) & 1) << (to % LANES));
        }
        results
    }
}

/// How a tile in memory is cut into pieces, which the lanes take 32 at a time.
///
/// Eight neighbouring lanes take pieces that meet the same banks as the card's own accesses do.
pub(crate) struct Staging {
    is_column_major: bool,
    lines: u32,
    /// The elements in a line.
    pub(crate) length: u32,
    /// The bytes in a piece.
    pub(crate) piece: u32,
    /// How many pieces there are.
    pub(crate) count: u32,
    /// How many of one line's pieces go to neighbours.
    abreast: u32,
}

impl Staging {
    pub(crate) fn new(layout: Layout, is_column_major: bool) -> Self {
        let ([rows, columns], size) = (layout.fragment.extents(), layout.fragment.ty.size());
        let (lines, length) = if is_column_major {
            (columns, rows)
        } else {
            (rows, columns)
        };
        let piece = (length * size).min(16);
        let is_wide = layout.fragment.role == Role::Accumulator && size >= 4;
        Self {
            is_column_major,
            lines,
            length,
            piece,
            count: lines * length * size / piece,
            abreast: if is_wide { 2 } else { 1 },
        }
    }

    /// The line of a piece, and the byte of that line where it starts.
    pub(crate) fn start(&self, piece: u32) -> [u32; 2] {
        let (run, within) = (piece / self.abreast, piece % self.abreast);
        [
            run % self.lines,
            (run / self.lines * self.abreast + within) * self.piece,
        ]
    }

    fn in_lines(&self, [row, column]: [u32; 2]) -> [u32; 2] {
        if self.is_column_major {
            [column, row]
        } else {
            [row, column]
        }
    }

    /// Where a line's byte is staged.
    fn place(&self, line: u32, byte: u32) -> usize {
        let along = byte / self.piece;
        let piece =
            (along / self.abreast * self.lines + line) * self.abreast + along % self.abreast;
        place(
            piece % LANES as u32,
            piece / LANES as u32 * self.piece + byte % self.piece,
        )
    }
}
