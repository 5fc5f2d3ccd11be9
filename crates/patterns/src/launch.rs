//! What launch code is given, and the launch that several patterns share.

use gpu_common::{Argument, Call, Launcher, Result, Shape, Slice};

/// The threads in a block, wherever a pattern has no reason to choose otherwise.
pub(crate) const BLOCK: u32 = 256;

/// A case's arrays, on the device.
pub struct Args<T> {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) input: Slice<T>,
    pub(crate) operand: Option<Slice<T>>,
    pub(crate) out: Slice<T>,
}

impl<T> Args<T> {
    /// How many elements the input has.
    pub(crate) fn n(&self) -> usize {
        self.input.len()
    }

    /// The start of a call to a host function: the inputs, and then the output.
    pub(crate) fn arrays(&self) -> Call {
        let arrays = [Some(self.input), self.operand, Some(self.out)];
        arrays.into_iter().flatten().fold(Call::new(), Call::with)
    }

    /// Launches a kernel that takes the inputs, the output and `n`, in that order.
    pub(crate) fn launch(&self, launcher: &Launcher<'_>, kernel: &str, shape: Shape) -> Result<()> {
        let n = self.n() as i32;
        let mut arguments: Vec<&dyn Argument> = vec![&self.input, &self.out, &n];
        if let Some(operand) = &self.operand {
            arguments.insert(1, operand);
        }
        launcher.launch(kernel, shape, &arguments)
    }
}
