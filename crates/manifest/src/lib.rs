//! Makes a problem of a manifest: a TOML file that gives a host function, its arrays and its cases.
//!
//! text → arguments and cases → an instance, in which every formula is a number → inputs
//!
//! Every case is worked out as the manifest is read, so a mistake shows at once, with its line.
//! `docs/instructor/manifests.md` has the format. A course's own problem is its files alone, and one
//! that comes with gpulab adds a [`BuiltIn`].

mod args;
mod arguments;
mod array;
mod bench;
mod built_in;
mod cases;
mod document;
mod element;
mod fill;
mod fill_rule;
mod folder;
mod formula;
mod input;
mod instance;
mod listed;
mod load;
mod manifest;
mod number;
mod problem;
mod reference;
mod shrink;
mod signature;
#[cfg(test)]
mod tests;
mod types;
mod usual;

pub use args::Args;
pub use array::Arrays;
pub use built_in::{BuiltIn, Cores, GivenLaunch, Part, Review, Twin};
pub use folder::own_problems;
pub use input::Input;
pub use manifest::for_students;
pub use problem::ManifestProblem;
