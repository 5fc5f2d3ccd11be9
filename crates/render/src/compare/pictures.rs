//! A picture beside the right one, and the scene that both are of.

use cpu_ref::render::Image;
use cpu_ref::scene::Scene;

use super::pixel::agree;
use super::stack::Stack;

pub(super) struct Pictures<'a> {
    pub(super) scene: &'a Scene,
    pub(super) expected: &'a Image,
    pub(super) actual: &'a Image,
}

impl Pictures<'_> {
    pub(super) fn size(&self) -> (usize, usize) {
        (self.expected.width(), self.expected.height())
    }

    pub(super) fn place(&self, index: usize) -> (usize, usize) {
        (index % self.expected.width(), index / self.expected.width())
    }

    pub(super) fn agree_at(&self, index: usize) -> bool {
        agree(self.expected.pixels()[index], self.actual.pixels()[index])
    }

    /// The circles over a pixel of an image of this size.
    pub(super) fn stack(&self, place: (usize, usize), size: (usize, usize)) -> Stack {
        Stack::new(self.scene.shading, self.scene.circles(), place, size)
    }
}
