//! A process's device code. Each file's is read and loaded only when it is first needed.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use cuda_compile::native::DeviceCode;
use cuda_runtime::{Kernel, Slice, Variable};
use diagnostic::{Error, Result};
use simt::{Machine, ModuleId};

use super::process::Process;
use super::wire::Request;

/// What the process has registered, by the addresses that it gave.
#[derive(Default)]
pub(super) struct Units {
    /// Each file's code, and whether it is linked with the other relocatable ones.
    codes: BTreeMap<u64, bool>,
    /// By the address of a kernel's stub, or of a variable's shadow on the host.
    symbols: BTreeMap<u64, Symbol>,
    /// For each `__managed__` variable, the address of the pointer through which the host reaches it.
    managed: Vec<(u64, Symbol)>,
    loaded: HashMap<u64, Rc<Unit>>,
    kernels: HashMap<u64, (Rc<Unit>, Rc<Kernel>)>,
}

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub(super) code: u64,
    /// The address of its name in the PTX.
    pub(super) name: u64,
    /// 0 for a kernel.
    pub(super) bytes: u64,
}

/// One file's code, or several's that are linked, on the simulator.
pub(super) struct Unit {
    pub(super) code: DeviceCode,
    pub(super) module: ModuleId,
    /// The addresses of the user's own variables, by symbol.
    pub(super) variables: HashMap<String, u64>,
    program: Arc<ptx::Module>,
    kernels: HashMap<String, Rc<Kernel>>,
}

/// What loading needs.
pub(super) struct Loading<'a> {
    pub(super) process: &'a Process,
    pub(super) machine: &'a mut Machine,
    pub(super) is_optimized: bool,
    /// Gives memory that the process has mapped too, for a label and a size.
    pub(super) share: &'a mut dyn FnMut(&mut Machine, &str, u64) -> Result<u64>,
}

impl Units {
    /// Takes note of a request that describes code, and tells whether it is one.
    pub(super) fn register(&mut self, request: &Request) -> bool {
        match (request.name(), request.arguments()) {
            ("add_code", &[code, is_relocatable]) => {
                _ = self.codes.insert(code, is_relocatable != 0)
            }
            // Several files may instantiate one template, and any of their kernels will do.
            ("add_symbol", &[code, address, name, bytes]) => {
                self.symbols
                    .entry(address)
                    .or_insert(Symbol { code, name, bytes });
            }
            ("add_managed", &[code, pointer, name]) => self.managed.push((
                pointer,
                Symbol {
                    code,
                    name,
                    bytes: 0,
                },
            )),
            _ => return false,
        }
        true
    }

    /// The kernel whose stub is at `address`, or the variable whose shadow is around it, with how
    /// far into that it is.
    pub(super) fn symbol_at(&self, address: u64) -> Option<(Symbol, u64)> {
        let (&start, &symbol) = self.symbols.range(..=address).next_back()?;
        (address - start < symbol.bytes.max(1)).then_some((symbol, address - start))
    }

    /// Gives the process the address of each `__managed__` variable that it has yet to be given,
    /// and lists those.
    pub(super) fn place_managed(&mut self, loading: &mut Loading) -> Result<Vec<Variable>> {
        let managed = std::mem::take(&mut self.managed);
        let place = |(pointer, symbol): (u64, Symbol)| {
            let variable = self.variable(symbol, 0, loading)?;
            let address = variable.as_ref().map_or(0, |it| it.memory.address());
            loading
                .process
                .write(pointer, &address.to_le_bytes())
                .map_err(unreadable)?;
            Ok(variable)
        };

        managed
            .into_iter()
            .map(place)
            .filter_map(Result::transpose)
            .collect()
    }

    pub(super) fn variable_at(
        &mut self,
        address: u64,
        loading: &mut Loading,
    ) -> Result<Option<Variable>> {
        match self.symbol_at(address) {
            Some((symbol, offset)) if symbol.bytes > 0 => self.variable(symbol, offset, loading),
            _ => Ok(None),
        }
    }

    pub(super) fn kernel_at(
        &mut self,
        address: u64,
        loading: &mut Loading,
    ) -> Result<Option<(Rc<Unit>, Rc<Kernel>)>> {
        if let (None, Some(&symbol)) = (self.kernels.get(&address), self.symbols.get(&address)) {
            let unit = self.load(symbol.code, loading)?;
            let kernel = unit
                .kernels
                .get(&loading.process.string(symbol.name).map_err(unreadable)?)
                .cloned();
            self.kernels
                .extend(kernel.map(|kernel| (address, (unit, kernel))));
        }
        Ok(self.kernels.get(&address).cloned())
    }

    fn variable(
        &mut self,
        symbol: Symbol,
        offset: u64,
        loading: &mut Loading,
    ) -> Result<Option<Variable>> {
        let unit = self.load(symbol.code, loading)?;
        let name = loading.process.string(symbol.name).map_err(unreadable)?;
        let variable = unit.program.variables.iter().find(|it| it.name == name);
        Ok(variable
            .zip(unit.variables.get(&name))
            .map(|(variable, &address)| Variable {
                label: variable.source_name(),
                memory: Slice::from_raw(address, variable.size as usize),
                offset,
            }))
    }

    fn load(&mut self, code: u64, loading: &mut Loading) -> Result<Rc<Unit>> {
        if let Some(unit) = self.loaded.get(&code) {
            return Ok(Rc::clone(unit));
        }
        let process = loading.process;
        let file_of = |code| {
            process
                .mapped_at(code)
                .map(|it| it.file)
                .unwrap_or_default()
        };
        let (file, is_relocatable) = (file_of(code), |code| self.codes.get(&code) == Some(&true));
        let is_linked = |&other: &u64| {
            other == code || is_relocatable(code) && is_relocatable(other) && file_of(other) == file
        };
        let parts: Vec<u64> = self.codes.keys().copied().filter(is_linked).collect();
        let read = |&part: &u64| {
            DeviceCode::read(part, &file, &|address, bytes| process.read(address, bytes))
        };
        let device_code = DeviceCode::link(parts.iter().map(read).collect::<Result<_>>()?);

        let symbols = self
            .symbols
            .values()
            .filter(|it| it.bytes > 0 && parts.contains(&it.code));
        let names = symbols
            .map(|it| process.string(it.name).map_err(unreadable))
            .collect::<Result<_>>()?;
        let unit = Rc::new(Unit::load(device_code, names, loading)?);
        self.loaded
            .extend(parts.into_iter().map(|part| (part, Rc::clone(&unit))));
        Ok(unit)
    }
}

impl Unit {
    /// `names` are the symbols of the variables that the process has registered.
    fn load(code: DeviceCode, names: Vec<String>, loading: &mut Loading) -> Result<Self> {
        let Loading {
            machine,
            share,
            is_optimized,
            ..
        } = loading;
        let unloadable = |error: simt::MemoryError| Error::Launch(error.to_string());
        let program = Arc::new(code.program(*is_optimized)?);
        let mut variables = HashMap::new();
        for variable in program
            .variables
            .iter()
            .filter(|it| it.is_managed && !it.is_extern)
        {
            let address = share(machine, &variable.source_name(), variable.size)?;
            machine.write(address, &variable.init).map_err(unloadable)?;
            variables.insert(variable.name.clone(), address);
        }
        let module = machine
            .load_onto(Arc::clone(&program), &variables)
            .map_err(unloadable)?;
        variables.extend(
            names
                .into_iter()
                .filter_map(|name| Some((name.clone(), machine.variable(module, &name)?.0))),
        );
        let kernels = Kernel::all_in(&program)
            .into_iter()
            .map(|it| (it.symbol.clone(), Rc::new(it)));
        Ok(Self {
            code,
            module,
            variables,
            kernels: kernels.collect(),
            program,
        })
    }
}

fn unreadable(error: std::io::Error) -> Error {
    Error::Setup(format!("cannot reach the program's memory: {error}"))
}
