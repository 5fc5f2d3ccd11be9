//! What each kernel takes of an SM, as the assembler reports it. No card is needed.
//!
//! ```text
//! ptxas info    : Compiling entry function '_Z4blurPf' for 'sm_90'
//! ptxas info    : Function properties for _Z4blurPf
//! ptxas         .     8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
//! ptxas info    : Used 32 registers, used 1 barriers, 1024 bytes smem
//! ```

use diagnostic::{Error, Result};

use crate::{Compiler, CompilerChoice, Source, Target, compile};

/// The resources of one kernel, compiled for one kind of card.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelUsage {
    /// Its name in the source.
    pub name: String,
    /// Its name in the PTX.
    pub symbol: String,
    /// The registers of each thread. Clang makes no machine code, and so cannot count them.
    pub registers: Option<u32>,
    /// The static shared memory of each block.
    pub shared_bytes: u32,
    /// What a thread stores in local memory for want of registers.
    pub spilled_bytes: u32,
    /// The most threads that its `__launch_bounds__` allow in a block.
    pub max_threads: Option<u64>,
}

impl KernelUsage {
    /// Compiles `source` for a compute capability, 90 for 9.0, and lists its kernels.
    pub fn all_in(compiler: CompilerChoice, source: &Source, capability: u32) -> Result<Vec<Self>> {
        if let Compiler::Clang(_) = compiler.find()? {
            let program = compile(compiler, source, Target::Optimized(capability))?.program()?;
            let usage = |(id, kernel)| Self {
                shared_bytes: program
                    .static_shared_size(id)
                    .try_into()
                    .unwrap_or(u32::MAX),
                ..Self::declared(kernel)
            };
            return Ok(program.kernels().map(usage).collect());
        }
        let mut compiled = compile(compiler, source, Target::Card(capability))?;
        if !compiled.log.contains("ptxas info") {
            // Beside a driver, NVRTC keeps a cache of its own, and says nothing of what it finds there.
            let afresh = source.clone().with_option("--no-cache");
            compiled = compile(compiler, &afresh, Target::Card(capability))?;
        }
        let program = compiled.program()?;
        let usage = |(_, kernel)| Self::read(kernel, &compiled.log);
        program.kernels().map(usage).collect()
    }

    /// What the PTX alone says.
    fn declared(kernel: &ptx::Function) -> Self {
        Self {
            name: kernel.source_name(),
            symbol: kernel.name.clone(),
            registers: None,
            shared_bytes: 0,
            spilled_bytes: 0,
            max_threads: kernel
                .max_threads
                .map(|extents| extents.into_iter().map(u64::from).product()),
        }
    }

    pub(crate) fn read(kernel: &ptx::Function, log: &str) -> Result<Self> {
        let (name, symbol) = (kernel.source_name(), &kernel.name);
        let mut entries = log.split("Compiling entry function ");
        let entry = entries.find(|entry| entry.starts_with(&format!("'{symbol}'")));
        let figure = |unit| number_before(unit, entry?);
        let registers = figure(" registers").ok_or_else(|| {
            Error::Setup(format!(
                "the compiler did not say how many registers `{name}` uses; \
                 run `gpulab doctor --fetch` for one that does"
            ))
        })?;
        Ok(Self {
            registers: Some(registers),
            shared_bytes: figure(" bytes smem").unwrap_or(0),
            spilled_bytes: figure(" bytes spill stores").unwrap_or(0),
            ..Self::declared(kernel)
        })
    }
}

fn number_before(unit: &str, text: &str) -> Option<u32> {
    let (before, _) = text.split_once(unit)?;
    before.rsplit(' ').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const KERNELS: &str = "
        __global__ void tile(float* out) {
            __shared__ float values[300];
            values[threadIdx.x] = out[0];
            __syncthreads();
            out[threadIdx.x] = values[299 - threadIdx.x];
        }
        __global__ void __launch_bounds__(1024) tile_hungry(volatile float* data) {
            float values[100];
            for (int i = 0; i < 100; i++) values[i] = data[i];
            for (int i = 0; i < 100; i++) data[i] = values[i];
        }";

    #[test]
    fn each_kernel_gets_its_own_figures() {
        for capability in [75, 90] {
            let source = Source::from_text("two.cu", KERNELS);
            let kernels = KernelUsage::all_in(CompilerChoice::Auto, &source, capability).unwrap();
            let [tile, hungry] = &kernels[..] else {
                panic!("{kernels:?}")
            };
            assert_eq!(
                (tile.shared_bytes, tile.spilled_bytes, tile.max_threads),
                (1200, 0, None)
            );
            assert!((4..32).contains(&tile.registers.unwrap()), "{tile:?}");
            // 1,024 threads can have no more than 64 of the 65,536 registers each.
            assert!(
                (32..=64).contains(&hungry.registers.unwrap()) && hungry.spilled_bytes > 0,
                "{hungry:?}"
            );
            assert_eq!((hungry.shared_bytes, hungry.max_threads), (0, Some(1024)));
        }
    }
}
