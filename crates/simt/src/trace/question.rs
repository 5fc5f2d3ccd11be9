//! What may be asked about a run.

use std::ops::RangeInclusive;
use std::str::FromStr;

use diagnostic::Thread;
use serde::{Deserialize, Serialize};

use crate::history::Replay;

/// With no launch named, a trace looks among this many for the first of the user's own.
const FIRST_LAUNCHES: u64 = 4;

/// What to find out, once a run is over.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// What did this thread's warp do?
    pub thread: Option<ThreadName>,
    /// Why does this element, such as `out[5]`, have its value?
    pub element: Option<String>,
    /// The launch to trace, and after which to look at the element. They count from 1.
    pub launch: Option<u64>,
    /// Whether to gather what only a page shows.
    pub draws: bool,
    /// Whether nothing else is wanted of the run, so that a long one may be ended early.
    pub may_end_run: bool,
}

impl Question {
    /// The launches that an answer may need.
    pub(crate) fn launches(&self) -> RangeInclusive<u64> {
        match (&self.element, self.launch) {
            (Some(_), last) => 1..=last.unwrap_or(u64::MAX),
            (None, Some(only)) => only..=only,
            (None, None) => 1..=FIRST_LAUNCHES,
        }
    }
}

/// `BLOCK:THREAD`, each a number that counts with x fastest, or else `X,Y[,Z]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ThreadName {
    block: Position,
    thread: Position,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Position {
    coordinates: [u32; 3],
    is_linear: bool,
}

impl FromStr for ThreadName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.split_once(':').and_then(|(block, thread)| {
            let (block, thread) = Position::parse(block).zip(Position::parse(thread))?;
            Some(Self { block, thread })
        });
        name.ok_or("give a block and one of its threads, counted from 0, such as 0:37 or 1,2:5,0")
    }
}

impl ThreadName {
    pub(super) fn within(self, replay: &Replay) -> Result<Thread, String> {
        let shape = replay.start.shape;
        let refuse = |what: &str, [x, y, z]: [u32; 3]| {
            let (number, kernel) = (replay.past.number, &replay.kernel.name);
            let last = u64::from(x) * u64::from(y) * u64::from(z) - 1;
            let extent = if y * z > 1 {
                format!(", or 0,0,0 to {},{},{}", x - 1, y - 1, z - 1)
            } else {
                String::new()
            };
            format!(
                "launch {number}, of `{kernel}`, has no such {what}; choose from 0 to {last}{extent}"
            )
        };
        if shape.blocks() == 0 {
            return Err(format!("launch {} has no blocks", replay.past.number));
        }
        Ok(Thread {
            block: self
                .block
                .index(shape.grid)
                .ok_or_else(|| refuse("block", shape.grid))?,
            index: self
                .thread
                .index(shape.block)
                .ok_or_else(|| refuse("thread", shape.block))?,
        })
    }
}

impl Position {
    /// Findings write coordinates in brackets, so those may stay.
    fn parse(text: &str) -> Option<Self> {
        let parts: Vec<_> = text.trim().trim_matches(['(', ')']).split(',').collect();
        let mut coordinates = [0; 3];
        for (axis, part) in parts.iter().enumerate() {
            *coordinates.get_mut(axis)? = part.trim().parse().ok()?;
        }
        Some(Self {
            coordinates,
            is_linear: parts.len() == 1,
        })
    }

    fn index(self, [width, height, depth]: [u32; 3]) -> Option<u32> {
        let [x, y, z] = self.coordinates;
        let is_inside = match self.is_linear {
            true => x < width * height * depth,
            false => x < width && y < height && z < depth,
        };
        is_inside.then(|| x + width * (y + height * z))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_is_linear_or_has_coordinates() {
        let index = |text| Position::parse(text)?.index([4, 3, 2]);
        assert_eq!(
            ["0", "23", "3,2", " (1, 2, 1) "].map(index),
            [0, 23, 11, 21].map(Some)
        );
        assert_eq!(
            ["24", "4,0", "0,0,2", "0,0,0,0", "", "-1", "x"].map(index),
            [None; 7]
        );
    }
}
