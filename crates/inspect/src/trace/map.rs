//! Draws which thread of a launch reads and writes which element of a buffer.

use std::collections::BTreeSet;
use std::fmt::Write;

use gpu_common::Card;
use gpu_common::trace::{ArrayMap, Trace};
use maud::{Markup, html};

/// A picture's side in pixels, at most. A mark is drawn large enough to see on it.
const SIDE: f64 = 280.0;
const SMALLEST_MARK: f64 = 2.0;

pub(super) fn figure(map: &ArrayMap, trace: &Trace) -> Markup {
    let [blocks, block_threads] =
        [trace.launch.shape.grid, trace.launch.shape.block].map(|it| it.iter().product::<u32>());
    let (threads, elements) = (blocks * block_threads, map.elements);
    let [width, height] =
        [elements, threads].map(|count| (f64::from(count) / SIDE * SMALLEST_MARK).max(1.0));
    let marks = |pairs: &BTreeSet<[u32; 2]>| {
        pairs
            .iter()
            .fold(String::new(), |mut path, [thread, element]| {
                _ = write!(
                    path,
                    "M{element} {thread}h{width:.1}v{height:.1}h-{width:.1}z"
                );
                path
            })
    };
    html! {
        figure.map {
            figcaption { code { (map.name) } span.quiet { " elements 0 to " (elements - 1) " across" } }
            svg viewBox={ "0 0 " (elements) " " (threads) } preserveAspectRatio="none" role="img"
                aria-label={ (map.reads.len()) " reads and " (map.writes.len()) " writes of " (map.name) } {
                @for warp in &trace.warps {
                    @let first = warp.thread.index / Card::WARP_SIZE * Card::WARP_SIZE;
                    rect.traced y=(warp.thread.block * block_threads + first) width=(elements) height=(warp.lanes.count_ones()) {}
                }
                path.read d=(marks(&map.reads)) {}
                path.write d=(marks(&map.writes)) {}
            }
        }
    }
}
