//! What saxpy's launch code and host function are given.

use gpu_common::{Call, Slice};

/// What saxpy's launch code is given. The three arrays have one length.
pub struct SaxpyArgs {
    /// The factor.
    pub(crate) alpha: f32,
    /// What it multiplies.
    pub(crate) x: Slice<f32>,
    /// What is added.
    pub(crate) y: Slice<f32>,
    /// Receives the sums.
    pub(crate) result: Slice<f32>,
}

impl SaxpyArgs {
    /// The arguments of `saxpyCuda`, for which allocating and copying are part of the exercise.
    pub(crate) fn call(&self) -> Call {
        self.scalars()
            .with_host_input(self.x)
            .with_host_input(self.y)
            .with_host_output(self.result)
    }

    pub(crate) fn scalars(&self) -> Call {
        Call::new().with(self.result.len() as i32).with(self.alpha)
    }
}
