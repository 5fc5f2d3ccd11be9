//! Finds the innermost loop around each part of a kernel.

use crate::kernel::{Kernel, OpKind, SegmentId};

/// A loop goes by its first segment. Code outside every loop has `None`.
pub(super) type Loop = Option<SegmentId>;

/// The loop of each segment.
pub(super) fn of_segments(kernel: &Kernel) -> Vec<Loop> {
    let mut loops = vec![None; kernel.segments.len()];
    // Going backwards meets an outer loop before those inside it.
    for segments in kernel.loops().rev() {
        let first = Some(*segments.start());
        segments.for_each(|it| loops[it as usize] = first);
    }
    loops
}

/// The loop of each access, given that of each segment.
pub(super) fn of_accesses(kernel: &Kernel, of_segments: &[Loop]) -> Vec<Loop> {
    let mut loops = vec![None; kernel.accesses.len()];
    for (segment, &around) in kernel.segments.iter().zip(of_segments) {
        for op in &segment.ops {
            let sites = match &op.kind {
                OpKind::Access(site) => std::slice::from_ref(site),
                OpKind::Task(task) => &task.sites,
                _ => &[],
            };
            sites.iter().for_each(|&site| loops[site as usize] = around);
        }
    }
    loops
}
