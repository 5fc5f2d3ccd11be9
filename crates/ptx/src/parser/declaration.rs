//! Reads what all declarations share, `.align 4 .b8 name[16]`, and lays them out in frames.

use super::lexer::{Lexer, Token};
use super::modifiers::type_named;
use crate::{Param, Type};

/// No card has a variable this large, and sums of such sizes cannot overflow.
const MAX_VARIABLE_SIZE: u64 = 1 << 40;
/// The same for a frame, whose offsets have 32 bits.
const MAX_FRAME_SIZE: u64 = 1 << 30;

/// The part of a declaration that comes before the names.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub(super) ty: Type,
    /// How many values of `ty` make one element: more than one in a vector.
    pub(super) count: u32,
    pub(super) align: u32,
    pub(super) is_managed: bool,
}

/// One declared name.
pub(super) struct Declaration<'a> {
    pub(super) name: &'a str,
    pub(super) element: Element,
    pub(super) is_array: bool,
    /// In bytes. `name[]` has none.
    pub(super) size: Option<u64>,
}

/// Reads the alignment, type and attributes that follow the state space.
pub(super) fn element(lexer: &mut Lexer) -> Option<Element> {
    let (mut ty, mut count, mut align, mut is_pointer) = (None, 1, None, false);
    let mut is_managed = false;
    while let Some(word) = lexer.dotted() {
        match word {
            // After `.ptr`, the space and the alignment are those of what is pointed to.
            "ptr" => is_pointer = true,
            "global" | "const" | "shared" | "local" if is_pointer => {}
            "align" if is_pointer => drop(lexer.integer::<u32>()?),
            "align" => align = Some(lexer.integer().filter(|n: &u32| n.is_power_of_two())?),
            "attribute" => is_managed |= lexer.parenthesised(Lexer::dotted)?.contains(&"managed"),
            "v2" => count = 2,
            "v4" => count = 4,
            "b128" => (ty, count) = (Some(Type::B64), 2),
            _ => ty = Some(type_named(word)?),
        }
    }
    let ty = ty?;
    Some(Element {
        ty,
        count,
        align: align.unwrap_or(ty.size() * count),
        is_managed,
    })
}

/// Reads a name and its dimensions.
pub(super) fn declarator<'a>(lexer: &mut Lexer<'a>, element: Element) -> Option<Declaration<'a>> {
    let name = lexer.name()?;
    let is_array = element.count > 1 || lexer.peek() == Token::Mark('[');
    let mut size = Some(u64::from(element.ty.size() * element.count));
    while lexer.eat('[') {
        if lexer.eat(']') {
            size = None;
            continue;
        }
        let product = size.unwrap_or(0).checked_mul(lexer.integer()?)?;
        if product >= MAX_VARIABLE_SIZE {
            return None;
        }
        size = size.and(Some(product));
        lexer.expect(']')?;
    }
    Some(Declaration {
        name,
        element,
        is_array,
        size,
    })
}

/// A parameter frame or a local frame that is being laid out.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    /// The first free byte. It falls back when a scope closes.
    pub(super) top: u32,
    /// The highest that `top` has been.
    pub(super) size: u32,
}

impl Frame {
    /// Like [`Self::place`], but starting on a word: for what is passed between functions.
    pub(super) fn place_argument(&mut self, declaration: &Declaration) -> Option<Param> {
        self.top = self.top.next_multiple_of(4);
        self.place(declaration)
    }

    /// Gives `declaration` the next place that suits its alignment.
    pub(super) fn place(&mut self, declaration: &Declaration) -> Option<Param> {
        let Element { ty, align, .. } = declaration.element;
        let offset = u64::from(self.top).next_multiple_of(align.into());
        let size = declaration.size.unwrap_or(0);
        if offset + size > MAX_FRAME_SIZE {
            return None;
        }
        let (offset, size) = (offset as u32, size as u32);
        self.top = offset + size;
        self.size = self.size.max(self.top);
        Some(Param {
            ty,
            is_array: declaration.is_array,
            offset,
            size,
            align,
        })
    }
}
