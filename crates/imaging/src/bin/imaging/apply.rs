//! Runs a kernel over a picture's planes, on a device that suits the amount of work.

use anyhow::Result;
use exercise::cli::Flags;
use exercise::{Definition, Entry, Program, Status, TUNED, Trial, Verdict};
use gpu_common::{Device, Simulation};
use image::DynamicImage;
use imaging::{BLUR, GRAYSCALE};
use manifest::{Input, ManifestProblem};

use crate::planes::Planes;

// Work is counted in the bytes that the reference's threads read.
/// Beyond this much, the simulator keeps to bounds checks.
const MOST_WORK_CHECKED: u64 = 1 << 24;
/// Beyond this much, it takes long enough to deserve a word.
const MOST_WORK_UNANNOUNCED: u64 = 1 << 30;
/// It stops a kernel after this many warp instructions, and one more for each unit of work.
const BASE_BUDGET: u64 = 2_000_000_000;

/// Whose kernels to run, and where.
pub(crate) struct Job<'a> {
    pub(crate) flags: &'a Flags,
    pub(crate) entry: Entry,
}

/// What came of a job.
pub(crate) struct Applied {
    pub(crate) device: String,
    /// On the first plane that was wrong, or else on the last.
    pub(crate) verdict: Verdict,
    /// The result, right or wrong, unless the kernel did not run to its end.
    pub(crate) picture: Option<DynamicImage>,
}

impl Job<'_> {
    pub(crate) fn grayscale(&self, picture: &DynamicImage) -> Result<Applied> {
        let input = input(&GRAYSCALE, picture, 0, "rgb", &picture.to_rgb8())?;
        let device = self.device(3 * u64::from(picture.width()) * u64::from(picture.height()))?;
        let alpha = Planes::alpha_of(picture);
        self.run(&GRAYSCALE, "gray", &device, &[input], |mut planes| {
            planes.extend(alpha);
            Planes(planes).join(picture)
        })
    }

    pub(crate) fn blur(&self, picture: &DynamicImage, radius: usize) -> Result<Applied> {
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        let Planes(planes) = Planes::split(picture).premultiplied();
        let inputs = planes
            .into_iter()
            .map(|plane| input(&BLUR, picture, radius, "in", &plane));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        // The tuned blur's cost hardly grows with the radius.
        let side = if self.entry.launch == TUNED {
            3
        } else {
            2 * radius + 1
        };
        let square = side.min(width) * side.min(height);
        let device = self.device((inputs.len() * width * height) as u64 * square as u64)?;
        self.run(&BLUR, "out", &device, &inputs, |planes| {
            Planes(planes).unpremultiplied().join(picture)
        })
    }

    fn device(&self, work: u64) -> Result<Device> {
        let is_checked = work <= MOST_WORK_CHECKED;
        let simulation = if is_checked {
            Simulation::CHECKED
        } else {
            Simulation::FAST
        };
        let device = self
            .flags
            .open_device(simulation.with_budget(BASE_BUDGET + work))?;
        let checks = if device.is_card() || is_checked {
            ""
        } else {
            ", with bounds checks alone"
        };
        self.flags
            .say(format_args!("Device: {}{checks}", device.properties().name));
        if !device.is_card() && work > MOST_WORK_UNANNOUNCED {
            eprintln!(
                "This may take the simulator minutes. For a quick look, add --fit 800 or use a smaller --radius."
            );
        }
        Ok(device)
    }

    fn run(
        &self,
        problem: &ManifestProblem,
        output: &str,
        device: &Device,
        inputs: &[Input],
        assemble: impl FnOnce(Vec<Vec<u8>>) -> DynamicImage,
    ) -> Result<Applied> {
        let mut applied = Applied {
            device: device.properties().name.clone(),
            verdict: Verdict::of_comparison(Ok(())),
            picture: None,
        };
        let program = match Program::load(problem, device, &self.entry) {
            Ok(program) => program,
            Err(error) => {
                return Ok(Applied {
                    verdict: Verdict::of_error(error)?,
                    ..applied
                });
            }
        };
        let mut planes = Vec::new();
        for input in inputs {
            let mut trial = Trial::new(problem, device, input)?;
            let outcome = trial.run(&program);
            let has_finished = outcome.is_ok();
            let verdict = trial.judge(outcome)?;
            if !has_finished || verdict.status == Status::Crashed {
                return Ok(Applied { verdict, ..applied });
            }
            if applied.verdict.is_correct() {
                applied.verdict = verdict;
            }
            planes.push(problem.output(device, trial.args())?.get(output).to_vec());
            // Fetching the output again repeats what the verdict has already said of it.
            device.take_findings()?;
        }
        Ok(Applied {
            picture: Some(assemble(planes)),
            ..applied
        })
    }
}

/// The input whose one `array` holds these bytes of a picture. Grayscale ignores the radius.
fn input(
    problem: &ManifestProblem,
    picture: &DynamicImage,
    radius: usize,
    array: &str,
    bytes: &[u8],
) -> Result<Input> {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let mut input = problem.input_with(
        &[("width", width), ("height", height), ("radius", radius)],
        0,
    )?;
    input.arrays.get_mut(array).copy_from_slice(bytes);
    Ok(input)
}
