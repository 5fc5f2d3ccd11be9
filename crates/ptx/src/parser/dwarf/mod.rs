//! Finds each variable's name, size and shape in the debug information that `-G` emits.
//!
//! Debug information only improves messages and checks, so what cannot be read is left out.

mod entry;
mod inlining;
mod shape;
mod variables;

use std::collections::HashMap;

use gimli::constants as dw;

use self::entry::Entry;
use self::variables::Variables;
use super::builder::{Home, Homes};
use super::locations::Locations;
use super::sections::Sections;
use crate::{FunctionId, Module, SHAPE_WITNESS, Space};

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
        match home {
            Some(&Home::Module(id)) => {
                module.variables[id.0 as usize].shape = shape::with_targets(entry, &entries)
            }
            Some(&Home::LocalFrame(id, base)) => {
                let variables = Variables {
                    entries: &entries,
                    homes,
                    locations,
                };
                variables.describe_local(
                    &mut module.functions[id.0 as usize],
                    entry,
                    offset.saturating_add(base.into()),
                );
            }
            None => {}
        }
    }
    describe_functions(module, &entries, homes, locations);
    for function in &mut module.functions {
        function.locals.sort_by_key(|local| local.offset);
        function.locals.dedup();
    }
}

fn describe_functions(
    module: &mut Module,
    entries: &[Entry],
    homes: &Homes,
    locations: &Locations,
) {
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
        let variables = Variables {
            entries,
            homes,
            locations,
        };
        variables.describe_parameters(
            function,
            inside.clone().filter(|it| it.depth == own.depth + 1),
        );
        variables.describe_registers(function, *id, inside);
    }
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
