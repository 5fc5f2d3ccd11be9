//! Where in the source an instruction came from.

use std::sync::Arc;

/// An index into [`Kernel::places`](super::Kernel::places).
pub(crate) type PlaceId = u32;

/// The source line to blame for an instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub(crate) line: Line,
    /// If the line is in another file than its caller, such as a helper's header: the call.
    pub(crate) caller: Option<Line>,
}

/// A line of a source file. Number 0 stands for an unknown one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Line {
    pub(crate) file: Arc<str>,
    pub(crate) number: u32,
}
