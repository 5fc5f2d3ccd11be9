//! Gradescope: the zip that an instructor uploads, and what then runs there.

mod autograde;
mod package;

pub use autograde::autograde;
pub use package::autograder_zip;
