//! Lesson: which branches split a warp, and what that costs.

use clap::Args;
use gpu_common::text::count;
use gpu_common::trace::Answer;
use gpu_common::{Card, Platform, Result, Shape, Simulation};
use serde::Serialize;

use crate::apparatus::{Apparatus, WARP_SIZE, kernels};
use crate::flags::up_to;
use crate::page::{Column, Page, percent};

const MAX_STEPS: u32 = 10_000;

#[derive(Args, Debug)]
pub struct Divergence {
    /// The threads in the one block
    #[arg(long, value_name = "THREADS", default_value_t = 256, value_parser = up_to(Card::MAX_BLOCK_THREADS))]
    block: u32,

    /// The number that both conditions compare with
    #[arg(long, value_name = "N", default_value_t = 2)]
    above: u32,

    /// How much work each side of the branch does
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = up_to(MAX_STEPS))]
    steps: u32,
}

#[derive(Serialize)]
struct Row {
    condition: String,
    warps: usize,
    divergent_branches: u64,
    warp_instructions: u64,
    simt_efficiency: Option<f64>,
    /// For each warp, the side that each lane took.
    #[serde(skip)]
    sides: Vec<String>,
}

const COLUMNS: [Column<Row>; 5] = [
    ("condition", |row| row.condition.clone()),
    ("warps", |row| row.warps.to_string()),
    ("divergent branches", |row| count(row.divergent_branches)),
    ("warp instructions", |row| count(row.warp_instructions)),
    ("SIMT efficiency", |row| percent(row.simt_efficiency)),
];

impl Divergence {
    pub(crate) fn run(&self, platform: Platform) -> Result<Page> {
        let lab = Apparatus::new(platform, &kernels!("divergence.cu"), Simulation::COUNTED)?;
        let rows = [
            self.measure(&lab, "branch_by_thread", "threadIdx.x")?,
            self.measure(&lab, "branch_by_warp", "threadIdx.x / 32")?,
        ];
        let mut page = Page::default();
        page.say(&format!(
            "One block of {} threads meets an if and an else, each {} steps long \
             (kernels/lab/divergence.cu).",
            self.block, self.steps
        ));
        page.figures(&rows, &COLUMNS);
        let [left, right] = &rows;
        let draw = |warp| {
            let drawing = format!("{:WARP_SIZE$}    {}", left.sides[warp], right.sides[warp]);
            (format!("warp {warp}"), drawing)
        };
        page.picture(
            &format!(
                "Where each lane went, T for true and f for false: `{}` on the left, and `{}` on the right.",
                left.condition, right.condition
            ),
            (0..left.warps).map(draw),
        );
        page.conclude(
            &[
                "A warp runs one instruction at a time. If its lanes disagree at a branch, it runs \
                 both sides in turn, with the other side's lanes switched off.",
                "Whole warps may disagree with each other at no cost. What matters is not whether \
                 there is a branch, but whether it cuts through a warp.",
                "SIMT efficiency is the share of lanes that were switched on. One lane going its own \
                 way costs its warp as much as sixteen would.",
            ],
            "--block 32, where the split warp is all there is, and then --above 31. \
             With --steps 3 --html split.html, you can step through that warp.",
        );
        Ok(page)
    }

    pub(crate) fn trace(&self, platform: Platform) -> Result<Answer> {
        Apparatus::trace(platform, &kernels!("divergence.cu"), |lab| {
            self.measure(lab, "branch_by_thread", "threadIdx.x")
        })
    }

    fn measure(&self, lab: &Apparatus, kernel: &str, compared: &str) -> Result<Row> {
        let &Self {
            block,
            above,
            steps,
        } = self;
        let values = lab.device.buffer::<u32>("values", block as usize)?;
        let sides = lab.device.buffer::<u8>("sides", block as usize)?;
        let counters = lab.launch(
            kernel,
            Shape::new(1, block),
            &[&above, &steps, &*values, &*sides],
        )?;
        let sides = lab.device.read(*sides)?;
        let warps = sides.chunks(WARP_SIZE);
        Ok(Row {
            condition: format!("{compared} > {above}"),
            warps: warps.len(),
            divergent_branches: counters.divergent_branches,
            warp_instructions: counters.warp_instructions,
            simt_efficiency: counters.simt_efficiency(),
            sides: warps
                .map(|lanes| String::from_utf8_lossy(lanes).into())
                .collect(),
        })
    }
}
