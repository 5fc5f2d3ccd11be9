//! What host functions have printed and been warned of, kept until it is taken.

use crate::Diagnostic;

#[derive(Default)]
pub(crate) struct HostLog {
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) output: String,
}

impl HostLog {
    pub(crate) fn print(&mut self, text: &str) {
        if self.output.len() <= simt::OUTPUT_LIMIT {
            self.output += text;
        }
    }
}
