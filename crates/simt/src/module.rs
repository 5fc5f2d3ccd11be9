//! A module that has been loaded: its variables in memory, and its kernels lowered as they are needed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ptx::{FunctionId, Space, Symbol};

use crate::kernel::Kernel;
use crate::lower::{Arithmetic, Externs, lower};
use crate::memory::states::State;
use crate::memory::{Buffer, Memory, Name, address};
use crate::{LaunchError, MemoryError};

pub(crate) struct Loaded {
    pub(crate) module: Arc<ptx::Module>,
    /// The address of each variable that is in global or constant memory.
    addresses: Vec<Option<u64>>,
    /// The symbols of the variables whose memory is another's to initialise.
    placed: HashSet<String>,
    kernels: HashMap<(FunctionId, Arithmetic), Arc<Kernel>>,
}

impl Loaded {
    /// `placed` gives the addresses of variables that have their memory and their values already.
    pub(crate) fn new(
        module: Arc<ptx::Module>,
        placed: &HashMap<String, u64>,
        memory: &mut Memory,
    ) -> Result<Self, MemoryError> {
        let mut addresses = Vec::new();
        for variable in &module.variables {
            let name = Name::variable(&variable.source_name(), variable.shape.as_ref());
            let has_room_here = variable.space != Space::Shared && !variable.is_extern;
            let room = || {
                placed
                    .get(&variable.name)
                    .map_or_else(|| memory.allocate(name, variable.size), |&at| Ok(at))
            };
            addresses.push(has_room_here.then(room).transpose()?);
        }
        let loaded = Self {
            module,
            addresses,
            placed: placed.keys().cloned().collect(),
            kernels: HashMap::new(),
        };
        loaded.reset_variables(memory)?;
        Ok(loaded)
    }

    /// Gives every variable its initial value.
    pub(crate) fn reset_variables(&self, memory: &mut Memory) -> Result<(), MemoryError> {
        for (variable, address) in self
            .variables()
            .filter(|(it, _)| !self.placed.contains(&it.name))
        {
            let (buffer, _) = memory.range_mut(address, 0)?;
            buffer.is_constant = variable.space == Space::Const;
            buffer.fill(0, variable.size as usize, 0, State::DEFINED);
            buffer.write(0, &variable.init);
            for relocation in &variable.relocations {
                let target = match relocation.symbol {
                    Symbol::Variable(id) => self.addresses[id.0 as usize].unwrap_or(0),
                    Symbol::Function(id) => address::of_function(id),
                };
                let bytes = (target.wrapping_add_signed(relocation.addend) >> relocation.shift)
                    .to_le_bytes();
                buffer.write(relocation.offset as u32, &bytes[..relocation.size.into()]);
            }
        }
        Ok(())
    }

    /// The variables that are in global or constant memory, with their addresses.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (&ptx::Variable, u64)> {
        let all = self.module.variables.iter().zip(&self.addresses);
        all.filter_map(|(variable, address)| Some((variable, (*address)?)))
    }

    /// The entry point whose symbol is `name`. On the host it need not be a kernel.
    pub(crate) fn find(&self, name: &str, externs: Externs) -> Result<FunctionId, LaunchError> {
        let index = self.module.functions.iter().position(|function| {
            function.name == name
                && function.is_defined
                && (function.is_kernel || externs == Externs::Host)
        });
        let id = index.map(|index| FunctionId(index as u32));
        id.ok_or_else(|| LaunchError::Invalid(format!("the module has no kernel `{name}`")))
    }

    pub(crate) fn kernel(
        &mut self,
        id: FunctionId,
        externs: Externs,
        arithmetic: Arithmetic,
    ) -> Result<Arc<Kernel>, LaunchError> {
        let key = (id, arithmetic);
        if !self.kernels.contains_key(&key) {
            let kernel = lower(&self.module, &self.addresses, id, externs, arithmetic)?;
            self.kernels.insert(key, Arc::new(kernel));
        }
        Ok(Arc::clone(&self.kernels[&key]))
    }

    /// Lays out a function's arguments as its parameters are.
    pub(crate) fn pack(&self, id: FunctionId, arguments: &[&[u8]]) -> Result<Buffer, LaunchError> {
        let function = self.module.function(id);
        let given: Vec<_> = arguments.iter().map(|bytes| bytes.len()).collect();
        let wanted: Vec<_> = function
            .params
            .iter()
            .map(|param| param.size as usize)
            .collect();
        if given != wanted {
            let name = function.source_name();
            return Err(LaunchError::Invalid(format!(
                "`{name}` takes arguments of {wanted:?} bytes, and was given {given:?}"
            )));
        }
        let size = function.parameter_bytes();
        let mut buffer = Buffer::new(Name::variable("the arguments", None), size, false);
        for (param, bytes) in function.params.iter().zip(arguments) {
            buffer.write(param.offset, bytes);
        }
        Ok(buffer)
    }
}
