//! Assembles the DWARF sections that describe variables back into bytes.

use super::lexer::{Lexer, Token};
use super::modifiers::type_named;

#[derive(Default)]
pub(super) struct Sections<'a> {
    pub(super) info: Vec<u8>,
    pub(super) abbreviations: Vec<u8>,
    pub(super) locations: Vec<u8>,
    /// Nothing has an address yet, so a symbol stands in the bytes as its index here, plus one.
    symbols: Vec<&'a str>,
}

impl<'a> Sections<'a> {
    /// Reads what follows `.section`, if it is one of these.
    pub(super) fn section(&mut self, lexer: &mut Lexer<'a>) -> Option<()> {
        match lexer.dotted()? {
            "debug_info" => self.info = self.contents(lexer)?,
            "debug_abbrev" => self.abbreviations = self.contents(lexer)?,
            "debug_loc" => self.locations = self.contents(lexer)?,
            _ => return None,
        }
        Some(())
    }

    /// The symbol that `address` stands for.
    pub(super) fn symbol_at(&self, address: u64) -> Option<&'a str> {
        self.symbols
            .get(usize::try_from(address.checked_sub(1)?).ok()?)
            .copied()
    }

    fn contents(&mut self, lexer: &mut Lexer<'a>) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        lexer.expect('{')?;
        while !lexer.eat('}') {
            if lexer.name().is_some() {
                lexer.expect(':')?;
                continue;
            }
            let size = type_named(lexer.dotted()?)?.size() as usize;
            lexer.list(|lexer| {
                bytes.extend_from_slice(&self.value(lexer)?.to_le_bytes()[..size]);
                Some(())
            })?;
        }
        Some(bytes)
    }

    fn value(&mut self, lexer: &mut Lexer<'a>) -> Option<u64> {
        if lexer.dotted().is_some() {
            return lexer.offset().map(i64::cast_unsigned);
        }
        let Some(name) = lexer.name() else {
            return lexer.integer();
        };
        // A distance between labels, or an offset from one, never locates a variable.
        if lexer.eat('-') || lexer.eat('+') {
            return (lexer.advance() != Token::End).then_some(0);
        }
        self.symbols.push(name);
        Some(self.symbols.len() as u64)
    }
}
