//! Works out a variable's shape from its type.

use gimli::constants as dw;

use super::entry::{Entry, MAX_TYPE_DEPTH, find};
use crate::{Member, Scalar, Shape};

/// The most entries that one variable's structs may have between them. The rest stay undivided.
const MAX_MEMBERS: usize = 64;

pub(super) fn of(variable: &Entry, entries: &[Entry]) -> Option<Shape> {
    Types::new(entries, false).shape(variable)
}

/// The same, with what its pointers point to.
pub(super) fn with_targets(variable: &Entry, entries: &[Entry]) -> Option<Shape> {
    Types::new(entries, true).shape(variable)
}

struct Types<'a> {
    entries: &'a [Entry<'a>],
    budget: usize,
    follows_pointers: bool,
}

impl<'a> Types<'a> {
    fn new(entries: &'a [Entry<'a>], follows_pointers: bool) -> Self {
        Self {
            entries,
            budget: MAX_MEMBERS,
            follows_pointers,
        }
    }

    /// Follows the type through arrays, typedefs and qualifiers, down to one with a size.
    fn shape(&mut self, variable: &Entry) -> Option<Shape> {
        let (mut extents, mut position) = (Vec::new(), variable.ty);
        for _ in 0..MAX_TYPE_DEPTH {
            let index = find(self.entries, position?)?;
            let ty = &self.entries[index];
            extents.extend(&ty.extents);
            let (size, scalar) = match ty.tag {
                dw::DW_TAG_array_type => (None, None),
                dw::DW_TAG_pointer_type
                | dw::DW_TAG_reference_type
                | dw::DW_TAG_rvalue_reference_type => {
                    let target = self.follows_pointers.then(|| of(ty, self.entries));
                    (
                        Some(8),
                        Some(Scalar::Pointer(target.flatten().map(Box::new))),
                    )
                }
                // A pointer to a member has a size that is not stated, and is not its member's.
                dw::DW_TAG_ptr_to_member_type => return None,
                _ => (ty.size, number(ty)),
            };
            if let Some(size) = size {
                let members = scalar.is_none().then(|| self.members(index));
                return Some(Shape {
                    element_size: u32::try_from(size).ok().filter(|&size| size > 0)?,
                    extents,
                    members: members.flatten().unwrap_or_default(),
                    scalar,
                });
            }
            position = ty.ty;
        }
        None
    }

    /// All the members of the struct at `index`, unless it has a bit-field.
    fn members(&mut self, index: usize) -> Option<Vec<Member>> {
        let parent = &self.entries[index];
        if !matches!(
            parent.tag,
            dw::DW_TAG_structure_type | dw::DW_TAG_class_type
        ) {
            return None;
        }
        let mut members = Vec::new();
        for entry in self.entries[index + 1..]
            .iter()
            .take_while(|it| it.depth > parent.depth)
        {
            self.budget = self.budget.checked_sub(1)?;
            if entry.depth == parent.depth + 1
                && matches!(entry.tag, dw::DW_TAG_member | dw::DW_TAG_inheritance)
            {
                members.push(Member {
                    name: member_name(entry)?,
                    offset: entry.member_offset?.try_into().ok()?,
                    shape: self.shape(entry)?,
                });
            }
        }
        Some(members)
    }
}

/// A base class has none. NVRTC describes one as a member, under a name that it makes up.
fn member_name(entry: &Entry) -> Option<String> {
    let is_made_up = entry.name.is_some_and(|it| it.starts_with(b"__b_"));
    match is_made_up || entry.tag == dw::DW_TAG_inheritance {
        true => Some(String::new()),
        false => entry.short_name(),
    }
}

/// The floats of 16 bits are structs, which only their names give away.
fn number(ty: &Entry) -> Option<Scalar> {
    Some(match (ty.kind, ty.name.map(|name| name.slice())) {
        (Some(dw::DW_ATE_signed | dw::DW_ATE_signed_char), _) => Scalar::Signed,
        (Some(dw::DW_ATE_unsigned | dw::DW_ATE_unsigned_char), _) => Scalar::Unsigned,
        (Some(dw::DW_ATE_boolean), _) => Scalar::Bool,
        (Some(dw::DW_ATE_float), _) | (_, Some(b"__half")) => Scalar::Float,
        (_, Some(b"__nv_bfloat16")) => Scalar::BFloat,
        _ if ty.tag == dw::DW_TAG_enumeration_type => Scalar::Signed,
        _ => return None,
    })
}
