//! The list of lessons. Each is a module with its flags, which measures rows and lays them out.

mod bank_conflicts;
mod block_size;
mod bounds;
mod divergence;
mod grid_stride;
mod mapping;
mod occupancy;

use clap::Subcommand;
use gpu_common::trace::Answer;
use gpu_common::{Error, Platform, Result};

use crate::Page;

/// A lesson, with the sizes that were chosen for it.
#[derive(Subcommand, Debug)]
pub enum Lesson {
    /// How a grid is cut into blocks and warps, and what an odd block size costs
    #[command(alias = "block_size")]
    BlockSize(block_size::BlockSize),
    /// What the spare threads do when a kernel has no `if (i < n)`
    Bounds(bounds::Bounds),
    /// Why threadIdx.x should pick a matrix's column, and not its row
    Mapping(mapping::Mapping),
    /// One loop that lets a grid of any size cover an array
    #[command(alias = "grid_stride")]
    GridStride(grid_stride::GridStride),
    /// Which branches split a warp, and what that costs
    Divergence(divergence::Divergence),
    /// Which strides through shared memory make lanes queue
    #[command(alias = "bank_conflicts")]
    BankConflicts(bank_conflicts::BankConflicts),
    /// How many blocks an SM holds at a time
    Occupancy(occupancy::Residency),
}

impl Lesson {
    /// Runs the lesson's kernels, and lays out what was counted.
    pub fn run(&self, platform: Platform) -> Result<Page> {
        match self {
            Self::BlockSize(lesson) => lesson.run(platform),
            Self::Bounds(lesson) => lesson.run(platform),
            Self::Mapping(lesson) => lesson.run(platform),
            Self::GridStride(lesson) => lesson.run(platform),
            Self::Divergence(lesson) => lesson.run(platform),
            Self::BankConflicts(lesson) => lesson.run(platform),
            Self::Occupancy(lesson) => lesson.run(platform),
        }
    }

    /// Traces a warp of the lesson's, for a page that steps through it.
    pub fn trace(&self, platform: Platform) -> Result<Answer> {
        match self {
            Self::Divergence(lesson) => lesson.trace(platform),
            Self::BankConflicts(lesson) => lesson.trace(platform),
            _ => Err(Error::Setup(
                "only the lessons divergence and bank-conflicts have a page; leave out --html"
                    .to_owned(),
            )),
        }
    }
}
