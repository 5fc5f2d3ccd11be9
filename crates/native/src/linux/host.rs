//! A native process, as the runtime sees it.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use cuda_runtime::{
    Allocation, Caller, Code, Device, Effects, Kernel, Launch, Side, Site, Slice, Variable,
};
use diagnostic::{Diagnostic, Error, Kind, Place, Result, text};
use simt::{Machine, MemoryError};

use super::launcher::{Job, Launcher};
use super::lines::Lines;
use super::process::Process;
use super::progress::Progress;
use super::shared::Shared;
use super::units::{Loading, Units};
use super::wire::Orders;
use crate::{Report, Settings};

const MORE_THAN_ANY_CARD: u64 = 512 << 30;

pub(super) struct Host<'a> {
    pub(super) settings: &'a Settings,
    pub(super) device: &'a dyn Device,
    pub(super) progress: &'a Progress,
    pub(super) process: Process,
    pub(super) shared: RefCell<Shared>,
    pub(super) units: RefCell<Units>,
    pub(super) launcher: RefCell<Launcher>,
    pub(super) lines: RefCell<Lines>,
    /// What the process is to do before the present call returns.
    pub(super) orders: RefCell<Orders>,
    /// The line of that call.
    pub(super) site: RefCell<Site>,
    pub(super) report: RefCell<Report>,
}

impl Host<'_> {
    pub(super) fn machine(&self) -> RefMut<'_, Machine> {
        self.device
            .machine()
            .expect("a process's device is a simulator")
    }

    /// Does something with the process's code, which may have to be loaded first.
    pub(super) fn with_units<T>(
        &self,
        act: impl FnOnce(&mut Units, &mut Loading) -> Result<T>,
    ) -> Result<T> {
        let mut loading = Loading {
            process: &self.process,
            machine: &mut self.machine(),
            is_optimized: !self.settings.checks,
            share: &mut |machine, label, bytes| self.share(machine, label, bytes),
        };
        act(&mut self.units.borrow_mut(), &mut loading)
    }

    fn share(&self, machine: &mut Machine, label: &str, bytes: u64) -> Result<u64> {
        let map = |address| {
            self.shared
                .borrow_mut()
                .add(address, bytes, &mut self.orders.borrow_mut())
                .ok()
        };
        let left = machine.free_bytes();
        machine
            .allocate_mapped(label, bytes, map)
            .map_err(|error| too_large(error, left))
    }

    /// Keeps what the simulator has found, with the present call's line under `label`, and gives
    /// the kinds of the errors. A fault inside a library's kernel has no other line.
    pub(super) fn collect_findings(&self, label: &str) -> Vec<Kind> {
        let (findings, site) = (self.machine().take_findings(), self.site.borrow());
        let mut errors = Vec::new();
        for finding in findings {
            let mut finding =
                finding.into_diagnostic(|file, line| self.lines.borrow_mut().place(file, line));
            finding.places.extend((site.line > 0).then(|| Place {
                label: label.to_owned(),
                ..self.place(&site)
            }));
            errors.extend(finding.is_error().then_some(finding.kind));
            self.report(finding);
        }
        errors
    }
}

impl Caller for Host<'_> {
    fn check(&self, address: u64, bytes: u64) -> Result<(), MemoryError> {
        self.process
            .check(address, bytes)
            .map_err(|_| MemoryError::NotABuffer(address))
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        self.process
            .read(address, bytes)
            .map_err(|_| MemoryError::NotABuffer(address))
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        self.process
            .write(address, bytes)
            .map_err(|_| MemoryError::NotABuffer(address))
    }

    fn name_at(&self, _: u64) -> Option<String> {
        None
    }

    /// It holds zeros, as a card's nearly always does, but device memory counts as never written.
    fn allocate(&self, label: &str, bytes: u64, side: Side) -> Result<Allocation> {
        let left = self.machine().free_bytes();
        let address = match side {
            Side::Device => self
                .machine()
                .allocate(label, bytes, 0)
                .map_err(|error| too_large(error, left))?,
            _ => self.share(&mut self.machine(), label, bytes)?,
        };
        Ok(Allocation {
            address,
            block: None,
            is_reused: false,
        })
    }

    fn release(&self, _: &str, memory: Slice<u8>, _: Side) {
        _ = self.machine().free(memory.address());
        self.shared
            .borrow_mut()
            .remove(memory.address(), &mut self.orders.borrow_mut());
    }

    fn variable_at(&self, address: u64) -> Result<Option<Variable>> {
        self.with_units(|units, loading| units.variable_at(address, loading))
    }

    fn kernel_at(&self, address: u64) -> Result<Option<Rc<Kernel>>> {
        let found = self.with_units(|units, loading| units.kernel_at(address, loading))?;
        Ok(found.map(|(_, kernel)| kernel))
    }

    fn registers(&self, address: u64) -> Option<u32> {
        let (unit, kernel) = self
            .with_units(|units, loading| units.kernel_at(address, loading))
            .ok()??;
        self.launcher
            .borrow_mut()
            .registers(address, &kernel.symbol, &unit, self.settings)
    }

    fn launch(&self, launch: &Launch) -> Result<Effects> {
        let Some((unit, _)) =
            self.with_units(|units, loading| units.kernel_at(launch.address, loading))?
        else {
            return Err(Error::Launch("this pointer points to no kernel".to_owned()));
        };
        let ran = self
            .progress
            .follow(&launch.kernel.name, launch.shape.grid.volume(), || {
                let job = Job {
                    launch,
                    unit: &unit,
                    machine: &mut self.machine(),
                    settings: self.settings,
                };
                self.launcher.borrow_mut().run(job)
            });
        if let Ok((effects, _)) = &ran {
            // The host can see these at once, so they are results.
            for touched in effects
                .touched
                .iter()
                .filter(|it| simt::HOST_MAPPED.contains(&it.buffer))
            {
                for range in touched.written.iter().chain(&touched.updated) {
                    _ = self
                        .machine()
                        .judge_output(touched.buffer + u64::from(range.start), range.len() as u64);
                }
            }
        }
        let errors = self.collect_findings("launched here");
        let (mut effects, profile) = ran?;
        effects.fault = effects.fault.or(errors
            .contains(&Kind::Misaligned)
            .then_some(Code::MisalignedAddress));

        let mut report = self.report.borrow_mut();
        report.launches += 1;
        profile
            .into_iter()
            .for_each(|profile| report.count(profile));
        if self.machine().monitor().is_cancelled() {
            report.notes.push(format!(
                "`{}` was still running when the program ended",
                launch.kernel.name
            ));
        }
        Ok(effects)
    }

    fn is_gone(&self) -> bool {
        self.process.is_gone()
    }

    fn place(&self, site: &Site) -> Place {
        self.lines.borrow_mut().place(&site.file, site.line)
    }

    fn report(&self, finding: Diagnostic) {
        self.report.borrow_mut().add(finding);
    }
}

/// An array that a card might have had room for meets our limit, and is not the program's mistake.
fn too_large(error: MemoryError, left: u64) -> Error {
    match error {
        MemoryError::TooLarge { label, bytes } if bytes > MORE_THAN_ANY_CARD => {
            Error::OutOfMemory {
                label,
                needed: bytes,
                available: left,
            }
        }
        MemoryError::TooLarge { label, bytes } => Error::Unsupported(format!(
            "`{label}` needs {}, and the simulator takes {} in one array; use a smaller size",
            text::size(bytes),
            text::size(simt::MAX_BUFFER_BYTES)
        )),
        MemoryError::OutOfMemory { label, bytes, .. } => Error::OutOfMemory {
            label,
            needed: bytes,
            available: left,
        },
        other => Error::Launch(other.to_string()),
    }
}
