//! Finds each variable's name, size and shape in the debug information that `-G` emits.
//!
//! Debug information only improves messages and checks, so what cannot be read is left out.

mod entry;
mod inlining;
mod shape;

use std::collections::HashMap;

use gimli::constants as dw;

use self::entry::Entry;
use super::builder::{Home, Homes};
use super::locations::Locations;
use super::sections::Sections;
use crate::{FunctionId, LocalVariable, Module, Reg, SHAPE_WITNESS, Shape, Space};

/// Fills in the shapes of the module's variables, the names of each function's own, and its inlined calls.
pub(super) fn describe(
    module: &mut Module,
    locations: &mut Locations,
    sections: &Sections,
    homes: &Homes,
) {
    let entries = entry::read_all(sections).unwrap_or_default();
    inlining::attribute(module, locations, &entries, (sections, homes));
    for entry in &entries {
        let Some((address, offset)) = entry.location else {
            continue;
        };
        let home = sections
            .symbol_at(address)
            .and_then(|symbol| homes.variables.get(symbol));
        match (home, shape::of(entry, &entries)) {
            (Some(&Home::Module(id)), shape) => module.variables[id.0 as usize].shape = shape,
            (Some(&Home::LocalFrame(id, base)), Some(shape)) => {
                let function = &mut module.functions[id.0 as usize];
                let offset = offset.saturating_add(base.into());
                function.locals.extend(local_variable(
                    entry,
                    offset,
                    shape,
                    function.local_frame_size,
                ));
            }
            _ => {}
        }
    }
    describe_functions(module, &entries, homes);
    for function in &mut module.functions {
        function.locals.sort_by_key(|local| local.offset);
        function.locals.dedup();
    }
}

fn describe_functions(module: &mut Module, entries: &[Entry], homes: &Homes) {
    let names = module.functions.iter().map(|it| it.name.clone());
    let ids: HashMap<_, _> = names.zip((0..).map(FunctionId)).collect();
    for family in entries.chunk_by(|_, next| next.tag != dw::DW_TAG_subprogram) {
        let (own, inside) = (&family[0], &family[1..]);
        let Some(symbol) = own.symbol.or(own.name).map(|name| name.to_string_lossy()) else {
            continue;
        };
        let inside = inside.iter().take_while(|it| it.depth > own.depth);
        for entry in inside.clone() {
            adopt_witness(module, &symbol, entry, entries);
        }
        let Some(id) = ids.get(&*symbol) else {
            continue;
        };
        let function = &mut module.functions[id.0 as usize];
        let names: Vec<_> = inside
            .clone()
            .filter(|it| it.tag == dw::DW_TAG_formal_parameter && it.depth == own.depth + 1)
            .map(|it| it.short_name().unwrap_or_default())
            .collect();
        if names.len() == function.params.len() && function.param_names.iter().all(String::is_empty)
        {
            function.param_names = names;
        }
        if let Some(registers) = homes.registers.get(id) {
            let variables = inside.filter(|it| it.tag == dw::DW_TAG_variable);
            function
                .register_names
                .extend(variables.flat_map(|it| register_names(it, registers)));
        }
    }
}

/// A register's number in DWARF spells its name, a byte for each letter.
fn register_names(variable: &Entry, registers: &HashMap<&str, Reg>) -> Vec<(Reg, String)> {
    let named = variable.registers.iter().filter_map(|number| {
        let bytes = number.to_be_bytes();
        let name = str::from_utf8(&bytes).ok()?.trim_start_matches('\0');
        Some((*registers.get(name)?, variable.short_name()?))
    });
    named.collect()
}

/// If `entry` is a [`SHAPE_WITNESS`] in `function`, gives its shape to the variable that it stands for.
fn adopt_witness(
    module: &mut Module,
    function: &str,
    entry: &Entry,
    entries: &[Entry],
) -> Option<()> {
    let name = entry.name?.to_string().ok()?.strip_prefix(SHAPE_WITNESS)?;
    let shape = shape::of(&entries[entry::find(entries, entry.ty?)?], entries)?;
    // The symbol of a function's variable has the function's own inside it.
    let function = function.trim_start_matches("_Z");
    let variable = module.variables.iter_mut().find(|it| {
        (it.space, it.size, &it.shape) == (Space::Shared, shape.size(0), &None)
            && it.name.contains(function)
            && it.source_name() == name
    })?;
    variable.shape = Some(shape);
    Some(())
}

fn local_variable(
    entry: &Entry,
    offset: u64,
    shape: Shape,
    frame_size: u32,
) -> Option<LocalVariable> {
    let size = shape.size(0);
    let fits = size > 0 && offset.checked_add(size)? <= frame_size.into();
    let name = entry.short_name().filter(|_| fits)?;
    Some(LocalVariable {
        name,
        offset: offset as u32,
        size: size as u32,
        shape,
    })
}
