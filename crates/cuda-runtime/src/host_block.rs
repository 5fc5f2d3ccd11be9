//! Host memory that copies start from and end in.

use std::cell::{RefCell, RefMut};
use std::ops::{DerefMut, Range};
use std::rc::Rc;

/// The byte that fills memory nobody has written. Four of them read as the `int` -16,843,010 or the
/// `float` -1.7e38, neither of which is a likely answer.
pub const POISON: u8 = 0xfe;

/// The two kinds of host memory that a copy can start from or end in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostMemory {
    /// Ordinary memory. The driver moves it through a pinned buffer of its own, piece by piece.
    Pageable,
    /// Memory locked in place, which the card can reach by itself while the host does other work.
    Pinned,
}

/// Whatever owns some host memory that stays at one address.
pub type HostBytes = Box<dyn DerefMut<Target = [u8]>>;

/// Host memory of either kind.
pub struct HostBlock(RefCell<HostBytes>);

impl From<HostBytes> for HostBlock {
    fn from(memory: HostBytes) -> Self {
        Self(RefCell::new(memory))
    }
}

impl HostBlock {
    /// Takes over `memory`.
    pub fn new(memory: impl DerefMut<Target = [u8]> + 'static) -> Self {
        Self(RefCell::new(Box::new(memory)))
    }

    /// Its contents.
    pub fn bytes(&self) -> RefMut<'_, [u8]> {
        RefMut::map(self.0.borrow_mut(), |memory| &mut ***memory)
    }
}

/// Some bytes of a [`HostBlock`].
#[derive(Clone)]
pub struct HostRange {
    /// The block.
    pub block: Rc<HostBlock>,
    /// Which of its bytes.
    pub range: Range<usize>,
}

impl HostRange {
    pub(crate) fn whole(block: HostBlock) -> Self {
        let range = 0..block.bytes().len();
        Self {
            block: Rc::new(block),
            range,
        }
    }

    pub(crate) fn with_bytes<T>(&self, act: impl FnOnce(&mut [u8]) -> T) -> T {
        act(&mut self.block.bytes()[self.range.clone()])
    }

    /// Overwrites its bytes with as many others.
    pub fn copy_from(&self, from: &Self) {
        if Rc::ptr_eq(&self.block, &from.block) {
            self.block
                .bytes()
                .copy_within(from.range.clone(), self.range.start);
        } else {
            self.with_bytes(|to| from.with_bytes(|from| to.copy_from_slice(from)));
        }
    }
}
