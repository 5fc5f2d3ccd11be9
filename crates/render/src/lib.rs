//! The circle renderer: draw half-transparent circles so that every pixel meets them in order.
//!
//! One run is one frame: the given kernels advance the scene, then the solution fills the image.

mod args;
mod cases;
mod compare;
mod cs149;
mod frame;
mod motion;
mod reference;
mod traffic;

use cpu_ref::render::Image;
use exercise::{
    CS149, Case, CheckoutFile, HostFunction, Info, Mismatch, Problem, REFERENCE, Scaled, Solution,
    Stage,
};
use gpu_common::{Device, Result};
use image::RgbImage;
use include_dir::{Dir, include_dir};

pub use args::{Args, DeviceScene};
pub use cases::{Params, find_scene, parse_size};
pub use compare::{compare, largest_error};
pub use frame::Frame;
pub use reference::clear;

static SOLUTIONS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../kernels/render/solutions");

/// The problem `render`.
pub struct Render;

impl Problem for Render {
    const INFO: Info = Info {
        part: "render",
        name: "render",
        solutions: &SOLUTIONS,
        scored_cases: &[
            "rgb",
            "rand10k",
            "rand100k",
            "pattern",
            "snowsingle",
            "biglittle",
            "rand1M",
            "micro2M",
        ],
    };
    const FULL_SIZE_BUDGET: u64 = 20_000_000;
    const HOST: Option<HostFunction<Self>> = Some(HostFunction::<Self>::new(
        "void render_circles(Scene scene, float4* image)",
        Args::call,
    ));
    const CHECKOUT_FILE: Option<CheckoutFile> = Some(cs149::FILE);

    type Params = Params;
    type Input = Frame;
    type Args = Args;
    type Output = Image;
    type Expected = Image;

    fn solutions() -> Vec<Solution<Self>> {
        let driver = HostFunction::new(cs149::DRAW_WITH_CLASS, Args::call).fetching_output();
        vec![
            Solution::new(REFERENCE, reference::render),
            Solution::with_own_launches("per-circle").meant_to_fail(),
            Solution::with_own_launches(CS149).entered_by(driver),
        ]
    }

    fn awkward_cases() -> Vec<Case<Params>> {
        cases::awkward()
    }

    fn scored_case(name: &str) -> Result<Params, String> {
        Params::parse(name)
    }

    fn miniature(scored: &Params) -> Params {
        scored.miniature()
    }

    fn scaled(scored: &Params, seed: u32) -> Scaled<'_, Frame> {
        let frame = scored.frame(seed);
        let traffic = Self::least_traffic(&frame);
        frame.scaled().with_least_traffic(traffic)
    }

    fn input(params: &Params, seed: u32) -> Frame {
        params.frame(seed)
    }

    /// Another seed would not do, as `rgb` and `pattern` look the same with any.
    fn second_input(_: &Params, _: u32, first: &Frame) -> Frame {
        first.mirrored()
    }

    fn least_traffic(frame: &Frame) -> u64 {
        traffic::least_traffic(frame)
    }

    fn stage<'a>(stage: &mut Stage<'a>, frame: &'a Frame) -> Result<Args> {
        Args::stage(stage, frame)
    }

    fn prelude(args: &Args) -> Result<()> {
        args.advance()
    }

    fn output(device: &Device, args: &Args) -> Result<Image> {
        args.download(device)
    }

    fn expected(frame: &Frame) -> Image {
        let mut image = Image::new(frame.width, frame.height);
        cpu_ref::render::parallel(&frame.advanced(), &mut image);
        image
    }

    fn compare(frame: &Frame, expected: &Image, actual: &Image) -> Result<(), Mismatch> {
        compare(&frame.advanced(), expected, actual)
    }

    fn picture(image: &Image) -> Option<RgbImage> {
        Some(compare::picture(image))
    }
}
