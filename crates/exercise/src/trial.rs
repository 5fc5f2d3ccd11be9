//! Runs a solution on one input, and judges what it leaves behind.

use std::cell::OnceCell;
use std::time::Duration;

use gpu_common::model::Coverage;
use gpu_common::{Call, Clock, Device, Diagnostic, Error, HostRun, Module, Result, Surveyed};

use crate::{Definition, Entry, Launch, Solution, Stage, Verdict};

/// An [`Entry`], loaded on a device.
pub struct Program<P: Definition> {
    module: Module,
    launch: Launch<P>,
    /// The arguments of the source's host function, if it has one and so makes its own launches.
    call: Option<fn(&P::Args) -> Call>,
    /// Whether that function is given its own copies of the arrays, in host memory.
    pub(crate) takes_host_arrays: bool,
    /// Whether it must be told if its output is wanted.
    fetches_output: bool,
}

impl<P: Definition> Program<P> {
    /// Compiles the entry's source, and pairs it with its launch code.
    pub fn load(problem: &P, device: &Device, entry: &Entry) -> Result<Self> {
        let missing = || {
            Error::Setup(format!(
                "{} has no solution `{}`",
                problem.info().name,
                entry.launch
            ))
        };
        let solution = Solution::named(problem, &entry.launch).ok_or_else(missing)?;
        let module = device.load_with_host(&entry.source, &solution.signatures())?;
        let defined = solution
            .host
            .filter(|host| module.host_function() == Some(host.signature));
        Ok(Self {
            launch: solution.launch,
            takes_host_arrays: defined.as_ref().is_some_and(|host| host.takes_host_arrays),
            fetches_output: defined.as_ref().is_some_and(|host| host.fetches_output),
            call: defined.map(|host| host.call),
            module,
        })
    }

    /// The loaded kernels.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Queues the solution's own work, and nothing else. [`Trial::run`] is the whole of a run.
    pub fn launch(&self, args: &P::Args) -> Result<()> {
        let launcher = self.module.launcher();
        match self.call(args, Coverage::Whole) {
            Some(call) => launcher.call_host(call),
            None => (self.launch)(&launcher, args),
        }
    }

    /// The same in two steps, for a caller with a clock of its own. A host function is interpreted
    /// now, as far as it can be, and the work is queued by the closure.
    pub fn prepare(&self, args: &P::Args) -> Result<impl FnOnce() -> Result<()>> {
        let host = self.start_host(args, Clock::Host, Coverage::Whole)?;
        Ok(move || self.queue(args, host))
    }

    fn call(&self, args: &P::Args, last_launch: Coverage) -> Option<Call> {
        let call = self.call?(args);
        Some(match self.fetches_output {
            true => call.with(i32::from(last_launch == Coverage::Whole)),
            false => call,
        })
    }

    /// The card's clock is for the card's own work, so it leaves out copies to and from the host.
    fn start_host(
        &self,
        args: &P::Args,
        clock: Clock,
        last_launch: Coverage,
    ) -> Result<Option<HostRun<'_>>> {
        let call = self.call(args, last_launch).map(|call| match clock {
            Clock::Host => call,
            Clock::Events => call.timing_kernels_alone(),
        });
        call.map(|call| self.module.start_host(call)).transpose()
    }

    fn queue(&self, args: &P::Args, host: Option<HostRun<'_>>) -> Result<()> {
        host.map_or_else(|| self.launch(args), HostRun::finish)
    }
}

/// One input, staged on a device, on which any number of runs can be made.
pub struct Trial<'a, P: Definition> {
    problem: &'a P,
    input: &'a P::Input,
    args: P::Args,
    stage: Stage<'a>,
    expected: OnceCell<Result<P::Expected>>,
}

impl<'a, P: Definition> Trial<'a, P> {
    /// Uploads `input`. Whatever goes wrong here is no fault of any solution.
    pub fn new(problem: &'a P, device: &Device, input: &'a P::Input) -> Result<Self> {
        Self::staged(problem, device, input).map_err(|error| Error::Setup(error.to_string()))
    }

    /// The same, for a caller that has a use for the error as it is.
    pub(crate) fn staged(problem: &'a P, device: &Device, input: &'a P::Input) -> Result<Self> {
        let mut stage = Stage::new(device);
        let args = problem.stage(&mut stage, input)?;
        Ok(Self {
            problem,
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
    pub fn expected(&self) -> Result<&P::Expected> {
        let work_out = || self.problem.expected(self.stage.device(), self.input);
        self.expected
            .get_or_init(work_out)
            .as_ref()
            .map_err(Error::clone)
    }

    /// Makes one run, from fresh inputs and poisoned outputs.
    pub fn run(&mut self, program: &Program<P>) -> Result<()> {
        let host = self.prepare(program, Clock::Host, Coverage::Whole)?;
        self.queue(program, host)?;
        self.stage.device().synchronize()
    }

    /// Makes one run on a card, from a cold cache, and says how long it took.
    pub fn time(&mut self, program: &Program<P>, clock: Clock) -> Result<Duration> {
        let host = self.prepare(program, clock, Coverage::Whole)?;
        self.stage
            .device()
            .time(clock, || self.queue(program, host))
    }

    /// The same, with the kernel and the time of each launch.
    pub(crate) fn time_launches(
        &mut self,
        program: &Program<P>,
    ) -> Result<Vec<(String, Duration)>> {
        let host = self.prepare(program, Clock::Events, Coverage::Whole)?;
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
        let host = self.prepare(program, Clock::Host, last_launch)?;
        let device = self.stage.device();
        // What came before is no part of the run.
        device.take_demands(Coverage::Whole)?;
        self.queue(program, host)?;
        device.take_demands(last_launch)
    }

    /// Judges the run that has just ended with `outcome`. An error here is one of set-up.
    pub fn judge(&self, outcome: Result<()>) -> Result<Verdict> {
        let device = self.stage.device();
        let output = match outcome.and_then(|()| self.problem.output(device, &self.args)) {
            Err(crash @ Error::Crashed(_)) => return Verdict::of_error(crash),
            output => output,
        };
        // These are taken first, since working out the answer may use the same card.
        let (findings, printed) = (take_findings(self.problem, device)?, device.take_output());
        let mut verdict = output
            .and_then(|output| self.compare(&output))
            .or_else(Verdict::of_error)?;
        verdict.add_findings(findings);
        verdict.printed = printed;
        Ok(verdict)
    }

    fn compare(&self, output: &P::Output) -> Result<Verdict> {
        let comparison = self.problem.compare(self.input, self.expected()?, output);
        let mut verdict =
            Verdict::of_comparison(comparison.map_err(|it| self.stage.show_inputs(it)));
        for wrong in &mut verdict.diagnostics {
            self.stage.device().explain_output(wrong);
        }
        Ok(verdict.or_showing(|| self.problem.picture(output)))
    }

    /// Judges a run of which only some blocks ran, so that its output means nothing.
    pub(crate) fn judge_findings(&self) -> Result<Verdict> {
        let mut verdict = Verdict::of_comparison(Ok(()));
        verdict.add_findings(take_findings(self.problem, self.stage.device())?);
        verdict.presume_output();
        Ok(verdict)
    }

    /// Does all that is not timed, which includes starting a host function.
    fn prepare<'p>(
        &mut self,
        program: &'p Program<P>,
        clock: Clock,
        last_launch: Coverage,
    ) -> Result<Option<HostRun<'p>>> {
        self.stage.reset()?;
        program.module.reset()?;
        program.start_host(&self.args, clock, last_launch)
    }

    fn queue(&self, program: &Program<P>, host: Option<HostRun<'_>>) -> Result<()> {
        self.problem.prelude(&self.args)?;
        program.queue(&self.args, host)
    }
}

/// What the device has found, less whatever the problem's driver excuses.
pub(crate) fn take_findings<P: Definition>(
    problem: &P,
    device: &Device,
) -> Result<Vec<Diagnostic>> {
    let mut findings = device.take_findings()?;
    if let Some(driver) = problem.checkout_file().and_then(|file| file.driver) {
        findings.retain(|finding| !(driver.excuses)(finding));
    }
    Ok(findings)
}
