//! Lesson: how many blocks an SM holds at a time.

use clap::Args;
use gpu_common::{Dim3, Platform, Result, Shape};

use crate::Page;
use crate::apparatus::kernels;
use crate::calculator::{Fit, Subject};
use crate::census::Census;
use crate::flags::{block_shape, shape_name};
use crate::page::{Column, percent};

const KERNEL: &str = "add_bias_x_along_columns";

#[derive(Args, Debug)]
pub struct Residency {
    /// The block shapes to compare
    #[arg(long, value_name = "XxY", num_args = 1.., value_delimiter = ',',
          default_value = "8x8,16x16,32x32", value_parser = block_shape)]
    block: Vec<Dim3>,

    /// The SM: lecture, or a card such as T4, "RTX 3060" or H100
    #[arg(long, value_name = "NAME", default_value = "lecture", value_parser = Subject::named)]
    card: Subject,
}

#[derive(serde::Serialize)]
struct Row {
    warps_per_block: u64,
    #[serde(flatten)]
    fit: Fit,
}

const COLUMNS: [Column<Row>; 7] = [
    ("block", |row| shape_name(Dim3(row.fit.block))),
    ("its warps", |row| row.warps_per_block.to_string()),
    ("blocks held", |row| row.fit.blocks.to_string()),
    ("warps held", |row| row.fit.warps.to_string()),
    ("threads held", |row| {
        gpu_common::text::count(row.fit.threads)
    }),
    ("occupancy", |row| percent(row.fit.occupancy)),
    ("limited by", |row| row.fit.limited_by.join(", ")),
];

impl Residency {
    pub(crate) fn run(&self, platform: Platform) -> Result<Page> {
        let rows = self
            .block
            .iter()
            .map(|&block| self.measure(platform, block));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let mut page = Page::default();
        page.say(&format!(
            "Blocks of `{KERNEL}` (kernels/lab/mapping.cu) on one streaming multiprocessor, or SM. {}",
            self.card.describe()
        ));
        page.figures(&rows, &COLUMNS);
        page.picture(
            "The SM's warp slots, each marked with the block that holds it. Dots are empty.",
            rows.iter()
                .map(|row| (shape_name(Dim3(row.fit.block)), row.fit.draw_slots())),
        );
        page.conclude(
            &[
                "While one warp waits for memory, the SM runs another. Occupancy is the share of its \
                 warp slots that are filled, and so how much waiting it can hide.",
                "A block is placed whole or not at all. Small blocks use up the block slots first, \
                 and large ones can leave a gap that is too small for another.",
                "On a card, registers and shared memory run out too. The `occupancy` command works \
                 that out for any kernel of yours.",
            ],
            "--card T4, and then --card H100 --block 32,96,640,1024.",
        );
        Ok(page)
    }

    fn measure(&self, platform: Platform, block: Dim3) -> Result<Row> {
        let mut fits = self.card.fit_kernels(
            platform.compiler,
            &kernels!("mapping.cu"),
            Some(KERNEL),
            block,
            0,
        )?;
        Ok(Row {
            warps_per_block: Census::take(platform, Shape::new(1, block))?.warps(),
            fit: fits.remove(0),
        })
    }
}
