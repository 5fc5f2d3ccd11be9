//! Finds a function's own variables: its parameters, and those in registers and in its local frame.

use gimli::constants as dw;

use super::entry::Entry;
use super::shape;
use crate::parser::builder::Homes;
use crate::parser::locations::Locations;
use crate::{
    Declared, Function, FunctionId, InstructionKind, LocalVariable, Operand, Param, Reg,
    RegisterVariable,
};

pub(super) struct Variables<'a> {
    pub(super) entries: &'a [Entry<'a>],
    pub(super) homes: &'a Homes<'a>,
    pub(super) locations: &'a Locations,
}

impl Variables<'_> {
    /// `children` are the entries just inside the function's.
    pub(super) fn describe_parameters<'e>(
        &self,
        function: &mut Function,
        children: impl Iterator<Item = &'e Entry<'e>>,
    ) {
        let params: Vec<_> = children
            .filter(|it| it.tag == dw::DW_TAG_formal_parameter)
            .collect();
        if params.len() != function.params.len()
            || function.param_names.iter().any(|it| !it.is_empty())
        {
            return;
        }
        function.param_names = params
            .iter()
            .map(|it| it.short_name().unwrap_or_default())
            .collect();
        if function.is_kernel {
            function.param_shapes = params
                .iter()
                .map(|it| shape::with_targets(it, self.entries))
                .collect();
        }
        // Of a parameter that is never changed, nvcc gives only the symbol.
        let is_unplaced = |entry: &Entry| entry.registers.is_empty() && entry.location.is_some();
        let loaded = params
            .iter()
            .zip(&function.params)
            .filter(|(it, _)| is_unplaced(it));
        let loaded = loaded.filter_map(|(it, param)| self.in_registers(it, loads(function, param)));
        let loaded: Vec<_> = loaded
            .filter(|it| function.locals.iter().all(|local| local.name != it.name))
            .collect();
        function.register_variables.extend(loaded);
    }

    /// `inside` are all the entries inside the function's.
    pub(super) fn describe_registers<'e>(
        &self,
        function: &mut Function,
        id: FunctionId,
        inside: impl Iterator<Item = &'e Entry<'e>>,
    ) {
        let Some(named) = self.homes.registers.get(&id) else {
            return;
        };
        // A register's number in DWARF spells its name, a byte for each letter.
        let register = |number: &u64| {
            let bytes = number.to_be_bytes();
            named
                .get(str::from_utf8(&bytes).ok()?.trim_start_matches('\0'))
                .copied()
        };
        let variables = inside.filter_map(|it| {
            self.in_registers(it, it.registers.iter().filter_map(register).collect())
        });
        function.register_variables.extend(variables);
    }

    /// Adds the variable at `offset` in the function's frame, if it fits there.
    pub(super) fn describe_local(
        &self,
        function: &mut Function,
        entry: &Entry,
        offset: u64,
    ) -> Option<()> {
        let shape = shape::of(entry, self.entries)?;
        let size = shape.size(0);
        let fits = size > 0 && offset.checked_add(size)? <= function.local_frame_size.into();
        function.locals.push(LocalVariable {
            name: entry.short_name().filter(|_| fits)?,
            offset: offset as u32,
            size: size as u32,
            shape,
            declared: self.declared(entry),
        });
        Some(())
    }

    fn in_registers(&self, entry: &Entry, registers: Vec<Reg>) -> Option<RegisterVariable> {
        registers.first()?;
        Some(RegisterVariable {
            name: entry.short_name()?,
            registers,
            shape: shape::of(entry, self.entries),
            declared: self.declared(entry),
        })
    }

    fn declared(&self, variable: &Entry) -> Declared {
        let function = variable
            .function
            .and_then(|at| self.entries[at].short_name());
        Declared {
            function: function.unwrap_or_default(),
            file: variable.file.and_then(|it| self.locations.known_file(it)),
            is_parameter: variable.tag == dw::DW_TAG_formal_parameter,
        }
    }
}

/// The registers that the whole of a parameter is loaded into.
fn loads(function: &Function, param: &Param) -> Vec<Reg> {
    let each = function.body.iter().filter_map(|it| match &it.kind {
        InstructionKind::Load(load) => {
            let is_whole = load.ty.size() == param.size && load.address.offset == 0;
            (is_whole && load.address.base == Operand::Param(param.offset)).then(|| load.dst[0])
        }
        _ => None,
    });
    each.collect()
}
