//! A kernel's signature, and the checks that a launch must pass.
//!
//! The driver takes a launch's arguments on trust, and a wrong one corrupts memory in silence.

use diagnostic::{Error, Result, text};

use crate::{Argument, ArgumentKind, Dim3, Properties, Shape};

/// A kernel of a loaded program.
pub struct Kernel {
    /// The name in the source.
    pub name: String,
    /// The name in the PTX.
    pub symbol: String,
    /// What the source calls its parameters, where that is known.
    pub parameter_names: Vec<String>,
    /// Whether it may wait for its whole grid, and so needs a cooperative launch.
    pub has_grid_barrier: bool,
    pub(crate) parameters: Vec<ptx::Param>,
    pub(crate) static_shared_bytes: u64,
    /// From `__launch_bounds__`.
    pub(crate) max_threads: Option<u64>,
}

impl Kernel {
    /// The kernels that `program` defines.
    pub fn all_in(program: &ptx::Module) -> Vec<Self> {
        let kernel = |(id, function): (ptx::FunctionId, &ptx::Function)| Self {
            name: function.source_name(),
            symbol: function.name.clone(),
            parameter_names: function.param_names.clone(),
            has_grid_barrier: program.has_grid_barrier(id),
            parameters: function.params.clone(),
            static_shared_bytes: program.static_shared_size(id),
            max_threads: function.max_threads.map(|extents| Dim3(extents).volume()),
        };
        program.kernels().map(kernel).collect()
    }

    /// Checks that the arguments fit the parameters in number, kind and size.
    pub fn check_arguments(&self, arguments: &[&dyn Argument]) -> Result<()> {
        let name = &self.name;
        if arguments.len() != self.parameters.len() {
            return Err(Error::Signature(format!(
                "`{name}` takes {} arguments, but it is launched with {}; make the two agree",
                self.parameters.len(),
                arguments.len()
            )));
        }
        for (index, (parameter, argument)) in self.parameters.iter().zip(arguments).enumerate() {
            let wanted = (kind_of(parameter, argument.kind()), parameter.size as usize);
            let given = (argument.kind(), argument.bytes().len());
            if wanted != given {
                return Err(Error::Signature(format!(
                    "parameter {} of `{name}` is {}, but it is launched with {}; make the two agree",
                    index + 1,
                    wanted.0.describe(wanted.1),
                    given.0.describe(given.1)
                )));
            }
        }
        Ok(())
    }

    /// Checks that the device can make a launch of this shape.
    pub fn check_shape(&self, shape: &Shape, device: &Properties) -> Result<()> {
        let checked = shape
            .check()
            .and_then(|()| self.check_resources(shape, device));
        checked.map_err(|reason| Error::Launch(format!("cannot launch `{}`: {reason}", self.name)))
    }

    fn check_resources(&self, shape: &Shape, device: &Properties) -> Result<(), String> {
        let threads = shape.block.volume();
        if let Some(bound) = self.max_threads.filter(|&bound| threads > bound) {
            return Err(format!(
                "its __launch_bounds__ allow {bound} threads in a block, not {threads}; \
                 raise them, or use a smaller block"
            ));
        }
        let shared = self.static_shared_bytes + u64::from(shape.shared_bytes);
        if shared > device.shared_bytes_per_block {
            return Err(format!(
                "a block needs {} bytes of shared memory, and this device allows {}; use less",
                text::count(shared),
                text::count(device.shared_bytes_per_block)
            ));
        }
        Ok(())
    }
}

/// Some compilers declare every scalar as untyped bits, which any number of that size may fill.
fn kind_of(parameter: &ptx::Param, given: ArgumentKind) -> ArgumentKind {
    let untyped = matches!(parameter.ty, ptx::Type::B32 | ptx::Type::B64);
    if parameter.is_array {
        ArgumentKind::Struct
    } else if parameter.ty.is_float() || (untyped && given == ArgumentKind::Float) {
        ArgumentKind::Float
    } else {
        ArgumentKind::Integer
    }
}
