//! What every device is opened with: a compiler, and the description of a card.

use serde::{Deserialize, Serialize};

use crate::backend::{Gpu, Simulator};
use crate::model::CardProfile;
use crate::{Card, CompilerChoice, Device, Result, Simulation};

/// Opens devices. By default it takes whichever compiler can be had, and simulates an H100.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Platform {
    /// What compiles for them.
    pub compiler: CompilerChoice,
    /// The card that a simulator stands for.
    pub card: Card,
}

impl From<CompilerChoice> for Platform {
    fn from(compiler: CompilerChoice) -> Self {
        Self {
            compiler,
            ..Self::default()
        }
    }
}

impl Platform {
    /// Opens the first NVIDIA card. `CUDA_VISIBLE_DEVICES` chooses which one that is.
    pub fn open_card(self) -> Result<Device> {
        // Finding the compiler may mean fetching it, which can wait until there is a card.
        self.compiler.allow_card()?;
        let gpu = Gpu::open()?;
        self.compiler.settle()?.allow_card()?;
        Ok(Device::on(gpu, self.compiler))
    }

    /// Makes a fresh simulator.
    pub fn simulator(self, simulation: Simulation) -> Device {
        Device::on(Simulator::new(self.card, simulation), self.compiler)
    }

    /// Makes a simulator that finds out what a run would ask of the card that `profile` measured:
    /// see [`Device::take_demands`].
    pub fn surveyor(self, profile: &CardProfile, simulation: Simulation) -> Device {
        Device::on(Simulator::surveying(profile, simulation), self.compiler)
    }
}

impl Device {
    /// Opens the first NVIDIA card, on the default [`Platform`].
    pub fn card() -> Result<Self> {
        Platform::default().open_card()
    }

    /// Makes a fresh simulator, on the default [`Platform`].
    pub fn simulator(simulation: Simulation) -> Self {
        Platform::default().simulator(simulation)
    }

    /// Somewhere to run other code without a trace in this device's account of its own run: the same
    /// card, or else a fresh simulator of the same card.
    pub fn aside(&self, simulation: Simulation) -> Self {
        if self.is_card() {
            return self.with_fresh_log();
        }
        let (compiler, card) = (self.compiler, self.properties().card);
        Platform { compiler, card }.simulator(simulation)
    }

    /// Makes a [surveyor](Platform::surveyor), on the default [`Platform`].
    pub fn surveyor(profile: &CardProfile, simulation: Simulation) -> Self {
        Platform::default().surveyor(profile, simulation)
    }
}
