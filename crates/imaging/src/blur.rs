//! The problem `blur`: each pixel becomes the mean of the square around it.

use cpu_ref::imaging::{parallel, serial};
use gpu_common::{Call, Launcher, Result};

use crate::{Args, Filter, Input, Params};

/// The largest radius that a kernel is given. The sum of such a square still fits an `int`.
pub const MAX_RADIUS: usize = 1000;

/// A box blur of one channel.
pub struct Blur;

impl Filter for Blur {
    const NAME: &'static str = "blur";
    const HOST: &'static str = "void launch_blur(const unsigned char* in, unsigned char* out, \
         int width, int height, int radius)";
    const CHANNELS: usize = 1;
    const LABELS: [&'static str; 2] = ["in", "out"];
    const OWN_CASES: &'static [(&'static str, Params)] = &[
        ("radius0", Params::new(19, 5, 0)),
        ("radius2", Params::new(32, 37, 2)),
        // The square is wider than a block, and its sum too large for 16 bits.
        ("radius17", Params::new(41, 36, 17)),
        ("radius-past-the-edges", Params::new(5, 4, 40)),
    ];

    fn launch(launcher: &Launcher<'_>, args: &Args) -> Result<()> {
        let ([width, height, radius], shape) = (args.params.ints(), args.params.per_pixel());
        launcher.launch(
            Self::NAME,
            shape,
            &[&args.input, &args.out, &width, &height, &radius],
        )
    }

    fn call(args: &Args) -> Call {
        args.pictures().with(args.params.radius as i32)
    }

    fn serial(input: &Input, out: &mut [u8]) {
        serial::blur(&input.bytes, input.params.width, input.params.radius, out);
    }

    fn parallel(input: &Input, out: &mut [u8]) {
        parallel::blur(&input.bytes, input.params.width, input.params.radius, out);
    }
}
