//! Works out a variable's shape from its type.

use gimli::constants as dw;

use super::entry::{Entry, MAX_TYPE_DEPTH, find};
use crate::{Member, Shape};

/// The most entries that one variable's structs may have between them. The rest stay undivided.
const MAX_MEMBERS: usize = 64;

pub(super) fn of(variable: &Entry, entries: &[Entry]) -> Option<Shape> {
    within(variable, entries, &mut { MAX_MEMBERS })
}

/// Follows the type through arrays, typedefs and qualifiers, down to one with a size.
fn within(variable: &Entry, entries: &[Entry], budget: &mut usize) -> Option<Shape> {
    let mut extents = Vec::new();
    let mut ty = variable;
    for _ in 0..MAX_TYPE_DEPTH {
        let index = find(entries, ty.ty?)?;
        ty = &entries[index];
        extents.extend(&ty.extents);
        let size = match ty.tag {
            dw::DW_TAG_array_type => None,
            dw::DW_TAG_pointer_type
            | dw::DW_TAG_reference_type
            | dw::DW_TAG_rvalue_reference_type => Some(8),
            // A pointer to a member has a size that is not stated, and is not its member's.
            dw::DW_TAG_ptr_to_member_type => return None,
            _ => ty.size,
        };
        if let Some(size) = size {
            return Some(Shape {
                element_size: u32::try_from(size).ok().filter(|&size| size > 0)?,
                extents,
                members: members(index, entries, budget).unwrap_or_default(),
            });
        }
    }
    None
}

/// All the members of the struct at `index`, unless it has a base or a bit-field.
fn members(index: usize, entries: &[Entry], budget: &mut usize) -> Option<Vec<Member>> {
    let parent = &entries[index];
    if !matches!(
        parent.tag,
        dw::DW_TAG_structure_type | dw::DW_TAG_class_type
    ) {
        return None;
    }
    let mut members = Vec::new();
    for entry in entries[index + 1..]
        .iter()
        .take_while(|it| it.depth > parent.depth)
    {
        *budget = budget.checked_sub(1)?;
        if entry.depth == parent.depth + 1
            && matches!(entry.tag, dw::DW_TAG_member | dw::DW_TAG_inheritance)
        {
            members.push(Member {
                name: entry.short_name()?,
                offset: entry.member_offset?.try_into().ok()?,
                shape: within(entry, entries, budget)?,
            });
        }
    }
    Some(members)
}
