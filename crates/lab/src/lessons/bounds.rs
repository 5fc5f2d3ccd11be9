//! Lesson: what the spare threads do when a kernel has no `if (i < n)`.

use clap::Args;
use gpu_common::text::count;
use gpu_common::{Card, Diagnostic, Platform, Result, Shape, Simulation};
use serde::Serialize;

use crate::apparatus::{Apparatus, WARP_SIZE, kernels};
use crate::census::Census;
use crate::flags::{MAX_ELEMENTS, up_to};
use crate::page::{Column, Page, right_or_wrong};

#[derive(Args, Debug)]
pub struct Bounds {
    /// How many elements
    #[arg(short, long = "elements", default_value_t = 1000, value_parser = up_to(MAX_ELEMENTS))]
    n: u32,

    /// The threads in a block
    #[arg(long, value_name = "THREADS", default_value_t = 256, value_parser = up_to(Card::MAX_BLOCK_THREADS))]
    block: u32,
}

#[derive(Serialize)]
struct Row {
    kernel: &'static str,
    threads: u64,
    spare_threads: u64,
    correct: bool,
    findings: Vec<Diagnostic>,
}

const COLUMNS: [Column<Row>; 5] = [
    ("kernel", |row| row.kernel.to_owned()),
    ("threads", |row| count(row.threads)),
    ("spare", |row| count(row.spare_threads)),
    ("result", |row| right_or_wrong(row.correct)),
    ("findings", |row| row.findings.len().to_string()),
];

impl Bounds {
    pub(crate) fn run(&self, platform: Platform) -> Result<Page> {
        let census = Census::take(platform, Shape::cover(self.n as usize, self.block))?;
        let guarded = self.measure(platform, "weigh", &census)?;
        let rows = [guarded, self.measure(platform, "weigh_unguarded", &census)?];
        let mut page = Page::default();
        page.say(&format!(
            "Multiplying {} floats by their weights in blocks of {}, with `if (i < n)` and without \
             (kernels/lab/weights.cu).",
            count(self.n.into()),
            self.block
        ));
        page.figures(&rows, &COLUMNS);
        page.picture(&self.describe_spare(&census), self.draw_last_block(&census));
        for finding in rows.iter().flat_map(|row| &row.findings) {
            page.verbatim(&finding.to_string());
        }
        page.conclude(
            &[
                "The n products are right either way, so comparing results does not show the fault.",
                "A card seldom shows it either: the spare threads read, and overwrite, whatever lies \
                 after the arrays. The simulator knows where each array ends.",
                "A test whose n is a multiple of the block has no spare threads, and hides the fault. \
                 That is why `check` tries sizes such as 255 and 257.",
            ],
            "-n 1024, and then -n 1025.",
        );
        Ok(page)
    }

    fn measure(&self, platform: Platform, kernel: &'static str, census: &Census) -> Result<Row> {
        let lab = Apparatus::new(platform, &kernels!("weights.cu"), Simulation::CHECKED)?;
        let (_, correct) = lab.weigh(kernel, self.n, self.block)?;
        Ok(Row {
            kernel,
            threads: census.threads(),
            spare_threads: census.spare(self.n).len() as u64,
            correct,
            findings: lab.device.take_findings()?,
        })
    }

    fn describe_spare(&self, census: &Census) -> String {
        let (n, end) = (self.n, census.threads() - 1);
        match census.spare(n) {
            [] => "Every thread of the last block has an element (#), so nothing goes wrong."
                .to_owned(),
            [only] => format!(
                "Without the `if`, thread {} of the last block (!) reads a[{n}].",
                only.thread
            ),
            [first, .., last] => format!(
                "Without the `if`, threads {} to {} of the last block (!) read a[{n}] to a[{end}].",
                first.thread, last.thread
            ),
        }
    }

    fn draw_last_block(&self, Census(threads): &Census) -> Vec<(String, String)> {
        let elements: Vec<usize> = (threads.len() - self.block as usize..threads.len()).collect();
        let mark = |&i: &usize| if i < self.n as usize { '#' } else { '!' };
        let draw = |warp: &[usize]| {
            (
                format!("warp {}", threads[warp[0]].warp),
                warp.iter().map(mark).collect(),
            )
        };
        elements.chunks(WARP_SIZE).map(draw).collect()
    }
}
