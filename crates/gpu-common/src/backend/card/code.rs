//! A CUBIN that has been loaded on the card.

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::rc::Rc;

use cuda_runtime::Stream;
use cudarc::driver::{result as cuda, sys};

use super::driver::{Context, Explain};
use crate::backend::Code;
use crate::{Argument, Card, Error, Result, Shape, Slice};

pub(super) struct Loaded {
    context: Rc<Context>,
    module: sys::CUmodule,
    /// Each kernel, with the bytes of its static shared memory.
    kernels: HashMap<String, (sys::CUfunction, u32)>,
    /// Each variable, with its initial contents.
    variables: Vec<(Slice<u8>, Vec<u8>)>,
}

impl Loaded {
    pub(super) fn new(context: &Rc<Context>, program: &ptx::Module, cubin: &[u8]) -> Result<Self> {
        // SAFETY: the image is a whole CUBIN, from NVRTC or from a cache entry whose checksum held.
        let module = unsafe { cuda::module::load_data(cubin.as_ptr().cast()) }.explain()?;
        let (kernels, variables) = Default::default();
        let mut loaded = Self {
            context: Rc::clone(context),
            module,
            kernels,
            variables,
        };

        for (id, kernel) in program.kernels() {
            // SAFETY: the module is live.
            let function =
                unsafe { cuda::module::get_function(module, c_name(&kernel.name)) }.explain()?;
            let shared = program.static_shared_size(id) as u32;
            loaded
                .kernels
                .insert(kernel.name.clone(), (function, shared));
        }
        for variable in program
            .variables
            .iter()
            .filter(|it| it.space != ptx::Space::Shared)
        {
            // The assembler drops variables that nothing uses.
            let Some(memory) = loaded.variable(&variable.name) else {
                continue;
            };
            let mut initial = vec![0_u8; memory.len()];
            // SAFETY: the call writes `initial.len()` bytes before it returns.
            unsafe { cuda::memcpy_dtoh_sync(&mut initial, memory.address()) }.explain()?;
            loaded.variables.push((memory, initial));
        }
        Ok(loaded)
    }
}

impl Code for Loaded {
    fn launch(
        &self,
        symbol: &str,
        shape: &Shape,
        arguments: &[&dyn Argument],
        stream: Stream,
        is_cooperative: bool,
    ) -> Result<()> {
        let Some(&(function, static_shared)) = self.kernels.get(symbol) else {
            return Err(Error::Signature(format!("there is no kernel `{symbol}`")));
        };
        if static_shared + shape.shared_bytes > Card::DEFAULT_SHARED_BYTES {
            let limit = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the function's module is live.
            unsafe {
                cuda::function::set_function_attribute(function, limit, shape.shared_bytes as i32)
            }
            .explain()?;
        }
        let stream = self.context.stream(stream)?;
        let pointer = |argument: &&dyn Argument| argument.bytes().as_ptr().cast_mut().cast();
        let mut pointers: Vec<*mut c_void> = arguments.iter().map(pointer).collect();
        let (grid, block) = (shape.grid.0.into(), shape.block.0.into());
        let launch = if is_cooperative {
            cuda::launch_cooperative_kernel
        } else {
            cuda::launch_kernel
        };
        // SAFETY: the arguments have been checked against the kernel's parameters in number and
        // size. The driver only reads them, and does so before it returns.
        unsafe {
            launch(
                function,
                grid,
                block,
                shape.shared_bytes,
                stream,
                &mut pointers,
            )
        }
        .explain()
    }

    fn variable(&self, symbol: &str) -> Option<Slice<u8>> {
        // SAFETY: the module is live.
        let (address, size) =
            unsafe { cuda::module::get_global(self.module, c_name(symbol)) }.ok()?;
        Some(Slice::from_raw(address, size))
    }

    fn reset_variables(&self) -> Result<()> {
        self.variables.iter().try_for_each(|(memory, initial)| {
            // SAFETY: the call reads `initial.len()` bytes before it returns.
            unsafe { cuda::memcpy_htod_sync(memory.address(), initial) }.explain()
        })
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        _ = cuda::ctx::synchronize();
        // SAFETY: none of the module's kernels is running, and its handles go with `self`.
        _ = unsafe { cuda::module::unload(self.module) };
    }
}

fn c_name(symbol: &str) -> CString {
    CString::new(symbol).unwrap_or_default()
}
