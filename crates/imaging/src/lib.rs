//! The warm-ups on pictures: grayscale, and a box blur of any radius.
//!
//! Each says what is its own as a [`Filter`], and [`Warmup`] makes a problem of that.

mod blur;
mod filter;
mod grayscale;
mod mismatch;
mod params;

pub use blur::{Blur, MAX_RADIUS};
pub use filter::{Args, Filter, Input, Warmup};
pub use grayscale::Grayscale;
pub use params::Params;

/// The problem `grayscale`.
pub const GRAYSCALE: Warmup<Grayscale> = Warmup(Grayscale);
/// The problem `blur`.
pub const BLUR: Warmup<Blur> = Warmup(Blur);
