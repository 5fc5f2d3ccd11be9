//! Checks a launch as a card would, and queues it.

use std::rc::Rc;

use diagnostic::{Kind, text};
use simt::Card;
use simt::occupancy::Block;

use crate::mistake::{Checked, Mistake};
use crate::order::Entry;
use crate::runtime::{Queued, Rules, Runtime, StandIn};
use crate::{Bytes, Code, Kernel, Launch, Shape, Side};

impl Runtime<'_> {
    /// A launch whose arguments are given as `cudaLaunchKernel` takes them: by an array of pointers.
    pub(crate) fn launch_with_pointers(
        &mut self,
        address: u64,
        shape: Shape,
        pointers: u64,
        stream: u64,
        is_cooperative: bool,
    ) -> Checked {
        let kernel = self.kernel_at(address)?;
        let mut arguments = Vec::new();
        if !kernel.parameters.is_empty() {
            let pointers = self.load(pointers, 8 * kernel.parameters.len() as u64)?;
            for (parameter, pointer) in kernel.parameters.iter().zip(pointers.chunks(8)) {
                arguments.push(Bytes(self.load(word(pointer), parameter.size.into())?));
            }
        }
        self.launch(address, shape, arguments, stream, is_cooperative)
    }

    pub(crate) fn launch(
        &mut self,
        address: u64,
        shape: Shape,
        mut arguments: Vec<Bytes>,
        stream: u64,
        is_cooperative: bool,
    ) -> Checked {
        let (kernel, stream) = (self.kernel_at(address)?, self.stream(stream)?);
        self.check_launch(address, &kernel, shape, is_cooperative)?;
        self.history
            .borrow_mut()
            .add_launch(&kernel.name, &shape, || self.caller.place(&self.site));
        let mut stand_ins: Vec<StandIn> = self
            .stand_ins
            .iter()
            .copied()
            .filter(|it| it.is_exposed)
            .collect();
        for (index, argument) in arguments.iter_mut().enumerate() {
            self.pass_pointers(&kernel, index, &mut argument.0, &mut stand_ins)?;
        }
        if shape.grid.volume() == 0 {
            return Ok(());
        }
        stand_ins
            .iter()
            .try_for_each(|&it| self.refresh(it, true, stream))?;
        let stamp = self.streams.stamp(stream);
        let work = self.work(format!("`{}`", kernel.name), Vec::new());
        let addresses = stand_ins
            .iter()
            .map(|it| (it.device.address, it.host))
            .collect();
        self.note(Entry::Launched(stamp, work, addresses));
        let (is_watched, is_timed) = (self.is_watching(), self.is_timing);
        self.queue.push(Queued::Launch(Launch {
            address,
            kernel,
            site: self.site.clone(),
            shape,
            arguments,
            stream,
            is_cooperative,
            is_watched,
            is_timed,
        }));
        stand_ins
            .iter()
            .try_for_each(|&it| self.refresh(it, false, stream))
    }

    pub(crate) fn kernel_at(&self, address: u64) -> Checked<Rc<Kernel>> {
        let missing = || {
            Mistake::new("this pointer points to no kernel")
                .giving(Code::InvalidResourceHandle)
                .into()
        };
        self.caller.kernel_at(address)?.ok_or_else(missing)
    }

    /// The most dynamic shared memory that a launch of the kernel may ask for just now.
    pub(crate) fn shared_limit(&self, address: u64, kernel: &Kernel) -> u32 {
        let default = Card::DEFAULT_SHARED_BYTES.saturating_sub(kernel.static_shared_bytes as u32);
        self.shared_limits.get(&address).copied().unwrap_or(default)
    }

    /// How many blocks fit on an SM. It asks the assembler, which may take a moment.
    pub(crate) fn resident_blocks(
        &self,
        address: u64,
        kernel: &Kernel,
        threads: u32,
        shared: u32,
    ) -> u32 {
        let registers = self.caller.registers(address).unwrap_or(0);
        let shared_bytes = shared.saturating_add(kernel.static_shared_bytes as u32);
        self.device
            .properties()
            .card
            .sm
            .occupancy(Block {
                threads,
                registers,
                shared_bytes,
            })
            .blocks()
    }

    fn check_launch(
        &self,
        address: u64,
        kernel: &Kernel,
        shape: Shape,
        is_cooperative: bool,
    ) -> Checked {
        kernel.check_shape(&shape, self.device.properties())?;
        let refusal = |reason: String| {
            Mistake::of_kind(
                Kind::Launch,
                format!("a card cannot launch `{}`: {reason}", kernel.name),
            )
        };
        let (threads, blocks) = (shape.block.volume() as u32, shape.grid.volume());
        if blocks == 0 {
            let empty = refusal(format!("its grid of {} has no blocks", shape.grid));
            self.refuse_or_warn(
                self.is_program(),
                empty.advise("round up, as in (n + 255) / 256, and skip the launch when n is 0"),
            )?;
        }
        // Unoptimised code may declare arrays that the optimiser drops, so the assembler decides.
        if self.is_program()
            && kernel.static_shared_bytes > Card::DEFAULT_SHARED_BYTES.into()
            && self.caller.registers(address).is_none()
        {
            let [declared, limit] = [
                kernel.static_shared_bytes,
                Card::DEFAULT_SHARED_BYTES.into(),
            ]
            .map(text::count);
            let oversized = refusal(format!(
                "its __shared__ arrays take {declared} bytes, and nvcc allows {limit}"
            ));
            return Err(oversized
                .advise("make them smaller, or use `extern __shared__` and opt in to more")
                .into());
        }
        let limit = self.shared_limit(address, kernel);
        if shape.shared_bytes > limit {
            let [wanted, limit] =
                [shape.shared_bytes, limit].map(|bytes| text::count(bytes.into()));
            let greedy = refusal(format!(
                "it asks for {wanted} bytes of dynamic shared memory, and has opted in to {limit}"
            ));
            self.refuse_or_warn(self.gives_error_codes(), greedy.advise("first call cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)"))?;
        }
        let resident = || self.resident_blocks(address, kernel, threads, shape.shared_bytes);
        if threads * Card::MAX_THREAD_REGISTERS > Card::REGISTERS && resident() == 0 {
            let registers = self.caller.registers(address).unwrap_or(0);
            let hungry = refusal(format!(
                "{threads} threads of {registers} registers each are more than an SM has"
            ));
            let advice = "use fewer threads in a block, or give the kernel __launch_bounds__";
            return Err(hungry
                .giving(Code::LaunchOutOfResources)
                .advise(advice)
                .into());
        }
        let room = || u64::from(resident()) * u64::from(self.device.properties().multiprocessors);
        if is_cooperative && blocks > room() {
            let [blocks, room] = [blocks, room()].map(text::count);
            let crowded = refusal(format!(
                "a cooperative launch needs all {blocks} blocks on the card at once, and {room} fit"
            ));
            let advice = "launch fewer, and give each a loop over the work";
            return Err(crowded
                .giving(Code::CooperativeLaunchTooLarge)
                .advise(advice)
                .into());
        }
        Ok(())
    }

    /// A card refuses this. A graded function may be let off with a warning.
    fn refuse_or_warn(&self, refuses: bool, mistake: Mistake) -> Checked {
        if refuses {
            return Err(mistake.into());
        }
        self.warn(mistake);
        Ok(())
    }

    /// Points an argument at the stand-ins of any pinned memory in it, and adds those to `stand_ins`.
    ///
    /// A graded function's pointers are also checked. One inside a struct gets only a warning, since
    /// the kernel may never follow it, and for the same reason a program's wait until it does.
    fn pass_pointers(
        &mut self,
        kernel: &Kernel,
        index: usize,
        argument: &mut [u8],
        stand_ins: &mut Vec<StandIn>,
    ) -> Checked {
        let parameter = kernel.parameters[index];
        if parameter.ty.is_float() || parameter.align < 8 {
            return Ok(());
        }
        for bytes in argument.chunks_exact_mut(8) {
            let address = word(bytes);
            if let Some(stand_in) = self
                .stand_in_for(address)?
                .map(|index| self.stand_ins[index])
            {
                let on_device = stand_in
                    .device
                    .address
                    .wrapping_add(address.wrapping_sub(stand_in.host));
                bytes.copy_from_slice(&on_device.to_le_bytes());
                if stand_ins.iter().all(|it| it.host != stand_in.host) {
                    stand_ins.push(stand_in);
                }
            } else if let Rules::Function { is_native, .. } = self.rules
                && !(is_native && parameter.is_array)
            {
                let verb = if parameter.is_array {
                    "holds a pointer to"
                } else {
                    "points to"
                };
                let subject = || format!("argument {} of `{}` {verb}", index + 1, kernel.name);
                match self.unreachable_from_kernels(address, subject) {
                    Some(mistake) if parameter.is_array => self.warn(mistake),
                    Some(mistake) => return Err(mistake.into()),
                    None => {}
                }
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
        let Some(array) = self.arrays.find(address) else {
            self.caller.check(address, 0).ok()?;
            let advice = match self.caller.variable_at(address) {
                Ok(Some(_)) => {
                    "if that is a __device__ variable, pass what cudaGetSymbolAddress gives for it"
                }
                _ => COPY_IT,
            };
            let message = match self.caller.name_at(address) {
                Some(name) => format!("{} `{name}`, which is in host memory", subject()),
                None => format!("{} something that is in host memory", subject()),
            };
            return Some(Mistake::new(message).advise(advice));
        };
        let mistake = |state| {
            array.mistake(
                Kind::Host,
                format!("{} `{}`, which {state}", subject(), array.label),
            )
        };
        match array.side {
            _ if array.freed_at.is_some() => Some(mistake("has been freed")),
            Side::Pageable => Some(mistake("is in host memory").advise(COPY_IT)),
            Side::Pinned | Side::Device | Side::Managed => None,
        }
    }
}

/// The first eight bytes at most, as a number.
pub(crate) fn word(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .take(8)
        .rev()
        .fold(0, |high, &byte| high << 8 | u64::from(byte))
}
