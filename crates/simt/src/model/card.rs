//! What the model knows of a card. `gpulab calibrate` measures every figure, in nanoseconds.

use serde::{Deserialize, Serialize};

use super::demand::{Count, Demand, LINE_BYTES};
use crate::Card;
use crate::occupancy::Sm;

const H100: &str = include_str!("h100.json");

/// The model's constants. They describe a card, and never a kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardProfile {
    /// The version of this layout: [`Self::FORMAT`].
    pub format: u32,
    /// Such as `NVIDIA H100 80GB HBM3`.
    pub name: String,
    /// The compute capability: 90 for 9.0.
    pub capability: u32,
    /// How many streaming multiprocessors (SMs) it has.
    pub multiprocessors: u32,
    /// What a warp's instructions cost.
    pub instructions: Instructions,
    /// The most bytes that L2 serves again when all SMs read them.
    pub l2_bytes: u64,
    /// The L2 cache.
    pub l2: MemoryLevel,
    /// Device memory.
    pub dram: MemoryLevel,
    /// Atomics in device memory.
    pub atomics: Atomics,
    /// Launches and transfers.
    pub launch: LaunchCosts,
}

/// What each kind of warp instruction costs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instructions {
    /// A multiply-add. Nothing is issued faster, so its cost is that of one issue slot.
    pub float: Cost,
    /// A shift, a comparison or a bitwise operation.
    pub logic: Cost,
    /// A transcendental function, a conversion or a count of bits.
    pub special: Cost,
    /// A multiply-add in double precision.
    pub double: Cost,
    /// A correctly rounded division or square root, which is many instructions.
    pub divide: Cost,
    /// An integer division, likewise.
    pub integer_divide: Cost,
    /// A shuffle.
    pub shuffle: Cost,
    /// One pass through shared memory.
    pub shared: Cost,
    /// A load that hits in L1. The model takes its latency, and counts its passes as shared memory's.
    pub l1: Cost,
    /// A block's barrier.
    pub barrier: Cost,
    /// A conditional branch, with the count and the comparison that make it a loop.
    pub branch: Cost,
    /// A product of 16 × 16 and 16 × 8 halves on the tensor cores, if that was measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tensor: Option<Cost>,
}

impl Instructions {
    /// The tensor cores' cost. Where it was not measured, it is to a multiply-add's as on an H100.
    pub(super) fn tensor_or_typical(&self) -> Cost {
        /// Both of an H100's times are about this many times its multiply-add's.
        const RATIO: f64 = 6.25;
        self.tensor.unwrap_or(Cost {
            busy_ns: RATIO * self.float.busy_ns,
            latency_ns: RATIO * self.float.latency_ns,
        })
    }
}

/// The two times of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// How long it takes of an SM that has plenty of warps.
    pub busy_ns: f64,
    /// How long a lone warp waits for its result.
    pub latency_ns: f64,
}

/// L2, or device memory.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryLevel {
    /// How long a lone load from it takes.
    pub latency_ns: f64,
    /// Reading, when the whole card is at it.
    pub read: LineCost,
    /// Writing, likewise.
    pub write: LineCost,
}

/// The time for one line, which is four sectors of 32 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineCost {
    /// All of the line.
    pub whole_ns: f64,
    /// One word of it.
    pub lone_ns: f64,
}

/// The time for one atomic update, when the whole card is at it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Atomics {
    /// Each in another line.
    pub spread_ns: f64,
    /// All to one word.
    pub same_word_ns: f64,
}

/// What it costs to get work to the card, and results back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchCosts {
    /// An empty kernel and the wait for it, by the host's clock.
    pub round_trip_ns: f64,
    /// The host's time for each further launch.
    pub host_ns: f64,
    /// The card's time for an empty kernel that was already queued.
    pub gap_ns: f64,
    /// Starting a block of one warp.
    pub block_ns: f64,
    /// Starting each warp of a large block.
    pub warp_ns: f64,
    /// Copying one word back to the host.
    pub read_back_ns: f64,
    /// Each byte between pageable host memory and the card.
    pub bus_byte_ns: f64,
}

impl CardProfile {
    /// The version of the layout that this release reads and writes.
    pub const FORMAT: u32 = 1;

    /// The profile that ships: an H100 SXM.
    pub fn h100() -> Self {
        Self::from_json(H100).expect("the shipped profile is valid")
    }

    /// Reads a profile, or says what is wrong with it.
    pub fn from_json(text: &str) -> Result<Self, String> {
        let json: serde_json::Value =
            serde_json::from_str(text).map_err(|error| error.to_string())?;
        match json.get("format").and_then(serde_json::Value::as_u64) {
            Some(format) if format == u64::from(Self::FORMAT) => {}
            Some(format) => {
                return Err(format!(
                    "its format is {format}, and this release reads format {}",
                    Self::FORMAT
                ));
            }
            None => return Err("its `format` is missing, or is not a whole number".to_owned()),
        }
        if let Some(name) = first_out_of_range("", &json) {
            return Err(format!(
                "`{name}` must be above 0 and at most {LARGEST_FIGURE:e}"
            ));
        }
        serde_json::from_value(json).map_err(|error| error.to_string())
    }

    /// The text that [`Self::from_json`] reads.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a profile is plain data") + "\n"
    }

    /// How long the card takes to read `bytes` from device memory, at best.
    pub fn streaming_ms(&self, bytes: f64) -> f64 {
        bytes / f64::from(LINE_BYTES) * self.dram.read.whole_ns / 1e6
    }

    /// How long the card takes to issue this many warp instructions, at best.
    pub fn issuing_ms(&self, instructions: f64) -> f64 {
        instructions * self.instructions.float.busy_ns / f64::from(self.multiprocessors) / 1e6
    }

    /// How many products of 16 × 16 and 16 × 8 halves a launch's work on the tensor cores comes to.
    pub fn tensor_products(&self, demand: &Demand) -> f64 {
        demand[Count::TensorNs] / self.instructions.tensor_or_typical().busy_ns
    }

    /// The card that was measured. A profile holds no clocks, so but for an H100's they are worked
    /// back from its times. A capability that we do not know is taken to have the H100's SM.
    pub fn card(&self) -> Card {
        /// The clock cycles that a multiply-add takes, on every card that we know.
        const FLOAT_CYCLES: f64 = 4.0;
        const BUS_BITS: u32 = 256;

        let (capability, multiprocessors) = (self.capability, self.multiprocessors);
        if (capability, multiprocessors) == (Card::H100.capability, Card::H100.multiprocessors) {
            return Card::H100;
        }
        let bytes_per_ms = 1.0 / self.streaming_ms(1.0);
        Card {
            capability,
            multiprocessors,
            sm: Sm::of_capability(capability).unwrap_or(Card::H100.sm),
            l2_bytes: self.l2_bytes,
            clock_khz: (FLOAT_CYCLES / self.instructions.float.latency_ns * 1e6) as u32,
            memory_clock_khz: (bytes_per_ms / f64::from(2 * BUS_BITS / 8)) as u32,
            bus_bits: BUS_BITS,
        }
    }
}

const LARGEST_FIGURE: f64 = 1e12;

fn first_out_of_range<'a>(name: &'a str, json: &'a serde_json::Value) -> Option<&'a str> {
    match json.as_object() {
        Some(fields) => fields
            .iter()
            .find_map(|(name, value)| first_out_of_range(name, value)),
        None => json
            .as_f64()
            .filter(|&figure| figure <= 0.0 || figure > LARGEST_FIGURE)
            .map(|_| name),
    }
}

impl LineCost {
    /// The time for `lines` lines, of which `sectors` sectors are wanted in all.
    pub(super) fn time(self, lines: f64, sectors: f64) -> f64 {
        let further_sectors = (sectors - lines).clamp(0.0, 3.0 * lines);
        lines * self.lone_ns + further_sectors * (self.whole_ns - self.lone_ns) / 3.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_survives_being_written() {
        let profile = CardProfile::h100();
        assert_eq!(CardProfile::from_json(&profile.to_json()), Ok(profile));
    }

    #[test]
    fn a_profile_without_the_tensor_cores_gets_a_likely_figure() {
        let mut profile = CardProfile::h100();
        let measured = profile.instructions.tensor.take().unwrap();
        let text = profile.to_json();
        assert!(!text.contains("tensor"));
        let guess = CardProfile::from_json(&text)
            .unwrap()
            .instructions
            .tensor_or_typical();
        for ratio in [
            guess.busy_ns / measured.busy_ns,
            guess.latency_ns / measured.latency_ns,
        ] {
            assert!((ratio - 1.0).abs() < 0.02, "{ratio}");
        }
    }

    #[test]
    fn a_bad_profile_is_refused_by_name() {
        let refusal = |change: fn(&mut CardProfile)| {
            let mut profile = CardProfile::h100();
            change(&mut profile);
            CardProfile::from_json(&profile.to_json()).unwrap_err()
        };
        assert!(refusal(|profile| profile.format = 2).contains("format is 2"));
        assert!(refusal(|profile| profile.multiprocessors = 0).contains("`multiprocessors`"));
        assert!(refusal(|profile| profile.dram.read.lone_ns = -1.0).contains("`lone_ns`"));
        assert!(
            CardProfile::from_json(r#"{"format": 1}"#)
                .unwrap_err()
                .contains("missing field")
        );
    }

    #[test]
    fn a_line_costs_between_its_lone_word_and_its_whole() {
        let cost = LineCost {
            whole_ns: 4.0,
            lone_ns: 1.0,
        };
        assert_eq!(
            [10.0, 20.0, 40.0].map(|sectors| cost.time(10.0, sectors)),
            [10.0, 20.0, 40.0]
        );
    }
}
