//! `d = a × b + c`.
//!
//! The sums are worked in double precision, which is exact for integers, and rounded once. The card
//! drops a float's low bits as it goes, so the two agree wherever the sum is exact, and closely elsewhere.

use ptx::Type;

use super::{Layout, MAX_ROWS};
use crate::alu::{self, Brain, Half, Short};
use crate::registers::{LANES, Mask, Row, lanes};

/// The most elements in a matrix.
const MAX_ELEMENTS: usize = 512;

/// A matrix, row by row.
type Dense = [f64; MAX_ELEMENTS];

pub(crate) struct Product {
    /// `a`, `b`, `c` and `d`.
    operands: [Operand; 4],
    shape: [usize; 3],
    saturates: bool,
}

struct Operand {
    ty: Type,
    /// Its first row, among the sources or among the results.
    first: usize,
    /// For each element that a lane holds, and for each lane, the index in the dense matrix.
    indices: Vec<[u16; LANES]>,
}

impl Product {
    /// Takes each matrix with its first row.
    pub(crate) fn new(matrices: [(Layout, usize); 4], saturates: bool) -> Option<Self> {
        let operands = matrices.map(|(layout, first)| {
            let width = layout.fragment.extents()[1];
            let all: Vec<_> = layout
                .elements()
                .map(|it| (it.row * width + it.column) as u16)
                .collect();
            let indices = all.as_chunks().0[..layout.share() as usize].to_vec();
            Operand {
                ty: layout.fragment.ty,
                first,
                indices,
            }
        });
        let fits = operands
            .iter()
            .all(|it| it.indices.len() * LANES <= MAX_ELEMENTS);
        let shape = matrices[0].0.fragment.shape.map(|extent| extent as usize);
        fits.then_some(Self {
            operands,
            shape,
            saturates,
        })
    }

    /// The type of the factors.
    pub(crate) fn ty(&self) -> Type {
        self.operands[0].ty
    }

    pub(crate) fn multiplications(&self) -> usize {
        self.shape.iter().product()
    }

    /// The first row of each of `a`, `b` and `c` among the sources.
    pub(crate) fn first_rows(&self) -> [usize; 3] {
        [0, 1, 2].map(|index| self.operands[index].first)
    }

    #[inline(always)]
    pub(crate) fn apply(&self, sources: &[Row], results: &mut [Row]) {
        let [m, n, k] = self.shape;
        let [mut a, mut b, mut sums] = [[0.0; MAX_ELEMENTS]; 3];
        self.operands[0].read(sources, &mut a);
        self.operands[1].read(sources, &mut b);
        self.operands[2].read(sources, &mut sums);
        for (index, eight) in sums[..m * n].as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let (row, column, mut sum) = (8 * index / n, 8 * index % n, *eight);
            for (step, &left) in a[row * k..][..k].iter().enumerate() {
                let right = &b[step * n + column..][..8];
                for at in 0..8 {
                    sum[at] = left.mul_add(right[at], sum[at]);
                }
            }
            *eight = sum;
        }
        self.operands[3].write(&sums, self.saturates, results);
    }

    /// The lanes of each result that depend wholly on the `marked` lanes of the sources.
    pub(crate) fn follow(&self, marked: &[Mask]) -> [Mask; MAX_ROWS] {
        let ([a, b, c, d], [_, n, k]) = (&self.operands, self.shape);
        let rows = a
            .marked(marked)
            .fold(0_u32, |rows, at| rows | 1 << (at / k));
        let columns = b
            .marked(marked)
            .fold(0_u32, |columns, at| columns | 1 << (at % n));
        let mut addends = [false; MAX_ELEMENTS];
        c.marked(marked).for_each(|at| addends[at] = true);
        let mut results = [Mask::MAX; MAX_ROWS];
        for (element, indices) in d.indices.iter().enumerate() {
            let is_marked =
                |at: usize| addends[at] || (rows >> (at / n) | columns >> (at % n)) & 1 != 0;
            let mask = indices
                .iter()
                .rfold(0, |mask, &at| mask << 1 | Mask::from(is_marked(at.into())));
            let row = d.position(element).0;
            results[row..][..d.ty.size().div_ceil(4) as usize]
                .iter_mut()
                .for_each(|result| *result &= mask);
        }
        results
    }
}

impl Operand {
    /// The row of a lane's `element`th, and its lowest bit there.
    fn position(&self, element: usize) -> (usize, usize) {
        let byte = element * self.ty.size() as usize;
        (self.first + byte / 4, byte % 4 * 8)
    }

    #[inline(always)]
    fn read(&self, rows: &[Row], dense: &mut Dense) {
        for (element, indices) in self.indices.iter().enumerate() {
            let (row, shift) = self.position(element);
            let (bits, mut values) = (&rows[row], [0.0; LANES]);
            macro_rules! each {
                (|$bits:ident, $lane:pat_param| $value:expr) => {
                    for lane in 0..LANES {
                        let ($bits, $lane) = (bits[lane] >> shift, lane);
                        values[lane] = $value;
                    }
                };
            }
            match self.ty {
                Type::F16 => each!(|bits, _| Half::widen(bits).into()),
                Type::BF16 => each!(|bits, _| Brain::widen(bits).into()),
                Type::F32 => each!(|bits, _| f32::from_bits(bits).into()),
                Type::F64 => each!(|low, lane| f64::from_bits(
                    u64::from(rows[row + 1][lane]) << 32 | u64::from(low)
                )),
                Type::S8 => each!(|bits, _| (bits as i8).into()),
                Type::U8 => each!(|bits, _| (bits as u8).into()),
                Type::S32 => each!(|bits, _| (bits as i32).into()),
                ty => each!(|bits, _| alu::widen(ty, false, bits.into()).unwrap_or(f64::NAN)),
            }
            for (&index, value) in indices.iter().zip(values) {
                dense[usize::from(index) % MAX_ELEMENTS] = value;
            }
        }
    }

    /// `rows` start as zeros.
    #[inline(always)]
    fn write(&self, dense: &Dense, saturates: bool, rows: &mut [Row]) {
        for (element, indices) in self.indices.iter().enumerate() {
            let (row, shift) = self.position(element);
            for (lane, &index) in indices.iter().enumerate() {
                let sum = dense[usize::from(index) % MAX_ELEMENTS];
                rows[row][lane] |= match self.ty {
                    Type::F16 => Half::narrow(sum as f32) << shift,
                    Type::F32 if sum.is_nan() => 0x7FFF_FFFF,
                    Type::F32 => (sum as f32).to_bits(),
                    Type::F64 => {
                        rows[row + 1][lane] = (sum.to_bits() >> 32) as u32;
                        sum.to_bits() as u32
                    }
                    _ if saturates => sum as i32 as u32,
                    _ => sum as i64 as u32,
                };
            }
        }
    }

    /// The dense indices of its elements in `marked` lanes.
    fn marked<'a>(&'a self, marked: &'a [Mask]) -> impl Iterator<Item = usize> + 'a {
        self.indices
            .iter()
            .enumerate()
            .flat_map(|(element, indices)| {
                lanes(marked[self.position(element).0]).map(|lane| indices[lane].into())
            })
    }
}
