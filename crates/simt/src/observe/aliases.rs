//! Finds `extern __shared__` arrays that are taken for separate memory.
//!
//! To give it two names is fine. The fault is to write through one, lose the value to a write
//! through another, and then come back for it.

use std::collections::HashMap;

use diagnostic::{Kind, Severity};

use super::{Access, Home, Lanes, Observer};
use crate::Finding;
use crate::exec::Launch;
use crate::finding::{Findings, Likeness};
use crate::kernel::{MemoryOp, PlaceId, Site};
use crate::registers::lanes;

pub(crate) struct AliasChecker<'a> {
    launch: &'a Launch<'a>,
    pub(crate) findings: Findings<PlaceId>,
}

/// The writes to one address.
#[derive(Default)]
pub(crate) struct Writes {
    /// A bit for each name that they went through.
    names: u64,
    last: Site,
}

impl<'a> AliasChecker<'a> {
    /// One is needed only where the memory has several names.
    pub(crate) fn new(launch: &'a Launch<'a>) -> Option<Self> {
        let findings = Findings::default();
        (launch.kernel.dynamic_names.len() > 1).then_some(Self { launch, findings })
    }
}

impl Observer for AliasChecker<'_> {
    type Block = HashMap<u32, Writes>;

    fn begin_block(&mut self, written: &mut Self::Block, _: u32) {
        written.clear();
    }

    fn needs_only_one(&self, op: &MemoryOp, _: Home) -> bool {
        op.spelling.dynamic_name.is_none()
    }

    fn follows_private_memory(&self, _: &Self::Block) -> bool {
        false
    }

    fn access(&mut self, written: &mut Self::Block, at: &Lanes, access: &Access) {
        let (Launch { kernel, shape, .. }, op) = (self.launch, access.op);
        let Some(name) = op.spelling.dynamic_name else {
            return;
        };
        let bit = 1_u64.unbounded_shl(name as u32);
        for lane in lanes(at.mask) {
            let writes = written.entry(access.offsets[lane]).or_default();
            if op.writes() {
                (writes.names, writes.last) = (writes.names | bit, access.site);
            }
            let last = kernel.access(writes.last);
            let Some(other) = last
                .spelling
                .dynamic_name
                .filter(|&other| other != name && writes.names & bit != 0)
            else {
                continue;
            };
            let likeness =
                Likeness::new(Kind::Race, [last.place; 2], 0).with_severity(Severity::Warning);
            self.findings.add(likeness, at.warp.block.into(), 1, || {
                let [name, other] = [name, other].map(|index| &kernel.dynamic_names[index]);
                let message = format!(
                    "`{name}` and `{other}` are the same memory, as all `extern __shared__` arrays are, so writing `{other}` overwrites `{name}`"
                );
                let reader = shape.describe(at.warp.thread(lane));
                Finding::new(Kind::Race, message, kernel.place(last.place), format!("written as `{other}`"))
                    .by(at.warp.thread(lane))
                    .with(kernel.place(op.place), format!("read as `{name}` by {reader}"))
                    .with_help("declare one array, and point the second at the end of the first one's part of it")
            });
        }
    }
}
