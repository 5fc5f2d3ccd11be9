//! Lesson: how a grid is cut into blocks and warps, and what an odd block size costs.

use clap::Args;
use gpu_common::text::count;
use gpu_common::{Card, Platform, Result, Shape, Simulation};
use serde::Serialize;

use crate::apparatus::{Apparatus, WARP_SIZE, kernels};
use crate::census::Census;
use crate::flags::{MAX_ELEMENTS, up_to};
use crate::page::{Column, Page, grouped, percent, right_or_wrong};

/// A 32-byte sector holds this many floats.
const SECTOR: usize = 8;

#[derive(Args, Debug)]
pub struct BlockSize {
    /// How many elements
    #[arg(short, long = "elements", default_value_t = 10_000, value_parser = up_to(MAX_ELEMENTS))]
    n: u32,

    /// The block sizes to compare
    #[arg(long, value_name = "THREADS", num_args = 1.., value_delimiter = ',',
          default_value = "32,100,128,256,1000,1024", value_parser = up_to(Card::MAX_BLOCK_THREADS))]
    block: Vec<u32>,
}

#[derive(Serialize)]
struct Row {
    block: u32,
    blocks: u64,
    threads: u64,
    warps: u64,
    spare_threads: u64,
    empty_lanes: u64,
    sectors: u64,
    coalescing: Option<f64>,
    correct: bool,
    #[serde(skip)]
    drawing: String,
}

const COLUMNS: [Column<Row>; 9] = [
    ("block", |row| row.block.to_string()),
    ("blocks", |row| count(row.blocks)),
    ("threads", |row| count(row.threads)),
    ("warps", |row| count(row.warps)),
    ("spare", |row| count(row.spare_threads)),
    ("empty lanes", |row| count(row.empty_lanes)),
    ("sectors", |row| count(row.sectors)),
    ("coalescing", |row| percent(row.coalescing)),
    ("result", |row| right_or_wrong(row.correct)),
];

impl BlockSize {
    pub(crate) fn run(&self, platform: Platform) -> Result<Page> {
        let rows = self
            .block
            .iter()
            .map(|&block| self.measure(platform, block));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let mut page = Page::default();
        page.say(&format!(
            "Multiplying {} floats by their weights, one element a thread (kernels/lab/weights.cu).",
            count(self.n.into())
        ));
        page.figures(&rows, &COLUMNS);
        page.picture(
            "The elements (#) that the first warp of the second block asks for, in sectors of 32 \
             bytes. Memory moves whole sectors, so each dot is fetched for nothing.",
            rows.into_iter()
                .map(|row| (format!("block of {}", row.block), row.drawing)),
        );
        page.conclude(
            &[
                "Blocks come whole, so the last one may have spare threads. Every size gives the right products.",
                "Warps come whole too. A block that is no multiple of 32 leaves lanes empty, and does \
                 so in every block, not just the last.",
                "Coalescing is the share of the bytes moved that were wanted. It falls when a block \
                 starts in the middle of a sector, which happens unless its size is a multiple of 8.",
                "So use a multiple of 32. Start with 256.",
            ],
            "--block 1,8,36,40 and predict the coalescing of each first.",
        );
        Ok(page)
    }

    fn measure(&self, platform: Platform, block: u32) -> Result<Row> {
        let lab = Apparatus::new(platform, &kernels!("weights.cu"), Simulation::COUNTED)?;
        let (counters, correct) = lab.weigh("weigh", self.n, block)?;
        let census = Census::take(platform, Shape::cover(self.n as usize, block))?;
        Ok(Row {
            block,
            blocks: census.blocks(),
            threads: census.threads(),
            warps: census.warps(),
            spare_threads: census.spare(self.n).len() as u64,
            empty_lanes: census.warps() * WARP_SIZE as u64 - census.threads(),
            sectors: counters.sectors(),
            coalescing: counters.coalescing(),
            correct,
            drawing: self.draw_sectors(&census),
        })
    }

    fn draw_sectors(&self, Census(threads): &Census) -> String {
        let is_wanted =
            |i: usize| i < self.n as usize && (threads[i].block, threads[i].warp) == (1, 0);
        let mut wanted = (0..threads.len()).filter(|&i| is_wanted(i));
        let Some(first) = wanted.next() else {
            return "there is no second block".to_owned();
        };
        let last = wanted.next_back().unwrap_or(first);
        let fetched = first - first % SECTOR..(last + 1).next_multiple_of(SECTOR);
        let sectors = grouped(
            fetched.map(|i| if is_wanted(i) { '#' } else { '.' }),
            SECTOR,
        );
        format!("{sectors}  {first} to {last}")
    }
}
