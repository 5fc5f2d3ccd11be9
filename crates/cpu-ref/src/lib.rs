//! CPU versions of every problem, and the renderer's scenes.
//!
//! Each problem has a `serial` function, which is its definition, and a `parallel` one that gives the
//! same bits on all cores, but for the last of a long sum in [`tensors`]. Nothing here knows about GPUs.

pub mod counting;
pub mod imaging;
pub mod patterns;
pub mod render;
pub mod saxpy;
pub mod scan;
pub mod scene;
pub mod tensors;
