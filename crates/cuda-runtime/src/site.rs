//! Where in its source a caller made a call.

use std::rc::Rc;

/// A line of the program, under the compiler's name for its file. Line 0 is nowhere.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    /// The file.
    pub file: Rc<str>,
    /// The line, from 1.
    pub line: u32,
}
