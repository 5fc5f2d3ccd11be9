//! Runs a solution on one input, and judges what it leaves behind.

use std::cell::OnceCell;
use std::time::Duration;

use gpu_common::model::Coverage;
use gpu_common::{Call, Clock, Device, Error, HostRun, Launcher, Module, Result, Surveyed};

use crate::{Entry, Launch, Problem, Stage, Verdict};

/// An [`Entry`], loaded on a device.
pub struct Program<P: Problem> {
    module: Module,
    launch: Launch<P>,
}

impl<P: Problem> Program<P> {
    /// Compiles the entry's source, and pairs it with its launch code.
    pub fn load(device: &Device, entry: &Entry) -> Result<Self> {
        let solution = P::solutions()
            .into_iter()
            .find(|solution| solution.name == entry.launch);
        let missing = || {
            Error::Setup(format!(
                "{} has no solution `{}`",
                P::INFO.name,
                entry.launch
            ))
        };
        let signatures = P::HOST.map(|host| host.signatures()).unwrap_or_default();
        Ok(Self {
            launch: solution.ok_or_else(missing)?.launch,
            module: device.load_with_host(&entry.source, &signatures)?,
        })
    }

    /// The loaded kernels.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Queues the solution's own work, and nothing else. [`Trial::run`] is the whole of a run.
    pub fn launch(&self, args: &P::Args) -> Result<()> {
        self.launch_on(&self.module.launcher(), args)
    }

    /// The same, on the stream of `launcher`, which is one of this program's module. A host
    /// function chooses its own streams.
    pub fn launch_on(&self, launcher: &Launcher<'_>, args: &P::Args) -> Result<()> {
        match self.host_call(args) {
            Some(call) => launcher.call_host(call),
            None => (self.launch)(launcher, args),
        }
    }

    /// Whether the source defines the problem's host function, and so makes its own launches.
    pub fn has_own_launches(&self) -> bool {
        P::HOST.is_some_and(|host| self.module.host_function() == Some(host.signature))
    }

    fn host_call(&self, args: &P::Args) -> Option<Call> {
        P::HOST
            .filter(|_| self.has_own_launches())
            .map(|host| (host.call)(args))
    }
}

/// One input, staged on a device, on which any number of runs can be made.
pub struct Trial<'a, P: Problem> {
    input: &'a P::Input,
    args: P::Args,
    stage: Stage<'a>,
    expected: OnceCell<P::Expected>,
}

impl<'a, P: Problem> Trial<'a, P> {
    /// Uploads `input`. Whatever goes wrong here is no fault of any solution.
    pub fn new(device: &Device, input: &'a P::Input) -> Result<Self> {
        let mut stage = Stage::new(device);
        let args = P::stage(&mut stage, input).map_err(|error| Error::Setup(error.to_string()))?;
        Ok(Self {
            input,
            args,
            stage,
            expected: OnceCell::new(),
        })
    }

    /// What launch code is given.
    pub fn args(&self) -> &P::Args {
        &self.args
    }

    /// The right answer, worked out on first use.
    pub fn expected(&self) -> &P::Expected {
        self.expected.get_or_init(|| P::expected(self.input))
    }

    /// Makes one run, from fresh inputs and poisoned outputs.
    pub fn run(&mut self, program: &Program<P>) -> Result<()> {
        let host = self.prepare(program)?;
        self.queue(program, host)?;
        self.stage.device().synchronize()
    }

    /// Makes one run on a card, from a cold cache, and says how long it took.
    pub fn time(&mut self, program: &Program<P>, clock: Clock) -> Result<Duration> {
        let host = self.prepare(program)?;
        self.stage
            .device()
            .time(clock, || self.queue(program, host))
    }

    /// The same, with the kernel and the time of each launch.
    pub(crate) fn time_launches(
        &mut self,
        program: &Program<P>,
    ) -> Result<Vec<(String, Duration)>> {
        let host = self.prepare(program)?;
        self.stage
            .device()
            .time_launches(|| self.queue(program, host))
    }

    /// Makes one run on a [surveyor](Device::surveyor), and says what it asks of a card.
    pub(crate) fn survey(
        &mut self,
        program: &Program<P>,
        last_launch: Coverage,
    ) -> Result<Surveyed> {
        let host = self.prepare(program)?;
        let device = self.stage.device();
        // What came before is no part of the run.
        device.take_demands(Coverage::Whole)?;
        self.queue(program, host)?;
        device.take_demands(last_launch)
    }

    /// Judges the run that has just ended with `outcome`. An error here is one of set-up.
    pub fn judge(&self, outcome: Result<()>) -> Result<Verdict> {
        let device = self.stage.device();
        let mut verdict = match outcome.and_then(|()| P::output(device, &self.args)) {
            Ok(output) => Verdict::of_comparison(P::compare(self.input, self.expected(), &output))
                .or_showing(|| P::picture(&output)),
            Err(crash @ Error::Crashed(_)) => return Verdict::of_error(crash),
            Err(error) => Verdict::of_error(error)?,
        };
        verdict.add_findings(device.take_findings()?);
        verdict.printed = device.take_output();
        Ok(verdict)
    }

    /// Does all that is not timed, which includes starting a host function.
    fn prepare<'p>(&mut self, program: &'p Program<P>) -> Result<Option<HostRun<'p>>> {
        self.stage.reset()?;
        program.module.reset()?;
        let call = program.host_call(&self.args);
        call.map(|call| program.module.start_host(call)).transpose()
    }

    fn queue(&self, program: &Program<P>, host: Option<HostRun<'_>>) -> Result<()> {
        P::prelude(&self.args)?;
        host.map_or_else(|| program.launch(&self.args), HostRun::finish)
    }
}
