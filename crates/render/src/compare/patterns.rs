//! Guesses at the fault behind a wrong picture.
//!
//! Each known fault predicts a colour. One is named when it predicts most of a sample of the wrong pixels.

use cpu_ref::render::shade::Layer;
use gpu_common::text;
use itertools::Itertools;

use super::pictures::Pictures;
use super::pixel::{Pixel, agree, is_unwritten};
use super::stack::Stack;

/// What can be said of these wrong pixels, a sentence for each thing.
pub(super) fn in_misses(pictures: &Pictures<'_>, misses: &[usize]) -> Vec<String> {
    let (unwritten, written): (Vec<usize>, Vec<usize>) = misses
        .iter()
        .partition(|&&index| is_unwritten(pictures.actual.pixels()[index]));
    let never_written = match unwritten.len() {
        0 => None,
        _ if written.is_empty() => Some("the wrong pixels were never written".to_owned()),
        count => Some(format!(
            "{} of them were never written",
            text::count(count as u64)
        )),
    };
    let guesses = [
        likely_fault(pictures, &written),
        at_ragged_edge(pictures, misses),
    ];
    never_written
        .into_iter()
        .chain(guesses.into_iter().flatten().map(str::to_owned))
        .collect()
}

const SAMPLES: usize = 16;
/// Every order and every choice of this many of the frontmost layers is tried.
const FRONT: usize = 5;

/// What to say, and whether the fault explains a pixel.
type Fault = (&'static str, fn(&Sample<'_>) -> bool);

/// The most specific come first.
const FAULTS: [Fault; 12] = [
    ("the wrong pixels are NaN", |it| {
        it.actual[..3].iter().any(|channel| channel.is_nan())
    }),
    ("the wrong pixels are all zero", |it| {
        it.actual[..3] == [0.0; 3]
    }),
    (
        "circles were blended over uninitialised memory: keep clear.cuh, or start each pixel from `background`",
        |it| it.actual[..3].iter().any(|channel| channel.abs() > 100.0),
    ),
    (
        "the wrong pixels show the background alone: their circles were never drawn",
        |it| it.is(it.stack.blend([])),
    ),
    (
        "the blends are in reverse order: the first circle must be drawn first",
        |it| it.is(it.stack.blend(it.stack.layers.iter().rev())),
    ),
    ("the picture is upside down: row 0 is at the bottom", |it| {
        it.is_upside_down()
    }),
    ("width and height, or x and y, look swapped", |it| {
        it.has_swapped_sides()
    }),
    (
        "the picture is drawn as if it were 1024x1024: use scene.width and scene.height",
        |it| it.looks_like(it.place(), (1024, 1024)),
    ),
    (
        "the blends are out of order: each pixel must meet its circles by rising index",
        |it| it.is_out_of_order(),
    ),
    (
        "only the last few circles over each pixel were drawn; those behind them still show",
        |it| it.lacks_the_back(),
    ),
    (
        "the last circles over each pixel are missing: a list may be full, or a loop may end early",
        |it| it.lacks_the_front(),
    ),
    (
        "some circles over each pixel are missing: culled wrongly, or lost when two threads wrote at once",
        |it| it.lacks_some(),
    ),
];

fn likely_fault(pictures: &Pictures<'_>, misses: &[usize]) -> Option<&'static str> {
    let spread = misses.iter().step_by(misses.len().div_ceil(SAMPLES).max(1));
    let samples: Vec<Sample<'_>> = spread.map(|&index| Sample::new(pictures, index)).collect();
    let explained =
        |(_, explains): &&Fault| samples.iter().filter(|sample| explains(sample)).count();
    // Of those that explain equally many, `max_by_key` gives the last.
    let best = FAULTS.iter().rev().max_by_key(explained)?;
    (2 * explained(&best) > samples.len()).then_some(best.0)
}

fn at_ragged_edge(pictures: &Pictures<'_>, misses: &[usize]) -> Option<&'static str> {
    const TILE: usize = 16;
    let (width, height) = pictures.size();
    let in_whole_tile = |&index: &usize| {
        let (x, y) = pictures.place(index);
        x < width / TILE * TILE && y < height / TILE * TILE
    };
    (width.min(height) >= TILE && !misses.iter().any(in_whole_tile)).then_some(
        "they all lie at the right or the top, where a 16x16 tile hangs over the image's edge",
    )
}

/// One wrong pixel.
struct Sample<'a> {
    pictures: &'a Pictures<'a>,
    index: usize,
    actual: Pixel,
    stack: Stack,
}

impl<'a> Sample<'a> {
    fn new(pictures: &'a Pictures<'a>, index: usize) -> Self {
        let stack = pictures.stack(pictures.place(index), pictures.size());
        Self {
            pictures,
            index,
            actual: pictures.actual.pixels()[index],
            stack,
        }
    }

    fn place(&self) -> (usize, usize) {
        self.pictures.place(self.index)
    }

    fn is(&self, predicted: Pixel) -> bool {
        agree(self.actual, predicted)
    }

    /// Whether it has the colour of another pixel, in an image of another size.
    fn looks_like(&self, place: (usize, usize), size: (usize, usize)) -> bool {
        let stack = self.pictures.stack(place, size);
        self.is(stack.blend(&stack.layers))
    }

    fn is_upside_down(&self) -> bool {
        let ((x, y), (width, height)) = (self.place(), self.pictures.size());
        self.is(self.pictures.expected.pixels()[(height - 1 - y) * width + x])
    }

    /// The swap may be in finding the pixel's place in memory, in finding its centre, or in both.
    fn has_swapped_sides(&self) -> bool {
        let ((x, y), (width, height)) = (self.place(), self.pictures.size());
        let (column, row) = (self.index % height, self.index / height);
        let places = [(x, y), (column, row), (row, column)];
        let mut swaps = places
            .into_iter()
            .cartesian_product([(width, height), (height, width)])
            .unique()
            .skip(1);
        swaps.any(|(place, size)| self.looks_like(place, size))
    }

    fn is_out_of_order(&self) -> bool {
        let (behind, front) = self.split_off_front();
        front
            .iter()
            .permutations(front.len())
            .any(|order| self.is(over(behind, order)))
    }

    fn lacks_some(&self) -> bool {
        let (behind, front) = self.split_off_front();
        front
            .iter()
            .powerset()
            .any(|drawn| self.is(over(behind, drawn)))
    }

    fn lacks_the_back(&self) -> bool {
        let layers = &self.stack.layers;
        (0..layers.len().min(128))
            .any(|drawn| self.is(self.stack.blend(&layers[layers.len() - drawn..])))
    }

    fn lacks_the_front(&self) -> bool {
        let mut pixel = self.stack.blend([]);
        self.stack.layers.iter().any(|layer| {
            let with_layer = layer.over(pixel);
            self.is(std::mem::replace(&mut pixel, with_layer))
        })
    }

    /// The colour behind the frontmost layers, and those layers.
    fn split_off_front(&self) -> (Pixel, &[Layer]) {
        let (back, front) = self
            .stack
            .layers
            .split_at(self.stack.layers.len().saturating_sub(FRONT));
        (self.stack.blend(back), front)
    }
}

fn over(behind: Pixel, layers: Vec<&Layer>) -> Pixel {
    layers
        .into_iter()
        .fold(behind, |pixel, layer| layer.over(pixel))
}
