//! The module as it is being read, and the declaring of its variables.

use std::collections::HashMap;

use super::declaration::{self, Declaration};
use super::initialiser;
use super::lexer::Lexer;
use super::locations::Locations;
use super::sections::Sections;
use crate::{FunctionId, Module, Reg, Space, Symbol, Variable, VariableId};

/// A module so far, with the names that its later statements may use.
#[derive(Default)]
pub(super) struct ModuleBuilder<'a> {
    pub(super) module: Module,
    pub(super) symbols: HashMap<&'a str, Symbol>,

    pub(super) homes: Homes<'a>,
    pub(super) locations: Locations,
    pub(super) sections: Sections<'a>,
}

/// What the names in the debug information stand for.
#[derive(Default)]
pub(super) struct Homes<'a> {
    /// Those inside functions included.
    pub(super) variables: HashMap<&'a str, Home>,
    pub(super) registers: HashMap<FunctionId, HashMap<&'a str, Reg>>,
    /// Each label's function, and the index of its instruction there.
    pub(super) labels: HashMap<&'a str, (FunctionId, usize)>,
}

/// Where a declared variable lives.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Module(VariableId),
    LocalFrame(FunctionId, u32),
}

impl<'a> ModuleBuilder<'a> {
    pub(super) fn variables(
        &mut self,
        lexer: &mut Lexer<'a>,
        space: Space,
        is_extern: bool,
    ) -> Option<()> {
        let element = declaration::element(lexer)?;
        lexer.list(|lexer| {
            let declaration = declaration::declarator(lexer, element)?;
            // The name comes first, as a variable may hold its own address.
            let id = match self.symbols.get(declaration.name) {
                Some(&Symbol::Variable(id)) => id,
                _ => VariableId(self.module.variables.len() as u32),
            };
            self.symbols.insert(declaration.name, Symbol::Variable(id));
            let defined = self.define_variable(lexer, id, &declaration, space);
            match defined {
                Some(()) => self.module.variables[id.0 as usize].is_extern = is_extern,
                None => drop(self.symbols.remove(declaration.name)),
            }
            defined
        })?;
        lexer.expect(';')
    }

    /// Reads the initialiser, if any, and stores the variable under `id`, which may be the next new one.
    pub(super) fn define_variable(
        &mut self,
        lexer: &mut Lexer<'a>,
        id: VariableId,
        declaration: &Declaration<'a>,
        space: Space,
    ) -> Option<()> {
        let (init, relocations) = initialiser::read(lexer, declaration.element.ty, &self.symbols)?;
        let size = declaration.size.unwrap_or(init.len() as u64);
        if init.len() as u64 > size {
            return None;
        }
        let variable = Variable {
            name: declaration.name.to_owned(),
            space,
            is_extern: false,
            is_managed: declaration.element.is_managed,
            size,
            align: declaration.element.align,
            init,
            relocations,
            shape: None,
        };
        match self.module.variables.get_mut(id.0 as usize) {
            Some(declared) => *declared = variable,
            None => self.module.variables.push(variable),
        }
        self.homes
            .variables
            .insert(declaration.name, Home::Module(id));
        Some(())
    }
}
