//! An SM to ask about, and how a block fits on it.

use gpu_common::occupancy::{Block, CARDS, NamedCard, Resource, Share, Sm};
use gpu_common::{CompilerChoice, Dim3, Error, KernelUsage, Properties, Result, Source, text};
use serde::Serialize;

use crate::apparatus::WARP_SIZE;
use crate::page::block_mark;

const LECTURE: &str = "lecture";

/// The lecture's SM, or a card's.
#[derive(Clone, Debug)]
pub struct Subject {
    name: String,
    sm: Sm,
    /// What to compile for. Nothing is compiled for the lecture's SM.
    capability: Option<u32>,
}

/// How one kind of block fits on one SM.
#[derive(Debug, Serialize)]
pub struct Fit {
    pub(crate) card: String,
    pub(crate) kernel: Option<String>,
    pub(crate) block: [u32; 3],
    pub(crate) registers: Option<u32>,
    pub(crate) shared_bytes: u32,
    pub(crate) spilled_bytes: u32,
    pub(crate) blocks: u32,
    pub(crate) warps: u32,
    pub(crate) max_warps: u32,
    pub(crate) threads: u64,
    pub(crate) occupancy: f64,
    pub(crate) limited_by: Vec<String>,
    #[serde(skip)]
    pub(crate) shares: Vec<Share>,
}

impl Subject {
    /// The SM of the lecture or of a named card.
    pub fn named(name: &str) -> Result<Self, String> {
        if text::same_name(name, LECTURE) {
            return Ok(Self {
                name: LECTURE.to_owned(),
                sm: Sm::LECTURE,
                capability: None,
            });
        }
        NamedCard::named(name).map(Self::of_card).ok_or_else(|| {
            let known = [LECTURE].into_iter().chain(CARDS.map(|card| card.name));
            format!("there is no such card; {}", text::suggest(name, known))
        })
    }

    /// The SM of every named card.
    pub fn all_cards() -> Vec<Self> {
        CARDS.map(Self::of_card).into()
    }

    /// The SM of a card that is present.
    pub fn of_device(device: &Properties) -> Self {
        Self {
            name: device.name.clone(),
            sm: device.card.sm,
            capability: Some(device.capability),
        }
    }

    fn of_card(card: NamedCard) -> Self {
        Self {
            name: card.name.to_owned(),
            sm: card.sm,
            capability: Some(card.capability),
        }
    }

    pub(crate) fn describe(&self) -> String {
        let Sm {
            max_warps,
            max_blocks,
            ..
        } = self.sm;
        let threads = text::count(u64::from(max_warps) * WARP_SIZE as u64);
        format!(
            "The {}'s SM holds at most {max_blocks} blocks and {max_warps} warps, which is {threads} threads.",
            self.name
        )
    }

    /// Fits a block whose needs are known. Without `registers`, they are taken not to run out.
    pub fn fit(&self, block: Dim3, registers: Option<u32>, shared_bytes: u32) -> Fit {
        let threads = block.volume().try_into().unwrap_or(u32::MAX);
        let occupancy = self.sm.occupancy(Block {
            threads,
            registers: registers.unwrap_or(0),
            shared_bytes,
        });
        Fit {
            card: self.name.clone(),
            kernel: None,
            block: block.0,
            registers,
            shared_bytes,
            spilled_bytes: 0,
            blocks: occupancy.blocks(),
            warps: occupancy.warps(),
            max_warps: self.sm.max_warps,
            threads: u64::from(occupancy.blocks()) * u64::from(threads),
            occupancy: occupancy.fraction(),
            limited_by: occupancy.limits().map(|limit| limit.to_string()).collect(),
            shares: occupancy.shares().to_vec(),
        }
    }

    /// Compiles `source` for this SM, and fits the kernel that is named, or else each of them.
    /// There is at least one answer.
    pub fn fit_kernels(
        &self,
        compiler: CompilerChoice,
        source: &Source,
        kernel: Option<&str>,
        block: Dim3,
        dynamic_shared: u32,
    ) -> Result<Vec<Fit>> {
        let usages = KernelUsage::all_in(
            compiler,
            source,
            self.capability.unwrap_or(CARDS[0].capability),
        )?;
        let fit = |usage: KernelUsage| {
            let name = usage.name;
            if let Some(bound) = usage.max_threads.filter(|&bound| block.volume() > bound) {
                return Err(Error::Launch(format!(
                    "the __launch_bounds__ of `{name}` allow {bound} threads; give a --block no larger, or name another kernel"
                )));
            }
            let registers = self.capability.and(usage.registers);
            Ok(Fit {
                kernel: Some(name),
                spilled_bytes: self.capability.map_or(0, |_| usage.spilled_bytes),
                ..self.fit(
                    block,
                    registers,
                    usage.shared_bytes.saturating_add(dynamic_shared),
                )
            })
        };
        choose(usages, kernel)?.into_iter().map(fit).collect()
    }
}

fn choose(mut usages: Vec<KernelUsage>, kernel: Option<&str>) -> Result<Vec<KernelUsage>> {
    if usages.is_empty() {
        return Err(Error::Signature(
            "the file has no __global__ function; a template counts only once it is instantiated"
                .to_owned(),
        ));
    }
    let Some(kernel) = kernel else {
        return Ok(usages);
    };
    let advice = text::suggest(kernel, usages.iter().map(|usage| usage.name.as_str()));
    usages.retain(|usage| usage.name == kernel || usage.symbol == kernel);
    if usages.is_empty() {
        return Err(Error::Signature(format!(
            "there is no __global__ function `{kernel}`; {advice}"
        )));
    }
    Ok(usages)
}

impl Fit {
    /// Whether it is of a compiled kernel on a card, whose registers the compiler could not count.
    pub(crate) fn lacks_registers(&self) -> bool {
        self.kernel.is_some() && self.registers.is_none() && self.card != LECTURE
    }

    /// A mark for each warp slot: its block's, or a dot.
    pub(crate) fn draw_slots(&self) -> String {
        let mark = |slot| {
            if slot < self.warps {
                block_mark(slot * self.blocks / self.warps)
            } else {
                '.'
            }
        };
        (0..self.max_warps).map(mark).collect()
    }

    /// What would let more warps in.
    pub(crate) fn advice(&self) -> String {
        if self.warps == self.max_warps {
            return "Every warp slot is filled.".to_owned();
        }
        let limits = self
            .shares
            .iter()
            .filter(|share| share.blocks == self.blocks);
        let remedies = limits.map(|share| match share.resource {
            Resource::Warps => "a block size that divides the SM's warps evenly",
            Resource::Blocks => "larger blocks",
            Resource::Registers => "fewer registers (see __launch_bounds__) or smaller blocks",
            Resource::SharedMemory => "less shared memory in a block",
        });
        let remedies = remedies.collect::<Vec<_>>().join(", and ");
        match self.blocks {
            0 => format!("Not one block fits, so the launch would fail. It needs {remedies}."),
            _ => format!("More warps would fit with {remedies}."),
        }
    }
}
