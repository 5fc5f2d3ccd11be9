//! The `gpulab` program, used as a student or an instructor would use it, with no card.
//!
//! Every test works in a folder of its own, so none depends on the checkout's student files.

mod advice;
mod batch;
mod browser;
mod card;
mod checkout;
mod clang;
mod confined;
mod course;
mod desk;
mod docs;
mod downloads;
mod estimate;
mod fair;
mod grade;
mod gradebook;
mod inside;
mod kept;
mod manifests;
mod marks;
mod matching;
mod messages;
mod mishaps;
mod native;
mod packing;
mod page;
mod profile;
mod programs;
mod saved;
mod second_half;
mod setup;
mod teaching;
mod watch;
