//! A program that is loaded on a device, with the state that its launches share.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use cuda_compile::native::Toolkit;
use cuda_compile::{INSTANCE, assemble, host};
use cuda_runtime::{HostProgram, Kernel, Stream};

use crate::backend::Code;
use crate::scratch::Pool;
use crate::{
    Argument, Call, Device, Diagnostic, Error, HostRun, KernelUsage, Result, Shape, Source, Target,
    compile, parsed,
};

/// A loaded program.
pub struct Module {
    pub(crate) device: Device,
    pub(crate) code: Box<dyn Code>,
    pub(crate) program: Arc<ptx::Module>,
    pub(crate) scratch: RefCell<Pool>,
    /// How many streams and events this run has been given.
    pub(crate) streams: Cell<usize>,
    pub(crate) events: Cell<usize>,
    kernels: Vec<Rc<Kernel>>,
    pub(crate) source: Source,
    usages: OnceCell<Vec<KernelUsage>>,
    host: Option<HostFunction>,
    warnings: Vec<Diagnostic>,
}

enum HostFunction {
    Interpreted(Box<HostProgram>),
    Native(Box<native::Function>),
}

impl Device {
    /// Compiles a program and loads it.
    pub fn load(&self, source: &Source) -> Result<Module> {
        self.load_with_host(source, &[])
    }

    /// Loads a program together with the first of these host functions that it defines, if any.
    /// Each is a signature with named parameters, such as `void scale(float* data, int n)`.
    pub fn load_with_host(&self, source: &Source, signatures: &[&str]) -> Result<Module> {
        let mut module = if source.is_native() {
            Module::load_native(self, source, signatures)?
        } else {
            Module::load_interpreted(self, source, signatures)?
        };
        if let (None, [signature, ..]) = (&module.host, signatures) {
            module
                .warnings
                .extend(host::unused_launches(source, signature));
        }
        Ok(module)
    }
}

impl Module {
    fn load(device: &Device, source: &Source) -> Result<Self> {
        let compiled = compile(device.compiler, source, device.backend.target())?;
        let program = parsed::program(&compiled)?;
        host::check_kernels(&program, source)?;
        let assembled = match device.backend.target() {
            Target::Card(_) => Vec::new(),
            Target::Debug(capability) | Target::Optimized(capability) => {
                assemble(device.compiler, source, &program, capability)?
            }
        };
        let mut warnings = compiled.warnings;
        if !source.is_native() {
            warnings.extend(host::unmarked_functions(&program, source));
        }
        let code = device.backend.load(source, &program, &compiled.cubin)?;
        assembled.iter().for_each(|kernel| code.describe(kernel));
        Ok(Self {
            device: device.clone(),
            code,
            kernels: Kernel::all_in(&program).into_iter().map(Rc::new).collect(),
            source: source.clone(),
            usages: if device.is_card() {
                OnceCell::new()
            } else {
                assembled.into()
            },
            program,
            host: None,
            scratch: RefCell::default(),
            streams: Cell::default(),
            events: Cell::default(),
            warnings,
        })
    }

    fn load_interpreted(device: &Device, source: &Source, signatures: &[&str]) -> Result<Self> {
        let mut module =
            Self::load(device, source).map_err(|error| host::explain_missing(error, signatures))?;
        let mut defined = signatures
            .iter()
            .map(|signature| HostProgram::load(device.compiler, source, signature, &module));
        let program = defined.find_map(Result::transpose).transpose()?;
        module.host = program.map(|it| HostFunction::Interpreted(Box::new(it)));
        Ok(module)
    }

    fn load_native(device: &Device, source: &Source, signatures: &[&str]) -> Result<Self> {
        let capability = device.properties().capability;
        let built = Toolkit::get()?.build_function(source, signatures, capability);
        let built = built.map_err(|error| host::explain_missing(error, signatures))?;
        let function = built.executable.map(native::Function::new);
        Ok(Self {
            host: function.map(|it| HostFunction::Native(Box::new(it))),
            warnings: built.warnings,
            ..Self::load(device, &built.source)?
        })
    }

    /// The signature of the host function that it was loaded with.
    pub fn host_function(&self) -> Option<&str> {
        Some(match self.host.as_ref()? {
            HostFunction::Interpreted(program) => &program.signature,
            HostFunction::Native(function) => function.signature(),
        })
    }

    /// Runs the host function up to its first wait for the device, and queues nothing yet. That
    /// takes time that is not the run's, so do it before the clock starts.
    pub fn start_host(&self, call: Call) -> Result<HostRun<'_>> {
        let missing = || Error::Signature("the program defines no host function".to_owned());
        match self.host.as_ref().ok_or_else(missing)? {
            HostFunction::Interpreted(program) => HostRun::start(self, program, call),
            HostFunction::Native(function) => function.start(self, &self.source, call),
        }
    }

    /// Forgets the run before: variables get their initial values, and scratch is poisoned.
    pub fn reset(&self) -> Result<()> {
        self.streams.take();
        self.events.take();
        self.device.host_log.take();
        self.code.reset_variables()?;
        self.scratch.borrow_mut().reset(&self.device)
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The names of its kernels, as written in the source.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.kernels.iter().map(|kernel| kernel.name.as_str())
    }

    /// The name to launch the kernel of [`Source::with_instance`] by.
    pub fn instance(&self) -> Option<&str> {
        let marker = self
            .kernel_names()
            .find(|name| name.starts_with(INSTANCE))?;
        self.kernel_names()
            .find(|name| marker.starts_with(&format!("{INSTANCE}<&{name}(")))
    }

    /// What the source calls a kernel's parameters, where known: under [`Simulation::CHECKED`](crate::Simulation::CHECKED).
    pub fn parameter_names(&self, kernel: &str) -> Result<&[String]> {
        Ok(&self.kernel(kernel)?.parameter_names)
    }

    /// Makes the checks that a launch would, so that a mistake shows before any memory is filled.
    pub fn check_launch(
        &self,
        kernel: &str,
        shape: Shape,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let kernel = self.kernel(kernel)?;
        kernel.check_arguments(arguments)?;
        kernel.check_shape(&shape, self.device.properties())
    }

    /// What the assembler says of its kernels on this card. On a real one it is asked only when needed.
    pub(crate) fn usages(&self) -> &[KernelUsage] {
        let (compiler, capability) = (self.device.compiler, self.device.properties().capability);
        self.usages.get_or_init(|| {
            KernelUsage::all_in(compiler, &self.source, capability).unwrap_or_default()
        })
    }

    /// Queues a launch that has been checked.
    pub(crate) fn launch(
        &self,
        symbol: &str,
        shape: &Shape,
        arguments: &[&dyn Argument],
        stream: Stream,
        is_cooperative: bool,
    ) -> Result<()> {
        let name = || {
            self.kernel(symbol)
                .map_or(symbol, |kernel| &kernel.name)
                .to_owned()
        };
        let launch = || {
            self.code
                .launch(symbol, shape, arguments, stream, is_cooperative)
        };
        self.device.stopwatch.lap(stream, name, launch)
    }

    /// Finds a kernel by its name in the source, or by its symbol.
    pub(crate) fn kernel(&self, name: &str) -> Result<&Rc<Kernel>> {
        let mut matches = self
            .kernels
            .iter()
            .filter(|it| it.name == name || it.symbol == name);
        match (matches.next(), matches.next()) {
            (Some(kernel), None) => Ok(kernel),
            (Some(_), Some(_)) => Err(Error::Signature(format!(
                "more than one kernel is called `{name}`; give each a name of its own"
            ))),
            (None, _) if self.kernels.is_empty() => Err(Error::Signature(format!(
                "there is no kernel in the file; `{name}` must be marked __global__"
            ))),
            (None, _) => Err(Error::Signature(format!(
                "a kernel called `{name}` is to be launched, but the file has only `{}`; make the names agree",
                self.kernel_names().collect::<Vec<_>>().join("`, `")
            ))),
        }
    }
}
