//! The `gpulab` program, used as a student or an instructor would use it, with no card.
//!
//! Every test works in a folder of its own, so none depends on the checkout's student files.

mod batch;
mod card;
mod checkout;
mod clang;
mod confined;
mod course;
mod desk;
mod docs;
mod estimate;
mod fair;
mod grade;
mod kept;
mod marks;
mod messages;
mod native;
mod page;
mod profile;
mod programs;
mod saved;
mod setup;
mod teaching;
mod watch;
