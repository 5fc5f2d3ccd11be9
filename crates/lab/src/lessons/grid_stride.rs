//! Lesson: one loop that lets a grid of any size cover an array.

use clap::Args;
use gpu_common::text::count;
use gpu_common::{Card, Platform, Result, Shape, Simulation};
use serde::Serialize;

use crate::apparatus::{Apparatus, kernels, ramp};
use crate::flags::{MAX_ELEMENTS, extents, up_to};
use crate::page::{Column, Page, block_mark, grouped, percent, right_or_wrong};

const MAX_BLOCKS: u32 = 4096;
const RUNS_DRAWN: usize = 48;

#[derive(Args, Debug)]
pub struct GridStride {
    /// How many elements
    #[arg(short, long = "elements", default_value_t = 100_000, value_parser = up_to(MAX_ELEMENTS))]
    n: u32,

    /// The launches to compare
    #[arg(long, value_name = "BLOCKSxTHREADS", num_args = 1.., value_delimiter = ',',
          default_value = "4x128,16x256,391x256", value_parser = launch)]
    launch: Vec<(u32, u32)>,
}

#[derive(Serialize)]
struct Row {
    blocks: u32,
    block: u32,
    most_elements_a_thread: u64,
    load_requests: u64,
    coalescing: Option<f64>,
    warp_instructions: u64,
    correct: bool,
    #[serde(skip)]
    drawing: String,
}

const COLUMNS: [Column<Row>; 6] = [
    ("launch", Row::name),
    ("most turns", |row| count(row.most_elements_a_thread)),
    ("warp loads", |row| count(row.load_requests)),
    ("coalescing", |row| percent(row.coalescing)),
    ("warp instructions", |row| count(row.warp_instructions)),
    ("result", |row| right_or_wrong(row.correct)),
];

impl GridStride {
    pub(crate) fn run(&self, platform: Platform) -> Result<Page> {
        let rows = self
            .launch
            .iter()
            .map(|&launch| self.measure(platform, launch));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let mut page = Page::default();
        page.say(&format!(
            "Scaling {} floats with `for (i = thread; i < n; i += threads in the grid)` \
             (kernels/lab/grid_stride.cu).",
            count(self.n.into())
        ));
        page.figures(&rows, &COLUMNS);
        page.picture(
            "The start of the array. Each mark is one block's worth of elements, and names the block \
             that takes them. Each bar starts a new turn of the loop.",
            rows.into_iter().map(|row| (row.name(), row.drawing)),
        );
        page.conclude(
            &[
                "The grid no longer depends on n. Fewer threads just take more turns.",
                "With blocks of whole warps, the loads are the same whatever the grid. On every turn \
                 a warp still reads 32 neighbours.",
                "A thread works out its index once and not once an element, which saves instructions. \
                 But a card needs tens of thousands of threads to be busy, which no count here shows.",
            ],
            "--launch 1x1,1x32,4x100 and see which of them still coalesce.",
        );
        Ok(page)
    }

    fn measure(&self, platform: Platform, (blocks, block): (u32, u32)) -> Result<Row> {
        let lab = Apparatus::new(platform, &kernels!("grid_stride.cu"), Simulation::COUNTED)?;
        let (n, shape) = (self.n, Shape::new(blocks, block));
        let data = lab.device.upload("data", &ramp(n, 1.0))?;
        let counters = lab.launch("scale", shape, &[&*data, &2.0_f32, &n])?;

        let owners = lab.device.buffer::<u32>("owners", data.len())?;
        lab.launch("record_owners", shape, &[&*owners, &n])?;
        let owners = lab.device.read(*owners)?;
        let runs = owners.iter().step_by(block as usize).take(RUNS_DRAWN);
        let drawing = grouped(
            runs.map(|thread| block_mark(thread / block)),
            blocks as usize,
        );
        Ok(Row {
            blocks,
            block,
            // No thread takes more turns than the first.
            most_elements_a_thread: owners.iter().filter(|&&thread| thread == 0).count() as u64,
            load_requests: counters.global_load_requests,
            coalescing: counters.coalescing(),
            warp_instructions: counters.warp_instructions,
            correct: lab.device.read(*data)? == ramp(n, 2.0),
            drawing: drawing.trim_end_matches('|').to_owned(),
        })
    }
}

impl Row {
    fn name(&self) -> String {
        format!("{}x{}", self.blocks, self.block)
    }
}

fn launch(text: &str) -> Result<(u32, u32), String> {
    match extents(text).as_deref() {
        Some(&[blocks @ 1..=MAX_BLOCKS, block @ 1..=Card::MAX_BLOCK_THREADS]) => {
            Ok((blocks, block))
        }
        _ => Err(format!(
            "give 1 to {MAX_BLOCKS} blocks of 1 to {} threads, such as 16x256",
            Card::MAX_BLOCK_THREADS
        )),
    }
}
