//! Loads, products and stores against plain arithmetic. The layouts themselves are held to a real
//! card's in `gpu-common/tests/agreement`.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use ptx::{Fragment, Role, Type};

use super::{Layout, MAX_ROWS, Product, Rearrangement, Staging};
use crate::registers::{LANES, Row};

/// A matrix as `wmma` moves it.
struct Tile {
    layout: Layout,
    rows: usize,
    staging: Staging,
    is_column_major: bool,
}

impl Tile {
    fn new(fragment: Fragment, is_column_major: bool) -> Self {
        let rows = (fragment.extents().iter().product::<u32>() * fragment.ty.size()) as usize
            / size_of::<Row>();
        let layout = Layout::new(fragment, rows).unwrap();
        Self {
            layout,
            rows,
            staging: Staging::new(layout, is_column_major),
            is_column_major,
        }
    }

    /// The index of an element in memory.
    fn index(&self, row: u32, column: u32) -> usize {
        let [rows, columns] = self.layout.fragment.extents();
        (if self.is_column_major {
            column * rows + row
        } else {
            row * columns + column
        }) as usize
    }

    /// The row and the lane where each word of memory is staged.
    fn staged(&self) -> impl Iterator<Item = (usize, (usize, usize))> {
        let (staging, size) = (&self.staging, self.layout.fragment.ty.size());
        (0..staging.count).flat_map(move |piece| {
            let ([line, byte], words) = (staging.start(piece), staging.piece as usize / 4);
            let (first, piece) = (
                (line * staging.length * size + byte) as usize / 4,
                piece as usize,
            );
            (0..words)
                .map(move |word| (first + word, (piece / LANES * words + word, piece % LANES)))
        })
    }

    fn load(&self, memory: &[u32]) -> Vec<Row> {
        let (mut staged, mut rows) = ([[0; LANES]; MAX_ROWS], vec![[0; LANES]; self.rows]);
        self.staged()
            .for_each(|(word, (row, lane))| staged[row][lane] = memory[word]);
        Rearrangement::of_tile(self.layout, &self.staging, true).apply(&staged, &mut rows);
        rows
    }

    fn store(&self, rows: &[Row]) -> Vec<u32> {
        let (mut staged, mut memory) = ([[0; LANES]; MAX_ROWS], vec![0; self.rows * LANES]);
        Rearrangement::of_tile(self.layout, &self.staging, false).apply(rows, &mut staged);
        self.staged()
            .for_each(|(word, (row, lane))| memory[word] = staged[row][lane]);
        memory
    }
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn a_product_of_tiles_is_the_product_of_their_matrices(
        shape in select(&[[16, 16, 16], [32, 8, 16], [8, 32, 16]]),
        orders in any::<[bool; 4]>(),
        memory in prop::array::uniform3(prop::collection::vec(any::<u32>(), 256)),
    ) {
        let parts = [(Role::A, Type::S8), (Role::B, Type::U8), (Role::Accumulator, Type::S32), (Role::Accumulator, Type::S32)];
        let [a, b, c, d] = std::array::from_fn(|at| Tile::new(Fragment { role: parts[at].0, shape, ty: parts[at].1 }, orders[at]));
        let sources = [a.load(&memory[0]), b.load(&memory[1]), c.load(&memory[2])].concat();
        let product = Product::new([(a.layout, 0), (b.layout, a.rows), (c.layout, a.rows + b.rows), (d.layout, 0)], false).unwrap();
        let mut results = [[0; LANES]; MAX_ROWS];
        product.apply(&sources, &mut results);
        let stored = d.store(&results);

        let (left, right): (&[i8], &[u8]) = (bytemuck::cast_slice(&memory[0]), bytemuck::cast_slice(&memory[1]));
        for (row, column) in (0..shape[0]).flat_map(|row| (0..shape[1]).map(move |column| (row, column))) {
            let terms = (0..shape[2]).map(|k| i32::from(left[a.index(row, k)]) * i32::from(right[b.index(k, column)]));
            prop_assert_eq!(stored[d.index(row, column)], memory[2][c.index(row, column)].wrapping_add_signed(terms.sum()));
        }
    }
}
