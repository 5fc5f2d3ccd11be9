//! Lesson: which strides through shared memory make a warp's lanes queue.

use std::collections::BTreeSet;

use clap::Args;
use gpu_common::trace::Answer;
use gpu_common::{Platform, Result, Shape, Simulation};
use serde::Serialize;

use crate::apparatus::{Apparatus, WARP_SIZE, kernels};
use crate::page::{Column, Page};

const BANKS: u32 = 32;
const WORD_BYTES: u32 = 4;
/// The last lane's word must lie within 48 KiB.
const MAX_STRIDE: i64 = 384;

#[derive(Args, Debug)]
pub struct BankConflicts {
    /// The strides to compare, in words of 4 bytes
    #[arg(long, value_name = "WORDS", num_args = 1.., value_delimiter = ',',
          default_value = "0,1,2,3,8,32,33", value_parser = clap::value_parser!(u32).range(..=MAX_STRIDE))]
    stride: Vec<u32>,
}

#[derive(Serialize)]
struct Row {
    stride: u32,
    banks_used: usize,
    bank_conflicts: u64,
    passes: u64,
    /// How many different words were wanted of each bank.
    #[serde(skip)]
    queues: Vec<usize>,
}

const COLUMNS: [Column<Row>; 4] = [
    ("stride", |row| row.stride.to_string()),
    ("banks used", |row| row.banks_used.to_string()),
    ("conflicts", |row| row.bank_conflicts.to_string()),
    ("passes", |row| row.passes.to_string()),
];

impl BankConflicts {
    pub(crate) fn run(&self, platform: Platform) -> Result<Page> {
        let lab = Apparatus::new(
            platform,
            &kernels!("bank_conflicts.cu"),
            Simulation::COUNTED,
        )?;
        let rows = self.stride.iter().map(|&stride| measure(&lab, stride));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let mut page = Page::default();
        page.say(
            "One warp reads `words[lane * stride]` from shared memory (kernels/lab/bank_conflicts.cu).",
        );
        page.figures(&rows, &COLUMNS);
        page.picture(
            "How many different words the warp wants from each of the 32 banks.",
            rows.iter()
                .map(|row| (format!("stride {}", row.stride), draw(&row.queues))),
        );
        page.conclude(
            &[
                "Word w lives in bank w % 32, and a bank serves one word in a pass. The longest queue \
                 sets the time of the whole read.",
                "Lanes that want the same word share it, so a stride of 0 costs nothing.",
                "Reading down a column of `float tile[32][32]` is a stride of 32, the worst there is. \
                 Declare it [32][33] and the stride is odd, which meets every bank once.",
            ],
            "--stride 4,6,12,17,48 and find the rule that gives the passes. \
             With --stride 4 --html banks.html, you can see the words that queue.",
        );
        Ok(page)
    }

    /// Of the strides, it takes the first with the most conflicts.
    pub(crate) fn trace(&self, platform: Platform) -> Result<Answer> {
        let queue = |stride: u32| {
            if stride == 0 {
                0
            } else {
                stride.trailing_zeros().min(BANKS.ilog2())
            }
        };
        let worst = self
            .stride
            .iter()
            .rev()
            .copied()
            .max_by_key(|&it| queue(it));
        Apparatus::trace(platform, &kernels!("bank_conflicts.cu"), |lab| {
            measure(lab, worst.unwrap_or(0))
        })
    }
}

fn measure(lab: &Apparatus, stride: u32) -> Result<Row> {
    let lanes = WARP_SIZE as u32;
    let word_count = (lanes - 1) * stride + 1;
    let shape = Shape::new(1, lanes).with_shared(WORD_BYTES * word_count);
    let words_read = lab.device.buffer::<u32>("words_read", WARP_SIZE)?;
    let counters = lab.launch("read_strided", shape, &[&stride, &word_count, &*words_read])?;

    let words: BTreeSet<u32> = lab.device.read(*words_read)?.into_iter().collect();
    let queue = |bank| words.iter().filter(|&word| word % BANKS == bank).count();
    let queues: Vec<usize> = (0..BANKS).map(queue).collect();
    Ok(Row {
        stride,
        banks_used: queues.iter().filter(|&&words| words > 0).count(),
        bank_conflicts: counters.bank_conflicts,
        passes: 1 + counters.bank_conflicts,
        queues,
    })
}

fn draw(queues: &[usize]) -> String {
    let cell = |&words: &usize| match words {
        0 => " .".to_owned(),
        _ => format!("{words:2}"),
    };
    queues.iter().map(cell).collect()
}
