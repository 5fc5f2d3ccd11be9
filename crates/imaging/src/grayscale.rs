//! The problem `grayscale`: each pixel's brightness, truncated.

use cpu_ref::imaging::{brightness, parallel, serial};
use gpu_common::{Call, Launcher, Result};

use crate::{Args, Filter, Input, Params};

/// From three bytes a pixel to one.
pub struct Grayscale;

impl Filter for Grayscale {
    const NAME: &'static str = "grayscale";
    const HOST: &'static str = "void launch_grayscale(const unsigned char* rgb, unsigned char* gray, \
         int width, int height)";
    const CHANNELS: usize = 3;
    const LABELS: [&'static str; 2] = ["rgb", "gray"];
    const OWN_CASES: &'static [(&'static str, Params)] = &[("131x97", Params::new(131, 97, 0))];

    fn launch(launcher: &Launcher<'_>, args: &Args) -> Result<()> {
        let ([width, height, _], shape) = (args.params.ints(), args.params.per_pixel());
        launcher.launch(
            Self::NAME,
            shape,
            &[&args.input, &args.out, &width, &height],
        )
    }

    fn call(args: &Args) -> Call {
        args.pictures()
    }

    fn serial(input: &Input, out: &mut [u8]) {
        serial::grayscale(&input.bytes, out);
    }

    fn parallel(input: &Input, out: &mut [u8]) {
        parallel::grayscale(&input.bytes, out);
    }

    /// Where the exact brightness is a whole number, floats may fall just short of it. Anywhere else
    /// it is a hundredth or more from one, which is far beyond their error.
    fn forgives(input: &Input, pixel: usize, actual: u8) -> bool {
        brightness(&input.bytes[3 * pixel..]) == 100 * (u32::from(actual) + 1)
    }
}

#[cfg(test)]
mod tests {
    use exercise::Problem;

    use super::*;
    use crate::Warmup;

    #[test]
    fn one_less_is_forgiven_only_where_floats_can_explain_it() {
        // Their exact brightnesses are 99 and 53.55.
        let input = Input {
            params: Params::new(2, 1, 0),
            bytes: vec![100, 100, 100, 255, 0, 0],
        };
        let expected = Warmup::<Grayscale>::expected(&input);
        let passes =
            |out: [u8; 2]| Warmup::<Grayscale>::compare(&input, &expected, &out.into()).is_ok();
        assert!(passes([99, 53]) && passes([98, 53]));
        assert!(
            ![[97, 53], [100, 53], [99, 52], [99, 54]]
                .into_iter()
                .any(passes)
        );
    }
}
