//! Shows where a solution's time goes, and what to do about it.
//!
//! A [`Summary`] joins a profile's measurements, counters and advice. [`terminal`], [`html`] and
//! [`json`] lay it out. Nothing here runs a kernel, or prints.

mod advice;
pub mod counters;
mod figures;
pub mod html;
pub mod json;
mod launch;
mod summary;
pub mod terminal;

pub use launch::Speed;
pub use summary::Summary;
