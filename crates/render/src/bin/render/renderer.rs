//! Draws one frame after another, on the CPU or on a device.

use std::time::{Duration, Instant};

use cpu_ref::render::Image;
use cpu_ref::scene::Scene;
use exercise::{Entry, Program, Trial, Verdict};
use gpu_common::{Device, Error, Result};
use render::{Frame, Render};

/// Holds a scene, and moves it on with each frame.
pub(crate) trait Renderer {
    /// What it runs on.
    fn hardware(&self) -> String;
    /// Whether its times are the simulator's own, which say nothing of a card's.
    fn is_simulated(&self) -> bool;
    /// Moves on by frames that nobody will see.
    fn skip(&mut self, frames: u32) -> Result<()>;
    /// Advances the scene and draws it.
    fn next_frame(&mut self) -> Result<(Image, Times)>;
    /// Adds what the device has found and printed since the last call.
    fn add_findings(&self, verdict: &mut Verdict) -> Result<()>;
}

/// What the steps of a frame took.
#[derive(Clone, Copy, Default)]
pub(crate) struct Times {
    pub(crate) advance: Duration,
    /// All of the solution's work.
    pub(crate) draw: Duration,
    /// The `clear` kernel's share of that, from a launch by itself. Zero where there is no such kernel.
    pub(crate) clear: Duration,
}

impl Times {
    pub(crate) fn total(self) -> Duration {
        self.advance + self.draw
    }
}

pub(crate) struct OnCpu {
    name: &'static str,
    draw: fn(&Scene, &mut Image),
    scene: Scene,
    image: Image,
}

impl OnCpu {
    pub(crate) fn new(name: &'static str, draw: fn(&Scene, &mut Image), frame: &Frame) -> Self {
        // Drawing an empty scene has the system map the image's pages before anything is timed.
        let mut image = Image::new(frame.width, frame.height);
        draw(&Scene::default(), &mut image);
        Self {
            name,
            draw,
            scene: frame.scene.clone(),
            image,
        }
    }
}

impl Renderer for OnCpu {
    fn hardware(&self) -> String {
        self.name.to_owned()
    }

    fn is_simulated(&self) -> bool {
        false
    }

    fn skip(&mut self, frames: u32) -> Result<()> {
        self.scene.advance_by(frames);
        Ok(())
    }

    fn next_frame(&mut self) -> Result<(Image, Times)> {
        let start = Instant::now();
        self.scene.advance();
        let advance = start.elapsed();
        (self.draw)(&self.scene, &mut self.image);
        let times = Times {
            advance,
            draw: start.elapsed() - advance,
            clear: Duration::ZERO,
        };
        Ok((self.image.clone(), times))
    }

    fn add_findings(&self, _: &mut Verdict) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct OnDevice<'a> {
    device: Device,
    program: Program<Render>,
    trial: Trial<'a, Render>,
    is_warm: bool,
}

impl<'a> OnDevice<'a> {
    pub(crate) fn new(device: Device, entry: &Entry, frame: &'a Frame) -> Result<Self> {
        let (program, trial) = (
            Program::load(&Render, &device, entry)?,
            Trial::new(&Render, &device, frame)?,
        );
        Ok(Self {
            is_warm: !device.is_card(),
            device,
            program,
            trial,
        })
    }

    fn timed(&self, queue: impl FnOnce() -> Result<()>) -> Result<Duration> {
        self.device.synchronize()?;
        let start = Instant::now();
        queue()?;
        self.device.synchronize()?;
        Ok(start.elapsed())
    }

    fn time_clear(&self) -> Result<Duration> {
        let gpu = self.program.module().launcher();
        if !gpu.has_kernel("clear") {
            return Ok(Duration::ZERO);
        }
        match self.timed(|| render::clear(&gpu, self.trial.args())) {
            // A file that makes its own launches may mean something else by `clear`.
            Err(Error::Signature(_)) => Ok(Duration::ZERO),
            time => time,
        }
    }

    /// Nothing that one frame leaves behind reaches the next.
    fn draw(&self) -> Result<Duration> {
        self.program.module().reset()?;
        self.device.poison(self.trial.args().image)?;
        self.timed(self.program.prepare(self.trial.args())?)
    }
}

impl Renderer for OnDevice<'_> {
    fn hardware(&self) -> String {
        self.device.properties().name.clone()
    }

    fn is_simulated(&self) -> bool {
        !self.device.is_card()
    }

    fn skip(&mut self, frames: u32) -> Result<()> {
        (0..frames).try_for_each(|_| self.trial.args().advance())
    }

    fn next_frame(&mut self) -> Result<(Image, Times)> {
        let advance = self.timed(|| self.trial.args().advance())?;
        // A card's first run also loads the code and grows the scratch pool.
        if !std::mem::replace(&mut self.is_warm, true) {
            self.draw()?;
        }
        let times = Times {
            advance,
            clear: self.time_clear()?,
            draw: self.draw()?,
        };
        Ok((self.trial.args().download(&self.device)?, times))
    }

    fn add_findings(&self, verdict: &mut Verdict) -> Result<()> {
        verdict.add_findings(self.device.take_findings()?);
        verdict.printed = self.device.take_output();
        Ok(())
    }
}

/// The verdict on a frame that ended in `error`, unless that is an error of set-up.
pub(crate) fn verdict_on(renderer: &dyn Renderer, error: Error) -> Result<Verdict> {
    let device_is_lost = matches!(error, Error::Crashed(_));
    let mut verdict = Verdict::of_error(error)?;
    if !device_is_lost {
        renderer.add_findings(&mut verdict)?;
    }
    Ok(verdict)
}
