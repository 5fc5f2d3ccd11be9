//! Lesson: which way `threadIdx.x` should run through a matrix.

use clap::Args;
use gpu_common::text::count;
use gpu_common::{Dim3, Platform, Result, Shape, Simulation};
use serde::Serialize;

use crate::apparatus::{Apparatus, WARP_SIZE, kernels, ramp};
use crate::flags::{block_shape, shape_name, up_to};
use crate::page::{Column, Page, percent, right_or_wrong};

const MAX_SIDE: u32 = 1024;

#[derive(Args, Debug)]
pub struct Mapping {
    /// The matrix's rows
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = up_to(MAX_SIDE))]
    rows: u32,

    /// The matrix's columns
    #[arg(long, value_name = "N", default_value_t = 70, value_parser = up_to(MAX_SIDE))]
    columns: u32,

    /// The shape of a block
    #[arg(long, value_name = "XxY", default_value = "16x16", value_parser = flat_block)]
    block: Dim3,
}

#[derive(Serialize)]
struct Row {
    x_along: &'static str,
    requests: u64,
    sectors: u64,
    coalescing: Option<f64>,
    correct: bool,
    /// 1 for each element of the first warp.
    #[serde(skip)]
    marks: Vec<u32>,
}

const COLUMNS: [Column<Row>; 5] = [
    ("threadIdx.x picks", |row| {
        format!("the {}", row.x_along.trim_end_matches('s'))
    }),
    ("requests", |row| count(row.requests)),
    ("sectors", |row| count(row.sectors)),
    ("coalescing", |row| percent(row.coalescing)),
    ("result", |row| right_or_wrong(row.correct)),
];

impl Mapping {
    pub(crate) fn run(&self, platform: Platform) -> Result<Page> {
        let rows = [
            self.measure(platform, false)?,
            self.measure(platform, true)?,
        ];
        let mut page = Page::default();
        page.say(&format!(
            "matrix[row][column] += bias[row], on {} rows of {} floats, in blocks of {} \
             (kernels/lab/mapping.cu).",
            self.rows,
            self.columns,
            shape_name(self.block)
        ));
        page.figures(&rows, &COLUMNS);
        page.picture(
            "The first warp's elements (#) in the matrix's top left corner: on the left when x picks \
             the column, and on the right when it picks the row.",
            self.draw(&rows),
        );
        page.conclude(
            &[
                "Both are right. They differ only in which elements one warp asks for at once.",
                "A warp is 32 threads that count along x first, and a row lies side by side in memory. \
                 When x picks the column, a request is a few long runs, which fill their sectors.",
                "When x picks the row, neighbouring lanes are a whole row apart. Each brings in a \
                 sector of 32 bytes and uses little of it.",
                "Even the better one is short of 100%. Rows need not start on a sector, and a warp \
                 wants only a float or two of the bias.",
            ],
            "--columns 64 --block 32x8, and then --block 8x32.",
        );
        Ok(page)
    }

    fn measure(&self, platform: Platform, along_rows: bool) -> Result<Row> {
        let &Self {
            rows,
            columns,
            block,
        } = self;
        let (x_along, extent) = if along_rows {
            ("rows", (rows as usize, columns as usize))
        } else {
            ("columns", (columns as usize, rows as usize))
        };
        let lab = Apparatus::new(platform, &kernels!("mapping.cu"), Simulation::COUNTED)?;
        let matrix = lab.device.upload("matrix", &ramp(rows * columns, 1.0))?;
        let bias = lab.device.upload("bias", &ramp(rows, 1.0))?;
        let counters = lab.launch(
            &format!("add_bias_x_along_{x_along}"),
            Shape::cover_2d(extent, (block.0[0], block.0[1])),
            &[&*matrix, &*bias, &rows, &columns],
        )?;
        let expected = (0..rows * columns).map(|i| (i + i / columns) as f32);

        let marks = lab.device.upload("marks", &vec![0_u32; matrix.len()])?;
        let flag = i32::from(along_rows);
        lab.launch(
            "mark_first_warp",
            Shape::new(1, block),
            &[&flag, &*marks, &rows, &columns],
        )?;
        Ok(Row {
            x_along,
            requests: counters.global_requests(),
            sectors: counters.sectors(),
            coalescing: counters.coalescing(),
            correct: lab.device.read(*matrix)?.into_iter().eq(expected),
            marks: lab.device.read(*marks)?,
        })
    }

    fn draw(&self, mappings: &[Row; 2]) -> Vec<(String, String)> {
        let columns = self.columns as usize;
        let cells = |mapping: &Row, row: usize| -> String {
            let marks = &mapping.marks[row * columns..][..columns.min(WARP_SIZE)];
            marks
                .iter()
                .map(|&mark| if mark == 1 { '#' } else { '.' })
                .collect()
        };
        let draw = |row| {
            let [left, right] = mappings.each_ref().map(|mapping| cells(mapping, row));
            (format!("row {row}"), format!("{left}    {right}"))
        };
        let lines = (0..self.rows as usize).map(draw);
        lines
            .take_while(|(_, drawing)| drawing.contains('#'))
            .collect()
    }
}

fn flat_block(text: &str) -> Result<Dim3, String> {
    match block_shape(text)? {
        block @ Dim3([_, _, 1]) => Ok(block),
        _ => Err("a matrix has two dimensions; give a block such as 16x16".to_owned()),
    }
}
