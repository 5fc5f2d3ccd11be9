//! Shows where a solution's time goes, and what to do about it.
//!
//! A [`Summary`] joins a profile's measurements, counters and advice. [`terminal`], [`html`] and
//! [`json`] lay it out. [`trace`] lays out what a warp did, and why a value is what it is.
//! Nothing here runs a kernel, or prints.

mod advice;
pub mod counters;
mod figures;
mod glossary;
pub mod html;
pub mod json;
mod launch;
mod roofline;
mod summary;
pub mod terminal;
pub mod trace;

pub use launch::Speed;
pub use summary::Summary;
