//! Steps a host function on the interpreter, and answers its calls.

use std::rc::Rc;
use std::time::Duration;

use cuda_compile::host::Signature;
use diagnostic::{Error, Kind, Result, text};
use simt::{HostAccess, HostCall, HostStep};

use super::host::Interpreted;
use super::launch::Launches;
use super::program::{HostProgram, INSTRUCTION_BUDGET};
use crate::api::word;
use crate::arrays::Array;
use crate::function::{Engine, Graded, Input, Step};
use crate::mistake::{Checked, Mistake};
use crate::runtime::{Reply, Runtime};
use crate::{Call, HostRun, Loaded, Side, Site};

/// What each launch adds to the budget: several times what a loop of checked launches spends on it.
const INSTRUCTIONS_A_LAUNCH: u64 = 1000;

struct Interpreter<'a> {
    host: Rc<Interpreted<'a>>,
    launches: Launches,
    /// What the function has returned.
    result: Vec<u8>,
}

impl<'a> HostRun<'a> {
    /// Runs the function up to its first wait for the device.
    pub fn start(loaded: &'a dyn Loaded, program: &'a HostProgram, call: Call) -> Result<Self> {
        let host = Rc::new(Interpreted::new(loaded, program));
        let caller = Rc::new(Graded::new(loaded, &program.source, host.clone()));
        let engine = Interpreter {
            host,
            launches: Launches::default(),
            result: Vec::new(),
        };
        let mut run = Self::new(caller, Box::new(engine), &call);
        for (label, memory) in &program.managed {
            let variable = Array::given(label.clone(), *memory, Side::Managed);
            run.runtime.arrays.add(variable);
        }
        run.begin(Signature(&program.signature), call)
    }
}

impl<'a> Engine<'a> for Interpreter<'a> {
    fn step(&mut self, runtime: &mut Runtime<'a>, input: Input) -> Result<Step<'a>> {
        let HostStep::Call(call) = self.run(runtime, input)? else {
            // Its budget of instructions is too small for work that would be worth timing.
            return Ok(Step::Returned {
                result: std::mem::take(&mut self.result),
                cpu_time: Duration::ZERO,
            });
        };
        runtime.site = Site {
            file: call.file.as_str().into(),
            line: call.line,
        };
        let reply = self.answer(runtime, &call);
        reply
            .map(Step::Called)
            .map_err(|failure| failure.at(&runtime.site, &*runtime.caller))
    }

    fn note_launch(&mut self) {
        let mut thread = self.host.program.thread.borrow_mut();
        thread.extend_budget(INSTRUCTIONS_A_LAUNCH);
    }
}

impl<'a> Interpreter<'a> {
    fn answer(&mut self, runtime: &mut Runtime<'a>, call: &HostCall) -> Checked<Reply<'a>> {
        let words: Vec<u64> = call.arguments.iter().map(|bytes| word(bytes)).collect();
        if let ("gpulab_return", &[from, len]) = (call.name.as_str(), &words[..]) {
            self.result = runtime.load(from, len)?;
            return Ok(Reply::DONE);
        }
        if let Some(value) = self.launches.answer(runtime, &self.host, call, &words) {
            return value.map(Reply::Now);
        }
        let of_cuda = call
            .name
            .strip_prefix("gpulab_")
            .and_then(|name| runtime.answer(name, &words));
        match of_cuda {
            Some(reply) => reply.or_else(|failure| runtime.refuse(failure).map(Reply::Now)),
            None => runtime.answer_library(&call.name, &words),
        }
    }

    /// Runs the thread up to its next call, unless it makes a mistake on the way.
    fn run(&self, runtime: &mut Runtime<'a>, input: Input) -> Result<HostStep> {
        let (mut thread, mut first_mistake) = (self.host.program.thread.borrow_mut(), None);
        let mut heap = |mut access: HostAccess| {
            if *runtime.site.file != *access.file {
                runtime.site.file = access.file.into();
            }
            runtime.site.line = access.line;
            runtime.access(&mut access).unwrap_or_else(|failure| {
                first_mistake.get_or_insert_with(|| failure.at(&runtime.site, &*runtime.caller));
                true
            })
        };
        let step = match input {
            Input::Arguments(arguments) => thread.start(arguments, &mut heap),
            Input::Value(value) => thread.resume(&value.to_le_bytes(), &mut heap),
        };
        let printed = thread.take_output();
        if !printed.is_empty() {
            self.host.loaded.print(&printed);
        }
        let finding = thread.take_findings().into_iter().next();
        if let Some(error) = first_mistake.or_else(|| finding.map(|it| stopped_by(it, runtime))) {
            return Err(error);
        }
        step.map_err(|error| Error::Signature(format!("cannot call the host function: {error}")))
    }
}

fn stopped_by(finding: simt::Finding, runtime: &Runtime) -> Error {
    let mistake = match finding.kind {
        Kind::Timeout | Kind::Hang => {
            let budget = text::count(INSTRUCTION_BUDGET);
            let message = format!(
                "the host function does not end within its budget of {budget} instructions"
            );
            Mistake::of_kind(Kind::Timeout, message).advise(
                "look for a loop that never ends, and leave work on each element to kernels",
            )
        }
        Kind::Assert => {
            // It may be false because of an uninitialised value in what the host has just fetched.
            _ = runtime
                .last_download
                .map(|memory| runtime.device.judge_output(memory));
            Mistake::of_kind(Kind::Assert, format!("on the host, {}", finding.message))
        }
        _ => Mistake::of_kind(
            Kind::OutOfBounds,
            format!("on the host, {}", finding.message),
        ),
    };
    let site = Site {
        file: finding.file.into(),
        line: finding.line,
    };
    Error::Host(Box::new(mistake.at(&site, &*runtime.caller)))
}
