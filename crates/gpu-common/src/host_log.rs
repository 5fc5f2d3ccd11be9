//! What host functions have done, printed and been warned of, kept until it is taken.

use std::cell::RefCell;
use std::rc::Rc;

use cuda_runtime::History;

use crate::Diagnostic;

#[derive(Default)]
pub(crate) struct HostLog {
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) output: String,
    pub(crate) history: Rc<RefCell<History>>,
}

impl HostLog {
    pub(crate) fn print(&mut self, text: &str) {
        if self.output.len() <= simt::OUTPUT_LIMIT {
            self.output += text;
        }
    }
}
