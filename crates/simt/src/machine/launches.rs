//! Runs a launch: for its results, for what it asks of a card, or as a rehearsal.

use diagnostic::Kind;

use super::{Assembled, Machine, ModuleId};
use crate::exec::{Heap, Launch};
use crate::history::Order;
use crate::kernel::Kernel;
use crate::lower::{Arithmetic, Externs};
use crate::model::{Coverage, Demand, Survey};
use crate::observe::Lessons;
use crate::observe::race::Inquiry;
use crate::occupancy::Block;
use crate::schedule::{self, Outcome, Plan};
use crate::{Card, LaunchError, LaunchProfile, MemoryError, Shape};

impl Machine {
    /// Runs the kernel whose symbol is `entry`, given the bytes of each argument.
    ///
    /// It goes on past bad accesses, races and uninitialised values, so `Ok` does not mean that
    /// there are no findings.
    pub fn launch(
        &mut self,
        module: ModuleId,
        entry: &str,
        shape: Shape,
        arguments: &[&[u8]],
    ) -> Result<(), LaunchError> {
        if self
            .history
            .as_mut()
            .is_some_and(|it| it.ends_run(self.instructions))
        {
            return Err(LaunchError::Stopped(Kind::Timeout));
        }
        self.run(
            (module, entry, Arithmetic::Simplified),
            shape,
            arguments,
            |launch, plan| Some((schedule::attempt(launch, plan)?, ())),
        )
    }

    /// Runs a launch as the next in `survey`, and says what it asks of the survey's card.
    /// It checks bounds alone, and prints nothing.
    pub fn survey(
        &mut self,
        (survey, mut coverage): (&mut Survey, Coverage),
        module: ModuleId,
        entry: &str,
        shape: Shape,
        arguments: &[&[u8]],
    ) -> Result<Demand, LaunchError> {
        self.run(
            (module, entry, Arithmetic::AsWritten),
            shape,
            arguments,
            |launch, plan| {
                survey.attempt(
                    launch,
                    plan,
                    std::mem::replace(&mut coverage, Coverage::Whole),
                )
            },
        )
    }

    /// Surveys a launch and undoes it, so that the real one can follow. It reports no findings. A
    /// rehearsal of the whole launch also gives its counters.
    pub fn rehearse(
        &mut self,
        (survey, mut coverage): (&mut Survey, Coverage),
        module: ModuleId,
        entry: &str,
        shape: Shape,
        arguments: &[&[u8]],
    ) -> Result<(Demand, Option<LaunchProfile>), LaunchError> {
        let counters = coverage == Coverage::Whole;
        self.run(
            (module, entry, Arithmetic::AsWritten),
            shape,
            arguments,
            |launch, plan| {
                (plan.is_rehearsal, plan.options.counters) = (true, counters);
                let coverage = std::mem::replace(&mut coverage, Coverage::Whole);
                let (mut outcome, demand) = survey.attempt(launch, plan, coverage)?;
                let profile = outcome.profile.take();
                Some((outcome, (demand, profile)))
            },
        )
    }

    /// Makes attempts at a launch, undoing each one that fails, until one gives an outcome.
    fn run<T>(
        &mut self,
        (module, entry, arithmetic): (ModuleId, &str, Arithmetic),
        shape: Shape,
        arguments: &[&[u8]],
        mut attempt: impl FnMut(&Launch, &mut Plan) -> Option<(Outcome, T)>,
    ) -> Result<T, LaunchError> {
        shape.check().map_err(LaunchError::Invalid)?;
        let loaded = &mut self.modules[module.0];
        let id = loaded.find(entry, Externs::Device)?;
        let (arguments, kernel) = (
            loaded.pack(id, arguments)?,
            loaded.kernel(id, Externs::Device, arithmetic)?,
        );
        let assembled = self.assembled.get(&(module, entry.to_owned())).copied();
        let room = check_fit(
            &self.options.card,
            loaded.module.function(id),
            (&kernel, assembled),
            shape,
        )
        .map_err(LaunchError::Invalid)?;
        if kernel.uses_heap {
            self.prepare_heap()
                .map_err(|error| LaunchError::Invalid(error.to_string()))?;
        }

        let grid_barrier = shape
            .is_cooperative
            .then(|| self.new_grid_barrier())
            .transpose()
            .map_err(|error| LaunchError::Invalid(error.to_string()))?;

        let is_kept = self.history.is_some() && arithmetic == Arithmetic::Simplified;
        let mut plan = Plan {
            options: self.options,
            origins: &self.origins,
            budget: self
                .options
                .instruction_budget
                .saturating_sub(self.instructions),
            heap: self.heap,
            room,
            registers: assembled.map_or(0, |it| it.registers),
            monitor: &self.monitor,
            notes_touches: self.touched.is_some()
                || self.history.as_ref().is_some_and(|it| it.follows_writes),
            is_rehearsal: false,
            is_parallel: !kernel.uses_heap && !self.options.is_reordered,
            lessons: Lessons::new(),
            inquiry: Inquiry::Open,
        };
        let mut order = is_kept.then_some(Order {
            module: module.0,
            function: id,
            heap: self.heap,
            room,
            budget: plan.budget,
            checks: self.options.checks,
        });
        let (mut outcome, value) = loop {
            let launch = Launch {
                kernel: &kernel,
                card: self.options.card,
                shape,
                arguments: &arguments,
                memory: &self.memory,
                textures: &self.textures,
                grid_barrier: grid_barrier.unwrap_or(0),
                is_reordered: self.options.is_reordered,
            };
            if let (Some(history), Some(order)) = (&mut self.history, order.take()) {
                history.begin_launch(&launch, &self.modules[module.0], order);
            }
            self.monitor.restart();
            let outcome = attempt(&launch, &mut plan);
            self.memory.settle(outcome.is_some() && !plan.is_rehearsal);
            if let Some(outcome) = outcome {
                break outcome;
            }
        };
        let error = outcome.take_error();
        if let Some(history) = self.history.as_mut().filter(|_| is_kept) {
            history.end_launch(&outcome.touched);
        }
        if !plan.is_rehearsal {
            self.heap = outcome.heap;
            self.instructions += outcome.instructions;
            self.wild_accesses += outcome.wild_accesses;
            if let Some(touched) = &mut self.touched {
                *touched = std::mem::take(&mut outcome.touched);
            }
            self.report.add_launch(&kernel, outcome);
        }
        if let Some(address) = grid_barrier {
            _ = self.free(address);
        }
        error.map_or(Ok(value), Err)
    }

    /// The two words that the driver gives a cooperative launch, in which its blocks count themselves.
    fn new_grid_barrier(&mut self) -> Result<u64, MemoryError> {
        let address = self.allocate("the grid's barrier", 8, 4)?;
        self.write(address, &[0; 8]).map(|()| address)
    }

    fn prepare_heap(&mut self) -> Result<(), MemoryError> {
        if self.heap.allocations == 0 {
            if self.heap.address != 0 {
                self.free(self.heap.address)?;
            }
            let address = self.allocate("the heap", self.heap_bytes, 0)?;
            self.heap = Heap {
                address,
                bytes: self.heap_bytes,
                ..Heap::default()
            };
        }
        Ok(())
    }
}

/// Checks a launch's shape against the card, and against what the kernel itself asks for. Gives
/// the number of its blocks that the card holds at once.
fn check_fit(
    card: &Card,
    function: &ptx::Function,
    (kernel, assembled): (&Kernel, Option<Assembled>),
    shape: Shape,
) -> Result<u32, String> {
    let (name, threads) = (&kernel.name, shape.block_threads());
    let shared = u64::from(kernel.own_shared_bytes()) + u64::from(shape.shared_bytes);
    let limit = card.shared_bytes_per_block();
    if shared > limit.into() {
        return Err(format!(
            "a block of `{name}` would have {shared} bytes of shared memory, and the limit is {limit}"
        ));
    }
    let block = Block {
        threads: threads as u32,
        registers: assembled.map_or(0, |it| it.registers),
        shared_bytes: assembled.map_or(shared as u32, |it| it.shared_bytes + shape.shared_bytes),
    };
    let room = card.sm.occupancy(block).blocks() * card.multiprocessors;
    if shape.is_cooperative && shape.blocks() > room.into() {
        return Err(format!(
            "`{name}` waits for its whole grid, but only {room} of its {} blocks fit on the card at once; \
             launch no more than that, and give each a loop over the work",
            shape.blocks()
        ));
    }
    let most = function
        .max_threads
        .map(|block| Shape { block, ..shape }.block_threads());
    if let Some(most) = most.filter(|&most| threads > most) {
        return Err(format!(
            "the launch bounds of `{name}` allow {most} threads a block, not {threads}"
        ));
    }
    match function.required_threads {
        Some(block) if block != shape.block => {
            Err(format!("`{name}` requires blocks of {block:?}"))
        }
        _ if room == 0 && block.registers > 0 => Err(format!(
            "cannot launch `{name}`: {threads} threads of {} registers each do not fit in the {} of \
             an SM; use a smaller block, or declare it with `__launch_bounds__({threads})`",
            block.registers,
            Card::REGISTERS
        )),
        _ => Ok(room),
    }
}
