//! `kernel<<<grid, block, shared, stream>>>(arguments)`, which the compiler splits into two calls.

use diagnostic::{Kind, text};
use simt::HostCall;

use crate::api::word;
use crate::command::{Bytes, Command};
use crate::kernel::Kernel;
use crate::memory::Origin;
use crate::mistake::{Checked, Mistake};
use crate::run::{HostRun, SUCCESS};
use crate::{Dim3, HostMemory, Shape};

/// The most launches in one call.
const MAX_LAUNCHES: u64 = 200_000;

/// What each launch adds to the budget: several times what a loop of checked launches spends on it.
const INSTRUCTIONS_A_LAUNCH: u64 = 1000;

#[derive(Default)]
pub(crate) struct Launches<'a> {
    /// Those that await their arguments, each with the address of the buffer for them. Working out
    /// an argument may take a launch of its own.
    configured: Vec<(&'a Kernel, Shape, u64)>,
    /// Under clang, what stands between the angle brackets of each launch that is under way.
    pushed: Vec<Vec<Vec<u8>>>,
    count: u64,
}

impl<'a> HostRun<'a> {
    /// Checks the shape, and gives the address at which to store the arguments.
    pub(crate) fn configure_launch(
        &mut self,
        kernel: u64,
        [grid, block]: [&[u8]; 2],
        shared_bytes: u32,
    ) -> Checked<u64> {
        let kernel = self.kernel_at(kernel)?;
        let shape = Shape::new(dim3(grid), dim3(block)).with_shared(shared_bytes);
        kernel.check_shape(&shape, self.device.properties())?;

        let len = kernel
            .parameters
            .last()
            .map_or(0, |last| last.offset + last.size);
        let origin = Origin::GivenOnHost(HostMemory::Pageable);
        let buffer = self
            .memory
            .add_on_host("the arguments", len.into(), origin, None)?
            .start;
        self.launches.configured.push((kernel, shape, buffer));
        Ok(buffer)
    }

    /// Clang begins a launch by setting its configuration aside, for the kernel's stub.
    pub(crate) fn push_configuration(&mut self, call: &HostCall) -> u64 {
        self.launches.pushed.push(call.arguments.clone());
        SUCCESS
    }

    /// Hands the stub each part of the configuration.
    pub(crate) fn pop_configuration(&mut self, addresses: &[u64]) -> Checked<u64> {
        let parts = self.launches.pushed.pop().ok_or_else(unconfigured)?;
        for (&address, part) in addresses.iter().zip(parts) {
            self.store(address, &part)?;
        }
        Ok(SUCCESS)
    }

    /// Fills the latest launch's `buffer` from the stub's array of pointers to the arguments.
    pub(crate) fn gather_arguments(&mut self, pointers: u64, buffer: u64) -> Checked {
        let &(kernel, ..) = self.launches.configured.last().ok_or_else(unconfigured)?;
        for (index, parameter) in (0..).zip(&kernel.parameters) {
            let address = word(&self.load(pointers.wrapping_add(8 * index), 8)?);
            let argument = self.load(address, parameter.size.into())?;
            self.store(buffer + u64::from(parameter.offset), &argument)?;
        }
        Ok(())
    }

    pub(crate) fn launch(&mut self, stream: u64) -> Checked<u64> {
        let stream = self.handles.stream(stream)?;
        let (kernel, shape, buffer) = self.launches.configured.pop().ok_or_else(unconfigured)?;
        let buffer = self.memory.remove(buffer).ok_or_else(unconfigured)?;
        let argument = |parameter: &ptx::Param| {
            buffer.with_bytes(|all| {
                Bytes(all[parameter.offset as usize..][..parameter.size as usize].to_vec())
            })
        };
        let arguments: Vec<Bytes> = kernel.parameters.iter().map(argument).collect();
        for (index, argument) in arguments.iter().enumerate() {
            self.check_pointers(kernel, index, &argument.0)?;
        }
        if shape.grid.volume() > 0 {
            self.count_launch()?;
            self.queue
                .push(Command::Launch(&kernel.symbol, shape, arguments, stream));
        }
        Ok(SUCCESS)
    }

    fn count_launch(&mut self) -> Checked {
        self.launches.count += 1;
        if self.launches.count > MAX_LAUNCHES {
            let message = format!(
                "the host function has made {} launches, which is the limit",
                text::count(MAX_LAUNCHES)
            );
            let advice = "look for a loop that never ends, or give each launch more of the work";
            return Err(Mistake::of_kind(Kind::Timeout, message)
                .advise(advice)
                .into());
        }
        self.thread.extend_budget(INSTRUCTIONS_A_LAUNCH);
        Ok(())
    }

    /// The device's copy of the kernel that the host function knows by `address`.
    fn kernel_at(&self, address: u64) -> Checked<&'a Kernel> {
        let Some(function) = self.thread.function_at(address) else {
            return Err(
                Mistake::new("this launch is of a pointer that points to no kernel").into(),
            );
        };
        let mut symbols = cuda_compile::host::kernel_symbols(&function.name);
        if let Some(kernel) = symbols.find_map(|symbol| self.device.find_kernel(&symbol).ok()) {
            return Ok(kernel);
        }
        // The symbol of a kernel in an unnamed namespace may differ between the two compilations.
        let kernel = self.device.find_kernel(&function.name);
        Ok(kernel.or_else(|_| self.device.find_kernel(&function.source_name()))?)
    }

    /// A bad pointer inside a struct is only a warning, since the kernel may never follow it.
    fn check_pointers(&mut self, kernel: &Kernel, index: usize, argument: &[u8]) -> Checked {
        let parameter = kernel.parameters[index];
        if parameter.ty.is_float() || parameter.align < 8 {
            return Ok(());
        }
        for address in argument.chunks_exact(8).map(word) {
            let verb = if parameter.is_array {
                "holds a pointer to"
            } else {
                "points to"
            };
            let subject = || format!("argument {} of `{}` {verb}", index + 1, kernel.name);
            match self.unreachable_from_kernels(address, subject) {
                Some(mistake) if parameter.is_array => self.warn(mistake, &self.site),
                Some(mistake) => return Err(mistake.into()),
                None => {}
            }
        }
        Ok(())
    }

    fn unreachable_from_kernels(
        &mut self,
        address: u64,
        subject: impl Fn() -> String,
    ) -> Option<Mistake> {
        const COPY_IT: &str = "a kernel needs memory from cudaMalloc; fill that with cudaMemcpy";
        let Some(array) = self.memory.find(address) else {
            self.thread.check(address, 0).ok()?;
            let advice = match self.thread.variable_at(address) {
                Some(_) => {
                    "if that is a __device__ variable, pass what cudaGetSymbolAddress gives for it"
                }
                None => COPY_IT,
            };
            let message = format!(
                "{} {}, which is in host memory",
                subject(),
                self.describe(address)
            );
            return Some(Mistake::new(message).advise(advice));
        };
        let mistake = |state| {
            array.mistake(
                Kind::Host,
                format!("{} `{}`, which {state}", subject(), array.label),
            )
        };
        match array.origin.host_memory() {
            _ if array.freed_at.is_some() => Some(mistake("has been freed")),
            Some(HostMemory::Pageable) => Some(mistake("is in host memory").advise(COPY_IT)),
            Some(HostMemory::Pinned) => Some(mistake("is in host memory").advise(format!(
                "a card can reach pinned memory across the bus, but that is not offered here: {COPY_IT}"
            ))),
            None => None,
        }
    }
}

fn unconfigured() -> Mistake {
    Mistake::new("a kernel can be launched only with <<<grid, block>>>")
}

fn dim3(bytes: &[u8]) -> Dim3 {
    let mut extents = bytes.chunks(4).map(|extent| word(extent) as u32);
    Dim3(std::array::from_fn(|_| extents.next().unwrap_or(1)))
}
