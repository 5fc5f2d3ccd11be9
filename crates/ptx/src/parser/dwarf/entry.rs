//! Reads the DWARF entries, keeping the attributes that describe variables and inlined calls.

use gimli::{
    AttributeValue, DebugAbbrev, DebugInfo, DebugLoc, DebugLocLists, DwAte, DwTag, Encoding,
    EndianSlice, Expression, LittleEndian, LocationLists, Operation, RawLocListEntry,
    constants as dw,
};

use crate::parser::sections::Sections;

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

/// Bounds a walk through typedefs and dimensions, which damaged input could make endless.
pub(super) const MAX_TYPE_DEPTH: usize = 32;

/// Bounds a variable's list of locations, as many variables could share a long one.
const MAX_LOCATIONS: usize = 256;

/// The attributes of one DWARF entry that matter here.
pub(super) struct Entry<'a> {
    position: usize,
    /// How many entries it is inside.
    pub(super) depth: isize,
    pub(super) tag: DwTag,
    pub(super) name: Option<Bytes<'a>>,
    /// A function's mangled name.
    pub(super) symbol: Option<Bytes<'a>>,
    /// The position of its type.
    pub(super) ty: Option<usize>,
    /// For a variable of an inlined function, the position of the entry with its name and type.
    origin: Option<usize>,
    /// The index of the function that it is declared in, be that inlined or not.
    pub(super) function: Option<usize>,
    /// The text's own number for the file that it is declared in.
    pub(super) file: Option<u32>,
    pub(super) size: Option<u64>,
    /// What kind of number a base type is.
    pub(super) kind: Option<DwAte>,
    /// An array's dimensions.
    pub(super) extents: Vec<u64>,
    /// A symbol's stand-in address, and an offset from it.
    pub(super) location: Option<(u64, u64)>,
    /// The registers that hold it at one time or another. Each number spells a name.
    pub(super) registers: Vec<u64>,
    /// Where a member starts, unless it is a bit-field.
    pub(super) member_offset: Option<u64>,
    pub(super) call: Option<InlinedCall>,
}

/// A call that the compiler has replaced with the function's code.
#[derive(Clone, Copy)]
pub(super) struct InlinedCall {
    /// The stand-in addresses of the labels where that code starts and ends.
    pub(super) code: [u64; 2],
    pub(super) file: u32,
    pub(super) line: u32,
}

impl Entry<'_> {
    /// Many entries can share one name, so its length is bounded to keep the copies small.
    pub(super) fn short_name(&self) -> Option<String> {
        self.name
            .filter(|name| name.len() <= 256)
            .map(|name| name.to_string_lossy().into_owned())
    }
}

/// The entries of the module's one compilation unit, by rising position.
pub(super) fn read_all<'a>(sections: &'a Sections) -> Option<Vec<Entry<'a>>> {
    let unit = DebugInfo::new(&sections.info, LittleEndian)
        .units()
        .next()
        .ok()??;
    let abbreviations = unit
        .abbreviations(&DebugAbbrev::new(&sections.abbreviations, LittleEndian))
        .ok()?;
    let (mut cursor, encoding) = (unit.entries(&abbreviations), unit.encoding());
    let mut entries: Vec<Entry> = Vec::new();
    let mut functions: Vec<usize> = Vec::new();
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
        let address = |name| match entry.attr_value(name)? {
            AttributeValue::Addr(address) => Some(address),
            _ => None,
        };
        let file = |name| match entry.attr_value(name)? {
            AttributeValue::FileIndex(file) => file.try_into().ok(),
            _ => None,
        };
        let call = || {
            Some(InlinedCall {
                code: [address(dw::DW_AT_low_pc)?, address(dw::DW_AT_high_pc)?],
                file: file(dw::DW_AT_call_file)?,
                line: number(dw::DW_AT_call_line)?.try_into().ok()?,
            })
        };
        let location = entry.attr_value(dw::DW_AT_location);
        functions.truncate(functions.partition_point(|&at| entries[at].depth < entry.depth()));
        let function = functions.last().copied();
        if let dw::DW_TAG_subprogram | dw::DW_TAG_inlined_subroutine = entry.tag() {
            functions.push(entries.len());
        }
        entries.push(Entry {
            position: entry.offset().0,
            depth: entry.depth(),
            tag: entry.tag(),
            call: call(),
            name: text(dw::DW_AT_name),
            symbol: text(dw::DW_AT_MIPS_linkage_name).or_else(|| text(dw::DW_AT_linkage_name)),
            ty: reference(dw::DW_AT_type),
            origin: reference(dw::DW_AT_abstract_origin),
            function,
            file: file(dw::DW_AT_decl_file),
            size: number(dw::DW_AT_byte_size),
            kind: match entry.attr_value(dw::DW_AT_encoding) {
                Some(AttributeValue::Encoding(kind)) => Some(kind),
                _ => None,
            },
            extents: Vec::new(),
            location: location
                .as_ref()
                .and_then(|value| fixed_location(value, encoding)),
            registers: location.map_or(Vec::new(), |value| registers(&value, sections, encoding)),
            member_offset: entry
                .attr_value(dw::DW_AT_data_member_location)
                .filter(|_| number(dw::DW_AT_bit_size).is_none())
                .and_then(|value| member_offset(&value, encoding)),
        });
    }
    inherit_from_origins(&mut entries);
    Some(entries)
}

/// The index of the entry at `position`.
pub(super) fn find(entries: &[Entry], position: usize) -> Option<usize> {
    entries
        .binary_search_by_key(&position, |entry| entry.position)
        .ok()
}

fn inherit_from_origins(entries: &mut [Entry]) {
    for index in 0..entries.len() {
        if let Some(origin) = entries[index].origin.and_then(|at| find(entries, at)) {
            let Entry {
                name,
                symbol,
                ty,
                file,
                ..
            } = entries[origin];
            let entry = &mut entries[index];
            (entry.name, entry.symbol, entry.ty, entry.file) = (name, symbol, ty, file);
        }
    }
}

/// Understands `symbol` and `symbol + offset`. A variable in a register is neither.
fn fixed_location(value: &AttributeValue<Bytes>, encoding: Encoding) -> Option<(u64, u64)> {
    let mut operations = value.exprloc_value()?.operations(encoding);
    let Operation::Address { address } = operations.next().ok()?? else {
        return None;
    };
    let offset = match operations.next().ok()? {
        None => 0,
        Some(Operation::PlusConstant { value }) => value,
        Some(_) => return None,
    };
    operations
        .next()
        .ok()?
        .is_none()
        .then_some((address, offset))
}

fn member_offset(value: &AttributeValue<Bytes>, encoding: Encoding) -> Option<u64> {
    value.udata_value().or_else(|| {
        match value.exprloc_value()?.operations(encoding).next().ok()?? {
            Operation::PlusConstant { value } => Some(value),
            _ => None,
        }
    })
}

/// The registers in a location, or in a list of them.
fn registers(value: &AttributeValue<Bytes>, sections: &Sections, encoding: Encoding) -> Vec<u64> {
    let AttributeValue::LocationListsRef(offset) = *value else {
        return value
            .exprloc_value()
            .and_then(register)
            .into_iter()
            .collect();
    };
    let lists = LocationLists::new(
        DebugLoc::new(&sections.locations, LittleEndian),
        DebugLocLists::new(&[], LittleEndian),
    );
    let Ok(mut list) = lists.raw_locations(offset, encoding) else {
        return Vec::new();
    };
    let locations = std::iter::from_fn(|| list.next().ok()?).take(MAX_LOCATIONS);
    let registers = locations.filter_map(|location| match location {
        RawLocListEntry::AddressOrOffsetPair { data, .. } => register(data),
        _ => None,
    });
    registers.collect()
}

/// These numbers are too large for gimli's own reading of the operation.
fn register(Expression(bytes): Expression<Bytes>) -> Option<u64> {
    let mut number = bytes
        .slice()
        .strip_prefix(&[dw::DW_OP_regx.0])
        .map(|rest| Bytes::new(rest, LittleEndian))?;
    gimli::leb128::read::unsigned(&mut number).ok()
}
