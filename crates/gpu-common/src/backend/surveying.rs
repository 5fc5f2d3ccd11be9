//! What a simulator keeps while it finds out what a run asks of a card.
//!
//! Only a run's last launch may be sampled, since a later one could read what it writes. Nobody
//! knows which is the last until the run ends, so each launch waits until something needs it.

use std::rc::Rc;

use simt::model::{CardProfile, Coverage, Demand, Survey};
use simt::{Machine, ModuleId};

use super::translate::launch_error;
use crate::{Result, Source};

/// What a run asked of a card, from [`Device::take_demands`](crate::Device::take_demands).
#[derive(Debug, Default)]
pub struct Surveyed {
    /// Its launches, fills, copies and waits, in order.
    pub demands: Vec<Demand>,
    /// The warp instructions that were simulated to find that out.
    pub instructions: u64,
}

pub(super) struct Surveying {
    /// Whether fills, copies and waits count just now.
    pub(super) is_on_the_clock: bool,
    survey: Survey,
    demands: Vec<Demand>,
    /// The launch that has not run yet, and its place among the demands.
    waiting: Option<(Queued, usize)>,
}

/// A launch, with all that it takes to run it later.
pub(super) struct Queued {
    pub(super) module: ModuleId,
    pub(super) source: Rc<Source>,
    pub(super) symbol: String,
    pub(super) shape: simt::Shape,
    pub(super) arguments: Vec<Vec<u8>>,
}

impl Surveying {
    pub(super) fn new(card: &CardProfile) -> Self {
        Self {
            is_on_the_clock: true,
            survey: Survey::new(card.clone()),
            demands: Vec::new(),
            waiting: None,
        }
    }

    pub(super) fn note(&mut self, demand: Demand) {
        if self.is_on_the_clock {
            self.demands.push(demand);
        }
    }

    pub(super) fn queue(&mut self, machine: &mut Machine, launch: Queued) -> Result<()> {
        self.catch_up(machine, Coverage::Whole)?;
        self.waiting = Some((launch, self.demands.len()));
        Ok(())
    }

    /// Runs the launch that is waiting, if one is.
    pub(super) fn catch_up(&mut self, machine: &mut Machine, coverage: Coverage) -> Result<()> {
        let Some((launch, place)) = self.waiting.take() else {
            return Ok(());
        };
        let Queued {
            module,
            source,
            symbol,
            shape,
            arguments,
        } = launch;
        let arguments: Vec<&[u8]> = arguments.iter().map(Vec::as_slice).collect();
        let demand = machine
            .survey(
                (&mut self.survey, coverage),
                module,
                &symbol,
                shape,
                &arguments,
            )
            .map_err(|error| launch_error(error, &source))?;
        self.demands.insert(place, demand);
        Ok(())
    }

    pub(super) fn take(&mut self, machine: &mut Machine, last: Coverage) -> Result<Surveyed> {
        self.catch_up(machine, last)?;
        Ok(Surveyed {
            demands: std::mem::take(&mut self.demands),
            instructions: machine.instructions(),
        })
    }
}
