//! Judges a load or a store of native host code, which the processor has stopped.

use crate::Side;
use crate::mistake::Checked;
use crate::order::Mode;
use crate::runtime::Runtime;

/// What the host was doing with some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Loading.
    Reads,
    /// Storing.
    Writes,
    /// The processor does not say.
    Unknown,
}

impl Runtime<'_> {
    /// Tells whether `address` is in any array that the runtime has given out.
    pub(crate) fn stopped_access(&mut self, address: u64, direction: Direction) -> Checked<bool> {
        let Some(array) = self.arrays.find(address) else {
            return Ok(false);
        };
        let (verb, noun, mode) = match direction {
            Direction::Reads => ("reads", "a read on the host", Mode::Read),
            Direction::Writes => ("writes", "a write on the host", Mode::Write),
            Direction::Unknown => ("follows a pointer to", "the host", Mode::Read),
        };
        if array.side == Side::Device {
            return Err(array.followed_on_host(verb).into());
        }
        self.host_span(address, 1, mode, noun).map(|_| true)
    }
}
