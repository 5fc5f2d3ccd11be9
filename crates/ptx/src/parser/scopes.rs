//! Resolves names through a function's nested scopes, and numbers the registers that are used.

use std::collections::HashMap;

use crate::{Param, Reg, Symbol, Type};

/// What a name in a function stands for.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    Register(Reg),
    Param(Param),
    Local(u32),
    Symbol(Symbol),
}

/// The scopes that are open, innermost last.
#[derive(Default)]
pub(super) struct Scopes<'a> {
    open: Vec<Scope<'a>>,
    /// The type of each register so far.
    pub(super) registers: Vec<Type>,
}

#[derive(Default)]
struct Scope<'a> {
    bindings: HashMap<&'a str, Binding>,
    /// A register is numbered at its first use, so `%r<4000000000>` costs nothing.
    single_registers: HashMap<&'a str, Type>,
    register_ranges: HashMap<&'a str, (Type, u32)>,
    /// The top of the parameter frame when it opened.
    param_top: u32,
}

impl<'a> Scopes<'a> {
    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn open(&mut self, param_top: u32) {
        self.open.push(Scope {
            param_top,
            ..Scope::default()
        });
    }

    /// Closes the innermost scope, and gives back the `param_top` that it opened with.
    pub(super) fn close(&mut self) -> u32 {
        self.open.pop().map_or(0, |scope| scope.param_top)
    }

    /// The registers of the open scopes that have been used.
    pub(super) fn named_registers(&self) -> HashMap<&'a str, Reg> {
        let bindings = self.open.iter().flat_map(|scope| &scope.bindings);
        let registers = bindings.filter_map(|(&name, binding)| match binding {
            Binding::Register(register) => Some((name, *register)),
            _ => None,
        });
        registers.collect()
    }

    pub(super) fn bind(&mut self, name: &'a str, binding: Binding) {
        if let Some(scope) = self.open.last_mut() {
            scope.bindings.insert(name, binding);
        }
    }

    /// Declares `name`, or with a count, `name0` and onwards.
    pub(super) fn declare_registers(&mut self, name: &'a str, ty: Type, count: Option<u32>) {
        let Some(scope) = self.open.last_mut() else {
            return;
        };
        match count {
            Some(count) => drop(scope.register_ranges.insert(name, (ty, count))),
            None => drop(scope.single_registers.insert(name, ty)),
        }
    }

    /// A register that has no name in the text.
    pub(super) fn fresh_register(&mut self, ty: Type) -> Reg {
        self.registers.push(ty);
        Reg(self.registers.len() as u32 - 1)
    }

    pub(super) fn resolve(&mut self, name: &'a str) -> Option<Binding> {
        for depth in (0..self.open.len()).rev() {
            if let Some(&binding) = self.open[depth].bindings.get(name) {
                return Some(binding);
            }
            if let Some(ty) = self.open[depth].register_type(name) {
                let binding = Binding::Register(self.fresh_register(ty));
                self.open[depth].bindings.insert(name, binding);
                return Some(binding);
            }
        }
        None
    }
}

impl Scope<'_> {
    fn register_type(&self, name: &str) -> Option<Type> {
        self.single_registers.get(name).copied().or_else(|| {
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let &(ty, count) = self.register_ranges.get(stem)?;
            (name[stem.len()..].parse::<u32>().ok()? < count).then_some(ty)
        })
    }
}
