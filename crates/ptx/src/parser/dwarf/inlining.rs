//! Says which call each piece of inlined code came from. Under `-G` only the debug information knows.

use super::entry::Entry;
use crate::parser::builder::Homes;
use crate::parser::locations::Locations;
use crate::parser::sections::Sections;
use crate::{LocationId, Module};

/// Bounds the work for each instruction. Calls that are deeper than this are inside libraries.
const MAX_DEPTH: usize = 32;

/// Entries come outermost first, so each instruction ends up under the innermost call around it.
pub(super) fn attribute(
    module: &mut Module,
    locations: &mut Locations,
    entries: &[Entry],
    (sections, homes): (&Sections, &Homes),
) {
    let mut around: Vec<(isize, LocationId)> = Vec::new();
    let mut work_left = MAX_DEPTH
        * module
            .functions
            .iter()
            .map(|function| function.body.len())
            .sum::<usize>();
    for entry in entries {
        around.retain(|&(depth, _)| depth < entry.depth);
        let Some(call) = entry.call.filter(|_| around.len() < MAX_DEPTH) else {
            continue;
        };
        let label = |address| homes.labels.get(sections.symbol_at(address)?).copied();
        let outer = around.last().map(|&(_, location)| location);
        let (Some((function, start)), Some((_, end)), Some(site)) = (
            label(call.code[0]),
            label(call.code[1]),
            locations.call(call.file, call.line, outer),
        ) else {
            continue;
        };
        around.push((entry.depth, site));
        let code = module.functions[function.0 as usize]
            .body
            .get_mut(start..end)
            .unwrap_or_default();
        let Some(left) = work_left.checked_sub(code.len()) else {
            return;
        };
        work_left = left;
        for instruction in code {
            instruction.location = instruction
                .location
                .and_then(|id| locations.inlined(id, site));
        }
    }
}
