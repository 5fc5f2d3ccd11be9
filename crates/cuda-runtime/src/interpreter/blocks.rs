//! A pool of large blocks of host memory, since touching fresh pages takes longer than a whole run.

use std::cell::RefCell;
use std::rc::Rc;

use diagnostic::Result;

use crate::{HostBlock, HostMemory, POISON};

const SMALLEST_POOLED: usize = 1 << 20;

/// A block is free while the pool is its only owner.
#[derive(Default)]
pub(crate) struct Blocks(RefCell<Vec<(HostMemory, Rc<HostBlock>)>>);

impl Blocks {
    /// Gives poisoned memory.
    pub(crate) fn take(
        &self,
        allocate: impl Fn() -> Result<HostBlock>,
        len: usize,
        memory: HostMemory,
    ) -> Result<Rc<HostBlock>> {
        let allocate = || allocate().map(Rc::new);
        if len < SMALLEST_POOLED {
            return allocate();
        }
        let mut blocks = self.0.borrow_mut();
        let is_free = |block: &Rc<HostBlock>| Rc::strong_count(block) == 1;
        let mut same_kind = blocks.iter().filter(|(kind, _)| *kind == memory);
        if let Some((_, block)) = same_kind.find(|(_, it)| is_free(it) && it.bytes().len() == len) {
            block.bytes().fill(POISON);
            return Ok(Rc::clone(block));
        }
        blocks.retain(|(_, block)| !is_free(block));
        let block = allocate()?;
        blocks.push((memory, Rc::clone(&block)));
        Ok(block)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_used_again_once_it_is_free_and_keeps_nothing() {
        let blocks = Blocks::default();
        let allocate = || Ok(HostBlock::new(vec![POISON; SMALLEST_POOLED]));
        let take = || {
            blocks
                .take(allocate, SMALLEST_POOLED, HostMemory::Pageable)
                .unwrap()
        };
        let (first, second) = (take(), take());
        assert!(!Rc::ptr_eq(&first, &second));

        first.bytes()[7] = 1;
        let address = Rc::as_ptr(&first);
        drop(first);
        let third = take();
        assert_eq!((Rc::as_ptr(&third), third.bytes()[7]), (address, POISON));
    }
}
