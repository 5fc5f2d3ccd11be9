//! Puts addresses and bytes into the source's terms: `tile[3][4]` and `2.5`.

use std::collections::HashMap;
use std::ops::Range;

use half::{bf16, f16};
use ptx::{Scalar, Type};

use super::tape::{Entry, Event};
use crate::exec::{Area, Launch};
use crate::kernel::{MemoryOp, Named};
use crate::memory::Name;
use crate::observe::Home;
use crate::registers::lanes;

pub(super) struct Names<'a> {
    pub(super) launch: Launch<'a>,
    guesses: &'a Guesses,
}

/// By an array's address, whether all its loads were of floats. Compilers store a float's constant
/// as an integer, so for an array of no known type that is all there is to go by.
pub(super) struct Guesses(HashMap<u64, bool>);

impl Guesses {
    pub(super) fn new(launch: &Launch, tape: &[Entry]) -> Self {
        let mut loads_floats = HashMap::new();
        for entry in tape {
            if let Event::Request(request) = &entry.event
                && let op = launch.kernel.access(request.site)
                && let Some(lane) = lanes(request.served)
                    .next()
                    .filter(|_| !op.results.is_empty())
                && let Some(area) = area(launch, request.addresses[lane])
            {
                *loads_floats.entry(area.base).or_insert(true) &= op.ty.is_float();
            }
        }
        Self(loads_floats)
    }
}

/// A tape does not say how deep a thread's calls were, so any depth is allowed.
fn area<'a>(launch: &Launch<'a>, address: u64) -> Option<Area<'a>> {
    Area::of(launch, u32::MAX as usize, address)
}

/// What an address points into.
#[derive(Clone, Copy)]
pub(super) enum Spot<'a> {
    Device,
    /// At this offset in the block's shared memory.
    Shared(u32),
    /// At this offset in the thread's local memory, and perhaps in a variable of the user's.
    Local(u32, Option<&'a Named>),
    Arguments,
    Nowhere,
}

/// One number among the bytes of an access.
pub(super) struct Part {
    pub(super) name: String,
    /// Which of the bytes it takes.
    pub(super) bytes: Range<usize>,
    pub(super) scalar: Scalar,
}

impl<'a> Names<'a> {
    pub(super) fn new(launch: Launch<'a>, guesses: &'a Guesses) -> Self {
        Self { launch, guesses }
    }

    /// What goes before a variable's name to say whose it is, if another function has one of that name.
    pub(super) fn owner(&self, variable: usize) -> String {
        let all = &self.launch.kernel.named;
        let Named { name, function, .. } = &all[variable];
        let is_namesake = |it: &Named| it.name.text == name.text && it.function != *function;
        match all.iter().any(is_namesake) {
            true => format!("{function}'s "),
            false => String::new(),
        }
    }

    pub(super) fn spot(&self, address: u64) -> Spot<'a> {
        let Some(area) = area(&self.launch, address) else {
            return Spot::Nowhere;
        };
        let (kernel, offset) = (self.launch.kernel, area.offset(address));
        match area.home {
            Home::ReadOnly(buffer) if std::ptr::eq(buffer, self.launch.arguments) => {
                Spot::Arguments
            }
            Home::Global(..) | Home::ReadOnly(_) => Spot::Device,
            Home::Shared(_) => Spot::Shared(offset),
            Home::Local(_) => {
                // An address that has left its variable still goes by that variable's name.
                let inside = if area.holds(address, 1) {
                    offset
                } else {
                    area.start
                };
                let in_frame = inside % kernel.local_bytes.max(1);
                Spot::Local(
                    offset,
                    kernel.named.iter().find(|it| it.bytes.contains(&in_frame)),
                )
            }
        }
    }

    /// The array or variable that an address is in or near, and how far into it.
    fn locate(&self, address: u64) -> Option<(&'a Name, i64)> {
        let area = area(&self.launch, address)?;
        let offset = address.wrapping_sub(area.base) as i64;
        match self.spot(address) {
            Spot::Local(_, named) => {
                let start = area.start % self.launch.kernel.local_bytes.max(1);
                named.map(|it| {
                    (
                        &it.name,
                        offset + i64::from(start) - i64::from(it.bytes.start),
                    )
                })
            }
            _ => Some((area.home.name(), offset)),
        }
    }

    /// The numbers that one lane's access moves.
    pub(super) fn parts(&self, op: &MemoryOp, address: u64) -> Vec<Part> {
        let wild = Name::variable(&format!("({address:#x})"), None);
        let (name, offset) = self.locate(address).unwrap_or((&wild, 0));
        let untyped = area(&self.launch, address).filter(|_| !name.is_typed());
        let loads_floats = untyped.and_then(|it| self.guesses.0.get(&it.base));
        let guess = match op.ty {
            Type::BF16 => Scalar::BFloat,
            Type::F16 | Type::F32 | Type::F64 => Scalar::Float,
            ty if ty.size() >= 4 && loads_floats == Some(&true) => Scalar::Float,
            Type::U8 | Type::B8 => Scalar::Unsigned,
            _ => Scalar::Signed,
        };
        parts(name, offset, op.size, (guess, op.ty.size()))
    }

    pub(super) fn text(&self, scalar: &Scalar, bytes: &[u8]) -> String {
        let (Scalar::Pointer(_), Ok(bytes)) = (scalar, bytes.try_into()) else {
            return number(scalar, bytes);
        };
        match (
            u64::from_le_bytes(bytes),
            self.locate(u64::from_le_bytes(bytes)),
        ) {
            (0, _) => "null".to_owned(),
            (_, Some((name, offset))) => format!("&{}", name.element(offset, name.element_size(4))),
            (address, None) => format!("{address:#x}"),
        }
    }

    /// The value of a variable whose register has these bits.
    pub(super) fn held(&self, variable: &Named, bits: u64) -> String {
        let known = variable.name.shape().and_then(|it| it.scalar_at(0));
        match known.filter(|&(_, size)| size <= 8) {
            Some((scalar, size)) => self.text(scalar, &bits.to_le_bytes()[..size as usize]),
            None => format!("{bits:#x}"),
        }
    }
}

/// The numbers in `size` bytes from `offset` in an array. Where its type does not say, they are as guessed.
pub(super) fn parts(name: &Name, offset: i64, size: u32, guess: (Scalar, u32)) -> Vec<Part> {
    let (mut parts, mut done) = (Vec::new(), 0);
    while done < size {
        let at = offset.wrapping_add(done.into());
        let within = at.rem_euclid(name.element_size(1).into()) as u32;
        if name.is_padding(within) {
            done += 1;
            continue;
        }
        let known = name.shape().and_then(|it| it.scalar_at(within.into()));
        // A pointer of another type may be used, and only an instruction on floats shows that.
        let known = known.filter(|&(scalar, own)| {
            own <= size - done
                && (guess.0 != Scalar::Float
                    || own == guess.1 && *scalar != Scalar::Signed && *scalar != Scalar::Unsigned)
        });
        let (scalar, own) = known.unwrap_or((&guess.0, guess.1.min(size - done)));
        let larger = (0..8).find_map(|back| {
            let (_, whole) = name.shape()?.scalar_at(within.checked_sub(back)?.into())?;
            (whole > own && back < whole).then(|| format!(".bytes[{back}]"))
        });
        parts.push(Part {
            name: name.element(at, own) + &larger.unwrap_or_default(),
            bytes: done as usize..(done + own) as usize,
            scalar: scalar.clone(),
        });
        done += own;
    }
    parts
}

/// The number that up to eight bytes spell, the lowest first.
pub(super) fn bits_of(bytes: &[u8]) -> u64 {
    let highest_first = bytes.iter().rev();
    highest_first.fold(0, |high, &byte| high << 8 | u64::from(byte))
}

/// A float has the fewest digits that tell it from its neighbours.
pub(super) fn number(scalar: &Scalar, bytes: &[u8]) -> String {
    let bits = bits_of(bytes);
    let unused = 64 - 8 * bytes.len().clamp(1, 8) as u32;
    match (scalar, bytes.len()) {
        (Scalar::Bool, _) => (bits != 0).to_string(),
        (Scalar::BFloat, 2) => format!("{:?}", bf16::from_bits(bits as u16)),
        (Scalar::Float, 2) => format!("{:?}", f16::from_bits(bits as u16)),
        (Scalar::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
        (Scalar::Float, 8) => format!("{:?}", f64::from_bits(bits)),
        (Scalar::Signed, _) => ((bits << unused) as i64 >> unused).to_string(),
        (Scalar::Unsigned, _) => bits.to_string(),
        _ => format!("{bits:#x}"),
    }
}
