//! A module and what it declares: functions, variables and source locations.

use std::collections::BTreeSet;

use super::names;
use crate::{AtomicOp, Operand, Ordering, Reg, Scope, Shape, Special};
use crate::{
    FunctionId, Instruction, InstructionKind, LocationId, Param, Space, Symbol, Type, VariableId,
};

/// One PTX file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Module {
    /// The architecture in `.target`: 75 for `sm_75`.
    pub target: u32,
    /// Whether `.target` says `debug`, as it does under `-G`.
    pub is_debug: bool,
    /// Kernels and device functions, with those that are only declared, such as `vprintf`.
    pub functions: Vec<Function>,
    /// Every global, constant and shared variable, wherever it was declared.
    pub variables: Vec<Variable>,
    /// The paths of the source files.
    pub files: Vec<String>,
    /// Every distinct source location.
    pub locations: Vec<Location>,
}

impl Module {
    /// The function with this id.
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    /// The variable with this id.
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0 as usize]
    }

    /// The location with this id.
    pub fn location(&self, id: LocationId) -> &Location {
        &self.locations[id.0 as usize]
    }

    /// The functions that the host can launch.
    pub fn kernels(&self) -> impl Iterator<Item = (FunctionId, &Function)> {
        let all = (0..).map(FunctionId).zip(&self.functions);
        all.filter(|(_, function)| function.is_kernel && function.is_defined)
    }

    /// `root` and every function it may call, directly or through a pointer that it can reach.
    pub fn reachable_functions(&self, root: FunctionId) -> Vec<FunctionId> {
        self.reachable(root).0.into_iter().collect()
    }

    /// The variables that `root`, or any function it may call, can reach.
    pub fn reachable_variables(&self, root: FunctionId) -> Vec<VariableId> {
        self.reachable(root).1.into_iter().collect()
    }

    /// The bytes of `__shared__` variables that a block of `kernel` needs, with their padding.
    pub fn static_shared_size(&self, kernel: FunctionId) -> u64 {
        let variables = self.reachable_variables(kernel).into_iter();
        variables
            .map(|id| self.variable(id))
            .filter(|variable| variable.space == Space::Shared && !variable.is_extern)
            .fold(0, |end: u64, variable| {
                end.next_multiple_of(variable.align.into()) + variable.size
            })
    }

    /// Whether `kernel`, or any function it may call, reads this special register.
    pub fn reads_special(&self, kernel: FunctionId, special: Special) -> bool {
        self.reaches(kernel, |kind| {
            matches!(kind, InstructionKind::Compute(compute) if compute.src.contains(&Operand::Special(special)))
        })
    }

    /// Whether `kernel` may wait for its whole grid, and so needs a cooperative launch.
    ///
    /// `this_grid()` only looks up the barrier. `sync()` also arrives at it, by a releasing addition.
    pub fn has_grid_barrier(&self, kernel: FunctionId) -> bool {
        let arrives = |kind: &InstructionKind| matches!(kind, InstructionKind::Atomic(it) if (it.op, it.ordering, it.scope) == (AtomicOp::Add, Ordering::Release, Scope::Gpu));
        self.reads_special(kernel, Special::GridBarrierLow) && self.reaches(kernel, arrives)
    }

    fn reaches(&self, root: FunctionId, is_wanted: impl Fn(&InstructionKind) -> bool) -> bool {
        let functions = self.reachable_functions(root).into_iter();
        functions
            .flat_map(|id| &self.function(id).body)
            .any(|instruction| is_wanted(&instruction.kind))
    }

    fn reachable(&self, root: FunctionId) -> (BTreeSet<FunctionId>, BTreeSet<VariableId>) {
        let (mut functions, mut variables) = (BTreeSet::new(), BTreeSet::new());
        let mut pending = vec![Symbol::Function(root)];
        while let Some(symbol) = pending.pop() {
            match symbol {
                // Taking a kernel's address launches it at most: it runs as a grid of its own.
                Symbol::Function(id) if id != root && self.function(id).is_kernel => {}
                Symbol::Function(id) if functions.insert(id) => {
                    pending.extend(&self.function(id).symbols);
                }
                Symbol::Variable(id) if variables.insert(id) => {
                    pending.extend(self.variable(id).relocations.iter().map(|r| r.symbol));
                }
                _ => {}
            }
        }
        (functions, variables)
    }
}

/// A kernel or a device function.
///
/// Each call of it has two frames a thread. The *parameter frame* holds its parameters from offset
/// 0, then its results, then the arguments and results of the calls that it makes. The *local
/// frame* holds its `.local` variables.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// The symbol, mangled unless it is `extern "C"`.
    pub name: String,
    /// Whether it is an `.entry`.
    pub is_kernel: bool,
    /// Whether this module holds its body.
    pub is_defined: bool,
    /// Its parameters, in order.
    pub params: Vec<Param>,
    /// What the source calls them: one each, empty if unnamed. Only `-G` says; otherwise none.
    pub param_names: Vec<String>,
    /// For a kernel that has those names, the types that go with them.
    pub param_shapes: Vec<Option<Shape>>,
    /// What it returns: one value at most, from CUDA C++.
    pub results: Vec<Param>,
    /// The size of the local frame in bytes.
    pub local_frame_size: u32,
    /// The source's variables in the local frame, by rising offset. Only `-G` names them.
    pub locals: Vec<LocalVariable>,
    /// The source's variables that registers hold. Only `-G` says.
    pub register_variables: Vec<RegisterVariable>,
    /// The type of each [`Reg`] that the body uses.
    pub registers: Vec<Type>,
    /// The instructions. A defined function's last one is always an unguarded `Return`.
    pub body: Vec<Instruction>,
    /// The functions and variables that the body names, each once.
    pub symbols: Vec<Symbol>,
    /// `.maxntid`, from `__launch_bounds__`: the product bounds the threads of a block.
    pub max_threads: Option<[u32; 3]>,
    /// `.reqntid`: the one block shape allowed.
    pub required_threads: Option<[u32; 3]>,
    /// Where its definition begins.
    pub location: Option<LocationId>,
}

impl Function {
    /// The name as written in the source, without parameters: `ns::scan<32>`.
    pub fn source_name(&self) -> String {
        names::qualified(&self.name)
    }

    /// The bytes that its parameters take in the parameter frame.
    pub fn parameter_bytes(&self) -> u32 {
        self.params.last().map_or(0, |last| last.offset + last.size)
    }

    /// The first thing in the body that has no typed form, by name, with its instruction.
    pub fn first_unsupported(&self) -> Option<(&str, &Instruction)> {
        self.body
            .iter()
            .find_map(|instruction| match &instruction.kind {
                InstructionKind::Unsupported { name, .. } => Some((name.as_str(), instruction)),
                _ => None,
            })
    }
}

/// A variable in global, constant or shared memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The symbol.
    pub name: String,
    /// `Global`, `Const` or `Shared`.
    pub space: Space,
    /// Whether it is `.extern`. In shared memory that is the dynamic array, whose `size` is 0.
    pub is_extern: bool,
    /// Whether it is `__managed__`, and so the host's too.
    pub is_managed: bool,
    /// Its size in bytes, below 2⁴⁰. Check it against a limit before allocating.
    pub size: u64,
    /// Its alignment in bytes: a power of two.
    pub align: u32,
    /// Its first bytes, `size` at most. The rest are zero, or undefined in shared memory.
    pub init: Vec<u8>,
    /// The addresses to write over `init` once they are known. Each lies inside `init`.
    pub relocations: Vec<Relocation>,
    /// How the source divides it into elements. Only `-G` says. For a `__shared__` variable inside
    /// a function, NVRTC needs a [`SHAPE_WITNESS`](crate::SHAPE_WITNESS).
    pub shape: Option<Shape>,
}

impl Variable {
    /// The name as written in the source, without the function or namespace around it.
    pub fn source_name(&self) -> String {
        names::unqualified(&self.name)
    }
}

/// Part of an initialiser that holds an address: `size` bytes of `(address + addend) >> shift`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Where the bytes go in the variable.
    pub offset: u64,
    /// How many bytes: 8, unless a packed struct spells the address out byte by byte.
    pub size: u8,
    /// How many low bits to drop: below 64.
    pub shift: u8,
    /// Whose address.
    pub symbol: Symbol,
    /// Whether it is the generic address, rather than the one in the symbol's own space.
    pub generic: bool,
    /// Added to the address.
    pub addend: i64,
}

/// A variable of the source that lives in a local frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalVariable {
    /// Its name in the source.
    pub name: String,
    /// Where it starts in the frame.
    pub offset: u32,
    /// Its size in bytes. It lies inside the frame.
    pub size: u32,
    /// How it divides into elements.
    pub shape: Shape,
    /// Where it comes from.
    pub declared: Declared,
}

/// A variable of the source that lives in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegisterVariable {
    /// Its name in the source.
    pub name: String,
    /// Those that hold it at one time or another. Each assignment writes one.
    pub registers: Vec<Reg>,
    /// Its type.
    pub shape: Option<Shape>,
    /// Where it comes from.
    pub declared: Declared,
}

/// Where the source declares a variable, which may be in a function that was inlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    /// The function's bare name.
    pub function: String,
    /// An index into [`Module::files`].
    pub file: Option<u32>,
    /// Whether it is one of the function's parameters.
    pub is_parameter: bool,
}

/// A place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// An index into [`Module::files`].
    pub file: u32,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1, or 0 if unknown.
    pub column: u32,
    /// The call that this code was inlined into. It always has a lower id, so chains end.
    pub inlined_at: Option<LocationId>,
}
