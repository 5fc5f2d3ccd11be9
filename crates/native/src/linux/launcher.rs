//! Runs a process's launches on its simulator.
//!
//! Times and counters come from the optimised code, so a launch that needs either is first rehearsed
//! with that, and undone.

use std::collections::HashMap;
use std::sync::Arc;

use cuda_runtime::{Argument, Code, Effects, Launch};
use diagnostic::{Error, Kind, Result};
use simt::model::{Coverage, RunEstimate, Survey};
use simt::{LaunchError, LaunchProfile, Machine, ModuleId, Shape};

use super::units::Unit;
use crate::Settings;

/// A kernel is estimated for this many sets of arguments to one shape. Later ones get the last time.
const MAX_ESTIMATES: usize = 32;

#[derive(Default)]
pub(super) struct Launcher {
    /// The optimised twin of each module, which shares its variables.
    twins: HashMap<ModuleId, ModuleId>,
    /// By the kernel's address. Nothing if the assembler cannot say.
    registers: HashMap<u64, Option<u32>>,
    /// By the kernel's address, its grid and its block.
    estimates: HashMap<(u64, [u32; 3], [u32; 3]), Vec<Estimate>>,
}

struct Estimate {
    arguments: Vec<u8>,
    ms: f64,
}

/// One launch, with all that it runs on.
pub(super) struct Job<'a> {
    pub(super) launch: &'a Launch,
    pub(super) unit: &'a Unit,
    pub(super) machine: &'a mut Machine,
    pub(super) settings: &'a Settings,
}

impl Launcher {
    pub(super) fn registers(
        &mut self,
        address: u64,
        symbol: &str,
        unit: &Unit,
        settings: &Settings,
    ) -> Option<u32> {
        let ask = || {
            settings
                .toolkit
                .usage(&unit.code, symbol, settings.card.capability)
                .ok()?
                .registers
        };
        *self.registers.entry(address).or_insert_with(ask)
    }

    /// Runs it, and gives its counters too if those are wanted.
    pub(super) fn run(&mut self, mut job: Job) -> Result<(Effects, Option<LaunchProfile>)> {
        let (ms, profile) = self.rehearse(&mut job)?;
        let Job {
            launch,
            unit,
            machine,
            ..
        } = job;
        let wild_accesses = machine.wild_accesses();
        if launch.is_watched {
            machine.note_touches();
        }
        let outcome = machine.launch(
            unit.module,
            &launch.kernel.symbol,
            shape(launch),
            &arguments(launch),
        );
        let touched = machine.take_touched();
        let fault = match outcome {
            _ if machine.wild_accesses() > wild_accesses => Some(Code::IllegalAddress),
            Ok(()) => None,
            Err(LaunchError::Stopped(Kind::Assert)) => Some(Code::Assert),
            Err(LaunchError::Stopped(Kind::Hang | Kind::Timeout)) => Some(Code::LaunchTimeout),
            Err(LaunchError::Stopped(_)) => Some(Code::LaunchFailure),
            Err(LaunchError::Invalid(reason)) => return Err(Error::Unsupported(reason)),
            Err(LaunchError::Unsupported { name, file, line }) if name.starts_with("__cudaCDP") => {
                return Err(Error::Unsupported(format!(
                    "gpulab does not offer launches or runtime calls from inside a kernel \
                     ({file}:{line}); that needs a card"
                )));
            }
            Err(error) => return Err(Error::Unsupported(format!("{error}; that needs a card"))),
        };
        Ok((Effects { touched, ms, fault }, profile))
    }

    fn rehearse(&mut self, job: &mut Job) -> Result<(f64, Option<LaunchProfile>)> {
        let Job {
            launch,
            unit,
            settings,
            ..
        } = *job;
        if !launch.is_timed && !settings.counters {
            return Ok((0.0, None));
        }
        let (key, bytes) = (
            (launch.address, launch.shape.grid.0, launch.shape.block.0),
            arguments(launch).concat(),
        );
        let known = self.estimates.get(&key).map_or(&[][..], Vec::as_slice);
        let known = known
            .iter()
            .find(|it| it.arguments == bytes)
            .or(known.get(MAX_ESTIMATES - 1));
        if let (Some(estimate), false) = (known, settings.counters) {
            return Ok((estimate.ms, None));
        }
        let coverage = if settings.counters {
            Coverage::Whole
        } else {
            Coverage::Sample
        };
        let twin = self.twin(job)?;
        let mut rehearse = |module| {
            let survey = (&mut Survey::new(settings.profile.clone()), coverage);
            job.machine.rehearse(
                survey,
                module,
                &launch.kernel.symbol,
                shape(launch),
                &arguments(launch),
            )
        };
        // The twin fails on pointers to functions, which are not its own. If the launch fails too,
        // it will say why.
        let Ok((mut demand, profile)) = rehearse(twin).or_else(|_| rehearse(unit.module)) else {
            return Ok((0.0, None));
        };
        demand.registers = self
            .registers(launch.address, &launch.kernel.symbol, unit, settings)
            .unwrap_or(0);
        let ms = RunEstimate::new(&settings.profile, vec![demand]).launches[0].ms;
        let estimates = self.estimates.entry(key).or_default();
        estimates.extend((estimates.len() < MAX_ESTIMATES).then_some(Estimate {
            arguments: bytes,
            ms,
        }));
        Ok((ms, profile))
    }

    fn twin(
        &mut self,
        Job {
            unit,
            machine,
            settings,
            ..
        }: &mut Job,
    ) -> Result<ModuleId> {
        if settings.checks && !self.twins.contains_key(&unit.module) {
            let twin = machine.load_onto(Arc::new(unit.code.program(true)?), &unit.variables);
            self.twins.insert(
                unit.module,
                twin.map_err(|error| Error::Launch(error.to_string()))?,
            );
        }
        Ok(self.twins.get(&unit.module).copied().unwrap_or(unit.module))
    }
}

fn shape(
    Launch {
        shape,
        is_cooperative,
        ..
    }: &Launch,
) -> Shape {
    Shape {
        grid: shape.grid.0,
        block: shape.block.0,
        shared_bytes: shape.shared_bytes,
        is_cooperative: *is_cooperative,
    }
}

fn arguments(launch: &Launch) -> Vec<&[u8]> {
    launch.arguments.iter().map(Argument::bytes).collect()
}
