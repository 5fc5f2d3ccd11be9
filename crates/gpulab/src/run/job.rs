//! One launch of the user's kernel on one device: compile, fill, launch, and collect what happened.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use exercise::random::Rng;
use gpu_common::{
    Argument, Buffer, Device, Diagnostic, Error, Kind, LaunchProfile, Module, Shape, Source,
};

use super::argument::{Array, Given, Values};

/// Everything that the command line asked for.
pub(super) struct Job {
    pub(super) source: Source,
    pub(super) kernel: String,
    pub(super) shape: Shape,
    pub(super) arguments: Vec<Given>,
    pub(super) seed: u32,
    /// The buffer to read back.
    pub(super) print: Option<usize>,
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
    pub(super) values: Option<Box<dyn Values>>,
    pub(super) notes: Vec<String>,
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
        let module = device.load(&self.source)?;
        let kernel = self.name_in(&module);
        let names = module
            .parameter_names(kernel)
            .map_err(|error| self.with_template_hint(error))?;
        // An address is a 64-bit integer, so any will do to check the launch before allocating.
        module.check_launch(kernel, self.shape, &self.launch_arguments(|_| &0_u64))?;

        let buffers = self.buffers(device, names)?;
        let memory_of = |index| {
            buffers
                .iter()
                .find(|it| it.index == index)
                .map(|it| &*it.memory)
        };
        let arguments =
            self.launch_arguments(|index| memory_of(index).map_or(&0_u64, |memory| memory));
        let launched = module
            .launcher()
            .launch(kernel, self.shape, &arguments)
            .and_then(|()| device.synchronize());

        let mut outcome = Outcome {
            device: device.properties().name.clone(),
            compiler_warnings: warnings(&module),
            printed: device.take_output(),
            ..Outcome::default()
        };
        match launched {
            Ok(()) => self.collect(device, &buffers, &mut outcome)?,
            Err(Error::Stopped) => outcome.findings = device.take_findings()?,
            Err(Error::Crashed(reason)) => outcome
                .findings
                .push(Diagnostic::error(Kind::Crash, reason)),
            Err(error) => return Err(error.into()),
        }
        Ok(outcome)
    }

    pub(super) fn buffer_bytes(&self) -> u64 {
        self.arrays()
            .fold(0, |total, (_, array)| array.bytes().saturating_add(total))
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

    fn launch_arguments<'a>(
        &'a self,
        address: impl Fn(usize) -> &'a dyn Argument,
    ) -> Vec<&'a dyn Argument> {
        let numbered = self.arguments.iter().enumerate();
        let argument = |(index, given): (usize, &'a Given)| match given {
            Given::Scalar(value) => &**value,
            Given::Buffer(_) => address(index),
        };
        numbered.map(argument).collect()
    }

    fn arrays(&self) -> impl Iterator<Item = (usize, &dyn Array)> {
        self.arguments
            .iter()
            .enumerate()
            .filter_map(|(index, given)| match given {
                Given::Buffer(array) => Some((index, &**array)),
                Given::Scalar(_) => None,
            })
    }

    fn buffers(&self, device: &Device, names: &[String]) -> Result<Vec<Placed<'_>>> {
        let allocate = |(index, array): (usize, _)| {
            let name = names.get(index).filter(|name| !name.is_empty()).cloned();
            let memory = Array::allocate(
                array,
                device,
                &name.unwrap_or_else(|| format!("arg{index}")),
            )?;
            Ok(Placed {
                index,
                array,
                memory,
            })
        };
        let buffers = self.arrays().map(allocate).collect::<Result<Vec<_>>>()?;
        for Placed {
            index,
            array,
            memory,
        } in &buffers
        {
            let rng = Rng::with_seed(u64::from(self.seed) << 32 | *index as u64).fork();
            array
                .fill(device, **memory, rng)
                .with_context(|| format!("cannot fill argument {index}"))?;
        }
        Ok(buffers)
    }

    fn collect(&self, device: &Device, buffers: &[Placed], outcome: &mut Outcome) -> Result<()> {
        for Placed {
            index,
            array,
            memory,
        } in buffers
        {
            device.judge_output(**memory)?;
            if self.print == Some(*index) {
                outcome.values = Some(array.read(device, **memory)?);
            }
        }
        outcome.finished = true;
        outcome.findings = device.take_findings()?;
        outcome.profile = device.take_profiles().pop();
        Ok(())
    }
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
    index: usize,
    array: &'a dyn Array,
    memory: Buffer<u8>,
}
