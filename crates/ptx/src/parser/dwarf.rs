//! Finds each variable's name, size and shape in the debug information that `-G` emits.
//!
//! Debug information only improves messages and checks, so what cannot be read is left out.

use std::collections::HashMap;

use gimli::{
    AttributeValue, DebugAbbrev, DebugInfo, DwTag, EndianSlice, LittleEndian, constants as dw,
};

use super::builder::Home;
use super::sections::Sections;
use crate::{LocalVariable, Module, Shape};

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

/// Bounds a walk through typedefs and dimensions, which damaged input could make endless.
const MAX_TYPE_DEPTH: usize = 32;

/// Fills in the shapes of the module's variables, and each function's parameter names and local variables.
pub(super) fn describe_variables(
    module: &mut Module,
    sections: &Sections,
    homes: &HashMap<&str, Home>,
) {
    let entries = read_entries(sections).unwrap_or_default();
    for entry in &entries {
        let Some((address, offset)) = entry.location else {
            continue;
        };
        let home = sections
            .symbol_at(address)
            .and_then(|symbol| homes.get(symbol));
        match (home, shape_of(entry, &entries)) {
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
    name_parameters(module, &entries);
    for function in &mut module.functions {
        function.locals.sort_by_key(|local| local.offset);
        function.locals.dedup();
    }
}

fn name_parameters(module: &mut Module, entries: &[Entry]) {
    let mut functions: HashMap<_, _> = module
        .functions
        .iter_mut()
        .map(|it| (it.name.clone(), it))
        .collect();
    for (index, entry) in entries
        .iter()
        .enumerate()
        .filter(|(_, it)| it.tag == dw::DW_TAG_subprogram)
    {
        let symbol = entry
            .symbol
            .or(entry.name)
            .map(|name| name.to_string_lossy());
        let Some(function) = symbol.and_then(|symbol| functions.remove(&*symbol)) else {
            continue;
        };
        let parameters = entries[index + 1..]
            .iter()
            .take_while(|it| matches!(it.tag, dw::DW_TAG_formal_parameter | dw::DW_TAG_variable))
            .filter(|it| it.tag == dw::DW_TAG_formal_parameter);
        let names: Vec<_> = parameters
            .map(|it| it.short_name().unwrap_or_default())
            .collect();
        if names.len() == function.params.len() {
            function.param_names = names;
        }
    }
}

/// The attributes of one DWARF entry that matter here.
struct Entry<'a> {
    position: usize,
    tag: DwTag,
    name: Option<Bytes<'a>>,
    /// A function's mangled name.
    symbol: Option<Bytes<'a>>,
    /// The position of its type.
    ty: Option<usize>,
    /// For a variable of an inlined function, the position of the entry with its name and type.
    origin: Option<usize>,
    size: Option<u64>,
    /// An array's dimensions.
    extents: Vec<u64>,
    /// A symbol's stand-in address, and an offset from it.
    location: Option<(u64, u64)>,
}

impl Entry<'_> {
    /// Many entries can share one name, so its length is bounded to keep the copies small.
    fn short_name(&self) -> Option<String> {
        self.name
            .filter(|name| name.len() <= 256)
            .map(|name| name.to_string_lossy().into_owned())
    }
}

/// The entries of the module's one compilation unit, by rising position.
fn read_entries<'a>(sections: &'a Sections) -> Option<Vec<Entry<'a>>> {
    let unit = DebugInfo::new(&sections.info, LittleEndian)
        .units()
        .next()
        .ok()??;
    let abbreviations = unit
        .abbreviations(&DebugAbbrev::new(&sections.abbreviations, LittleEndian))
        .ok()?;
    let mut cursor = unit.entries(&abbreviations);
    let mut entries: Vec<Entry> = Vec::new();
    while let Ok(Some(entry)) = cursor.next_dfs() {
        let number = |name| entry.attr_value(name)?.udata_value();
        let text = |name| match entry.attr_value(name)? {
            AttributeValue::String(text) => Some(text),
            _ => None,
        };
        let reference = |name| match entry.attr_value(name)? {
            AttributeValue::UnitRef(offset) => Some(offset.0),
            AttributeValue::DebugInfoRef(offset) => Some(offset.0),
            _ => None,
        };
        if entry.tag() == dw::DW_TAG_subrange_type {
            let extent =
                number(dw::DW_AT_count).or_else(|| number(dw::DW_AT_upper_bound)?.checked_add(1));
            let array = entries
                .last_mut()
                .filter(|array| array.extents.len() < MAX_TYPE_DEPTH)?;
            array.extents.push(extent.unwrap_or(0));
            continue;
        }
        entries.push(Entry {
            position: entry.offset().0,
            tag: entry.tag(),
            name: text(dw::DW_AT_name),
            symbol: text(dw::DW_AT_MIPS_linkage_name).or_else(|| text(dw::DW_AT_linkage_name)),
            ty: reference(dw::DW_AT_type),
            origin: reference(dw::DW_AT_abstract_origin),
            size: number(dw::DW_AT_byte_size),
            extents: Vec::new(),
            location: entry
                .attr_value(dw::DW_AT_location)
                .and_then(|value| fixed_location(&value, unit.encoding())),
        });
    }
    inherit_from_origins(&mut entries);
    Some(entries)
}

fn inherit_from_origins(entries: &mut [Entry]) {
    for index in 0..entries.len() {
        if let Some(&Entry { name, ty, .. }) =
            entries[index].origin.and_then(|at| find(entries, at))
        {
            (entries[index].name, entries[index].ty) = (name, ty);
        }
    }
}

/// Understands `symbol` and `symbol + offset`. A variable in a register is neither.
fn fixed_location(value: &AttributeValue<Bytes>, encoding: gimli::Encoding) -> Option<(u64, u64)> {
    let mut operations = value.exprloc_value()?.operations(encoding);
    let gimli::Operation::Address { address } = operations.next().ok()?? else {
        return None;
    };
    let offset = match operations.next().ok()? {
        None => 0,
        Some(gimli::Operation::PlusConstant { value }) => value,
        Some(_) => return None,
    };
    operations
        .next()
        .ok()?
        .is_none()
        .then_some((address, offset))
}

fn find<'e, 'a>(entries: &'e [Entry<'a>], position: usize) -> Option<&'e Entry<'a>> {
    entries.get(
        entries
            .binary_search_by_key(&position, |entry| entry.position)
            .ok()?,
    )
}

/// Follows a variable's type through arrays, typedefs and qualifiers, down to one with a size.
fn shape_of(variable: &Entry, entries: &[Entry]) -> Option<Shape> {
    let mut extents = Vec::new();
    let mut ty = variable;
    for _ in 0..MAX_TYPE_DEPTH {
        ty = find(entries, ty.ty?)?;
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
            let element_size = u32::try_from(size).ok().filter(|&size| size > 0)?;
            return Some(Shape {
                element_size,
                extents,
            });
        }
    }
    None
}

fn local_variable(
    entry: &Entry,
    offset: u64,
    shape: Shape,
    frame_size: u32,
) -> Option<LocalVariable> {
    let size = shape
        .extents
        .iter()
        .try_fold(u64::from(shape.element_size), |size, &n| {
            size.checked_mul(n)
        })?;
    let fits = size > 0 && offset.checked_add(size)? <= frame_size.into();
    let name = entry.short_name().filter(|_| fits)?;
    Some(LocalVariable {
        name,
        offset: offset as u32,
        size: size as u32,
        shape,
    })
}
