//! One launch of the user's kernel on one device: compile, fill, launch, and collect what happened.

use std::iter;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use exercise::random::Rng;
use gpu_common::model::{Coverage, Demand};
use gpu_common::trace::{Answer, Question};
use gpu_common::{
    Argument, Buffer, Device, Diagnostic, Error, Kind, LaunchProfile, Module, Shape, Source,
};
use inspect::Speed;

use super::argument::{self, Array, Given, Values};
use super::structure::Packed;

/// Everything that the command line asked for.
pub(super) struct Job {
    pub(super) source: Source,
    pub(super) kernel: String,
    pub(super) shape: Shape,
    pub(super) arguments: Vec<Given>,
    pub(super) seed: u32,
    /// The position of the buffer to read back.
    pub(super) print: Option<String>,
    pub(super) question: Option<Question>,
}

/// What came of running it.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) device: String,
    /// False if the simulator stopped the kernel, or the kernel brought the card down.
    pub(super) finished: bool,
    pub(super) compiler_warnings: Vec<Diagnostic>,
    pub(super) findings: Vec<Diagnostic>,
    /// The kernel's own `printf`.
    pub(super) printed: String,
    pub(super) profile: Option<LaunchProfile>,
    /// The warp instructions that the simulator ran.
    pub(super) instructions: u64,
    /// What the launch asks of a card, if the device was a surveyor.
    pub(super) demand: Option<Demand>,
    pub(super) speed: Option<Speed>,
    pub(super) values: Option<Box<dyn Values>>,
    pub(super) notes: Vec<String>,
    pub(super) answer: Option<gpu_common::Result<Answer>>,
}

impl Outcome {
    pub(super) fn has_error(&self) -> bool {
        self.findings.iter().any(Diagnostic::is_error)
    }
}

/// Reads the file, and instantiates `kernel` if that is a template's instance.
pub(super) fn source(file: &Path, kernel: &str) -> Result<Source> {
    let source = Source::open(file)?;
    if !kernel.contains('<') {
        return Ok(source);
    }
    let is_plain = |c: char| c.is_alphanumeric() || "_:<>,-* ".contains(c);
    ensure!(
        kernel.chars().all(is_plain),
        "`{kernel}` is not a kernel's name; write an instance as 'sum<float, 256>'"
    );
    Ok(source.with_instance(kernel))
}

impl Job {
    pub(super) fn run(&self, device: &Device) -> Result<Outcome> {
        self.run_blocks(device, Coverage::Whole)
    }

    /// A surveyor runs only the blocks that `coverage` asks for.
    pub(super) fn run_blocks(&self, device: &Device, coverage: Coverage) -> Result<Outcome> {
        let module = device.load(&self.source)?;
        let kernel = self.name_in(&module);
        let names = module
            .parameter_names(kernel)
            .map_err(|error| self.with_template_hint(error))?;
        // An address is a 64-bit integer, so any will do to check the launch before allocating.
        let unplaced = argument::pack(&self.arguments, &mut iter::repeat(0));
        module.check_launch(kernel, self.shape, &borrowed(&unplaced))?;

        let buffers = self.buffers(device, names)?;
        let mut addresses = buffers.iter().map(|it| it.memory.address());
        let arguments = argument::pack(&self.arguments, &mut addresses);
        let launched = module
            .launcher()
            .launch(kernel, self.shape, &borrowed(&arguments))
            .and_then(|()| device.take_demands(coverage))
            .and_then(|surveyed| device.synchronize().map(|()| surveyed));

        let mut outcome = Outcome {
            device: device.properties().name.clone(),
            compiler_warnings: warnings(&module),
            printed: device.take_output(),
            instructions: device.machine().map_or(0, |it| it.instructions()),
            ..Outcome::default()
        };
        match launched {
            Ok(mut surveyed) => {
                outcome.demand = surveyed.demands.pop();
                self.collect(device, &buffers, &mut outcome)?;
            }
            Err(Error::Stopped) => outcome.findings = device.take_findings()?,
            Err(Error::Crashed(reason)) => outcome
                .findings
                .push(Diagnostic::error(Kind::Crash, reason)),
            Err(error) => return Err(error.into()),
        }
        Ok(outcome)
    }

    pub(super) fn buffer_sizes(&self) -> Vec<u64> {
        let arrays = argument::arrays(&self.arguments);
        arrays.iter().map(|(_, array)| array.bytes()).collect()
    }

    /// The kernel's full name. Its namespace and template arguments may be left out if only one fits.
    fn name_in<'a>(&'a self, module: &'a Module) -> &'a str {
        let ends_in_it = |name: &&str| {
            let outer = name
                .split('<')
                .next()
                .and_then(|bare| bare.strip_suffix(&self.kernel));
            outer.is_some_and(|outer| outer.is_empty() || outer.ends_with("::"))
        };
        let fitting: Vec<_> = module.kernel_names().filter(ends_in_it).collect();
        module.instance().unwrap_or(if let [only] = fitting[..] {
            only
        } else {
            &self.kernel
        })
    }

    /// A template that nothing instantiates leaves no trace in the compiled code.
    fn with_template_hint(&self, error: Error) -> anyhow::Error {
        let (text, kernel) = (self.source.text(), &self.kernel);
        if text.contains("template") && text.contains(&format!(" {kernel}(")) {
            return anyhow::anyhow!(
                "{error}\n  If it is a template, name an instance, such as '{kernel}<256>'"
            );
        }
        error.into()
    }

    fn buffers(&self, device: &Device, names: &[String]) -> Result<Vec<Placed<'_>>> {
        let (mut buffers, mut seeds) = (Vec::new(), Vec::new());
        for (position, array) in argument::arrays(&self.arguments) {
            let (index, fields) = position.split_at(position.find('.').unwrap_or(position.len()));
            let index: usize = index.parse()?;
            let name = names.get(index).filter(|name| !name.is_empty());
            let label = name.map_or_else(
                || format!("arg{position}"),
                |name| format!("{name}{fields}"),
            );
            // A field's number follows those of all the arguments.
            seeds.push(if fields.is_empty() {
                index
            } else {
                self.arguments.len() + buffers.len()
            });
            let memory = array.allocate(device, &label)?;
            buffers.push(Placed {
                position,
                array,
                memory,
            });
        }
        for (buffer, number) in buffers.iter().zip(seeds) {
            let rng = Rng::with_seed(u64::from(self.seed) << 32 | number as u64).fork();
            let filled = buffer.array.fill(device, *buffer.memory, rng);
            filled.with_context(|| format!("cannot fill argument {}", buffer.position))?;
        }
        Ok(buffers)
    }

    fn collect(&self, device: &Device, buffers: &[Placed], outcome: &mut Outcome) -> Result<()> {
        for buffer in buffers {
            device.judge_output(*buffer.memory)?;
            if self.print.as_ref() == Some(&buffer.position) {
                outcome.values = Some(buffer.array.read(device, *buffer.memory)?);
            }
        }
        outcome.finished = true;
        outcome.findings = device.take_findings()?;
        outcome.profile = device.take_profiles().pop();
        Ok(())
    }
}

fn borrowed(arguments: &[Packed]) -> Vec<&dyn Argument> {
    arguments.iter().map(|it| it as &dyn Argument).collect()
}

/// With no host code to launch it, every `static` kernel looks unused to the compiler.
fn warnings(module: &Module) -> Vec<Diagnostic> {
    let is_unused_kernel = |message: &str| {
        module
            .kernel_names()
            .any(|name| message == format!("function \"{name}\" was declared but never referenced"))
    };
    module
        .warnings()
        .iter()
        .filter(|it| !is_unused_kernel(&it.message))
        .cloned()
        .collect()
}

/// A buffer argument on a device.
struct Placed<'a> {
    position: String,
    array: &'a dyn Array,
    memory: Buffer<u8>,
}
