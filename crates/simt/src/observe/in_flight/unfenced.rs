//! Notes the stores to shared memory that the copy engine may not see yet.
//!
//! The engine has its own way to memory, so a `fence.proxy.async` must come between a store and a bulk
//! copy that reads it. Any thread's fence is taken to cover all earlier stores, so a right kernel is never blamed.

use std::ops::Range;

use crate::kernel::Site;

#[derive(Default)]
pub(super) struct Unfenced {
    /// Each word's last store, and how many fences came before it. It is empty if nobody will ask.
    stores: Vec<Option<(Site, u64)>>,
    fences: u64,
}

impl Unfenced {
    pub(super) fn new(words: usize) -> Self {
        Self {
            stores: vec![None; words],
            fences: 0,
        }
    }

    /// Some words are written, by the store at `site` or else by a copy.
    pub(super) fn write(&mut self, words: Range<usize>, site: Option<Site>) {
        if let Some(stores) = self.stores.get_mut(words) {
            stores.fill(site.map(|site| (site, self.fences)));
        }
    }

    pub(super) fn fence(&mut self) {
        self.fences += 1;
    }

    /// A store to one of the words that no fence has followed.
    pub(super) fn find(&self, words: Range<usize>) -> Option<Site> {
        let mut stores = self.stores.get(words)?.iter().flatten();
        stores.find_map(|&(site, fences)| (fences == self.fences).then_some(site))
    }
}
