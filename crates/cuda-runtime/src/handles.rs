//! The streams and events that host code has made, by the handles that it knows them by.

use crate::Code;
use crate::mistake::{Checked, Mistake};

/// Things of one sort, numbered as they are made.
pub(crate) struct Handles<T> {
    noun: &'static str,
    maker: &'static str,
    /// Far from anything else, so that an uninitialised handle is unlikely to be a valid one.
    first: u64,
    /// `None` once destroyed.
    slots: Vec<Option<T>>,
}

impl<T> Handles<T> {
    pub(crate) fn streams() -> Self {
        Self {
            noun: "stream",
            maker: "cudaStreamCreate",
            first: 0x5700_0000,
            slots: Vec::new(),
        }
    }

    pub(crate) fn events() -> Self {
        Self {
            noun: "event",
            maker: "cudaEventCreate",
            first: 0xe700_0000,
            slots: Vec::new(),
        }
    }

    /// How many have been made.
    pub(crate) fn count(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn add(&mut self, item: T) -> u64 {
        self.slots.push(Some(item));
        self.first + self.slots.len() as u64 - 1
    }

    pub(crate) fn get(&mut self, handle: u64) -> Checked<&mut T> {
        let (noun, maker) = (self.noun, self.maker);
        let message = match self.slots.get_mut(handle.wrapping_sub(self.first) as usize) {
            Some(Some(item)) => return Ok(item),
            Some(None) => format!("this {noun} has been destroyed"),
            None => format!("this {noun} did not come from {maker}"),
        };
        Err(Mistake::new(message)
            .giving(Code::InvalidResourceHandle)
            .into())
    }

    pub(crate) fn destroy(&mut self, handle: u64) -> Checked {
        self.get(handle)?;
        self.slots[(handle - self.first) as usize] = None;
        Ok(())
    }
}
