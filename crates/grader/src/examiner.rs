//! The device, the seed and the rules under which solutions are examined.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use exercise::cli::DeviceChoice;
use gpu_common::model::CardProfile;
use gpu_common::{Card, CompilerChoice, Error, Platform, Result};
use indicatif::MultiProgress;

use crate::crew::Crew;
use crate::worker::{Reply, Request, Supervisor};
use crate::{NativeCode, Policy};

/// Checks and grades solutions. Their code runs in worker processes.
#[derive(Clone)]
pub struct Examiner {
    compiler: CompilerChoice,
    /// The card's name and description, if one is to be used.
    card: Option<(String, Card)>,
    /// What went wrong, if the simulator is in use only because the driver failed.
    pub driver_failure: Option<String>,
    /// The seed of every input.
    pub seed: u32,
    /// Penalties and limits.
    pub policy: Policy,
    /// The card that times are estimated for, when there is none to measure them on.
    pub card_profile: CardProfile,
    /// Whether a scored case shrinks to the machine's free memory, as well as to the policy's limit.
    pub fits_the_machine: bool,
    /// What becomes of a solution that needs nvcc.
    pub native_code: NativeCode,
    /// Where to write the pictures of a problem's first wrong image.
    pub pictures: Option<PathBuf>,
    /// Whether outcomes are to have what a page shows: pictures, and the source with its counters.
    pub illustrates: bool,
    /// Whether to draw a progress bar, when standard error is a terminal.
    pub show_progress: bool,
    /// Set this from another thread, and the running case ends at once as a `timeout`.
    pub abandon: Arc<AtomicBool>,
    /// The workers that its problems share, while it examines them side by side.
    pub(crate) crew: Option<Arc<Crew>>,
    pub(crate) bars: MultiProgress,
}

impl Examiner {
    /// Makes sure of the compiler, and looks for a card.
    pub fn new(device: DeviceChoice, compiler: CompilerChoice, seed: u32) -> Result<Self> {
        // A fetch is done here, where its progress shows and no case's time limit runs.
        let compiler = compiler.settle()?;
        let policy = Policy::default();
        let mut driver_failure = None;
        let card = match device {
            DeviceChoice::Sim => None,
            _ => match Supervisor::default()
                .ask(&Request::FindCard(compiler.into()), policy.time_limit)?
            {
                Reply::Card(Ok(card)) => Some(card),
                Reply::Card(Err(_)) if device == DeviceChoice::Auto => None,
                Reply::Card(Err(reason)) => return Err(Error::NoCard(reason)),
                Reply::DriverFailure(reason) if device == DeviceChoice::Auto => {
                    driver_failure = Some(reason);
                    None
                }
                Reply::DriverFailure(reason) => return Err(Error::Setup(reason)),
                _ => {
                    return Err(Error::Setup(
                        "the NVIDIA driver does not answer; check `nvidia-smi`".to_owned(),
                    ));
                }
            },
        };
        Ok(Self {
            compiler,
            card,
            driver_failure,
            seed,
            policy,
            card_profile: CardProfile::h100(),
            fits_the_machine: true,
            native_code: NativeCode::Trusted,
            pictures: None,
            illustrates: false,
            show_progress: true,
            abandon: Arc::default(),
            crew: None,
            bars: MultiProgress::new(),
        })
    }

    /// The card's name, or `simulator`.
    pub fn device_name(&self) -> &str {
        self.card.as_ref().map_or("simulator", |(name, _)| name)
    }

    /// The compiler, and the card that the simulator stands for: the one in use, or else the profile's.
    pub fn platform(&self) -> Platform {
        let in_use = self.card.as_ref().map(|(_, card)| *card);
        Platform {
            compiler: self.compiler,
            card: in_use.unwrap_or_else(|| self.card_profile.card()),
        }
    }

    /// Whether a card is in use.
    pub fn has_card(&self) -> bool {
        self.card.is_some()
    }

    /// The same examiner, on the simulator alone.
    pub fn without_card(&self) -> Self {
        Self {
            card: None,
            ..self.clone()
        }
    }
}
