//! Gradescope: the zip that an instructor uploads, and what then runs there.

mod autograde;
mod glibc;
mod package;

pub use autograde::autograde;
pub use glibc::glibc_warning;
pub use package::autograder_zip;
