//! Reads a module's top level: its header, variables, functions and debug sections.
//!
//! Throughout the parser, `None` means "not understood". The statement is then skipped, and a
//! function that holds it, or needs what it declared, gets an `Unsupported` instruction.

mod asynchronous;
mod body;
mod builder;
mod collective;
mod compute;
mod declaration;
mod dwarf;
mod error;
mod function;
mod header;
mod initialiser;
mod instruction;
mod labels;
mod lexer;
mod link;
mod literal;
mod locations;
mod matrix;
mod memory;
mod modifiers;
mod operands;
mod operation;
mod scopes;
mod sections;

use crate::{Module, Space};
use builder::ModuleBuilder;
pub use error::Error;
use lexer::{Lexer, Token};
pub use link::link;

/// Reads a PTX module, in time and memory that grow in line with the text.
///
/// An unknown instruction or directive is no error: it becomes an
/// [`Unsupported`](crate::InstructionKind::Unsupported) instruction in the functions that use it.
///
/// # Errors
/// If the text is not PTX, is for 32-bit addresses, or stops in the middle of a statement.
pub fn parse(text: &str) -> Result<Module, Error> {
    let mut lexer = Lexer::new(text);
    Error::unless_ptx(&lexer)?;
    let mut builder = ModuleBuilder::default();
    while lexer.peek() != Token::End {
        builder.statement(&mut lexer)?;
    }
    Ok(builder.finish())
}

impl<'a> ModuleBuilder<'a> {
    fn statement(&mut self, lexer: &mut Lexer<'a>) -> Result<(), Error> {
        let mut is_extern = false;
        while let Token::Dotted(linkage @ ("visible" | "extern" | "weak" | "common")) = lexer.peek()
        {
            is_extern |= linkage == "extern";
            lexer.advance();
        }
        let start = *lexer;
        let understood = match lexer.dotted() {
            Some("version") => lexer.literal().map(drop),
            Some("target") => self.target(lexer),
            Some("address_size") if lexer.integer() == Some(64) => Some(()),
            Some("address_size") => return Err(Error::at(&start, "addresses must have 64 bits")),
            Some("file") => self.locations.file(lexer),
            Some("section") => self.sections.section(lexer),
            Some("entry") => function::read(self, lexer, true)?,
            Some("func") => function::read(self, lexer, false)?,
            Some("global") => self.variables(lexer, Space::Global, is_extern),
            Some("const") => self.variables(lexer, Space::Const, is_extern),
            Some("shared") => self.variables(lexer, Space::Shared, is_extern),
            _ => None,
        };
        if understood.is_none() {
            *lexer = start;
            skip_statement(lexer)?;
        }
        Ok(())
    }

    fn target(&mut self, lexer: &mut Lexer<'a>) -> Option<()> {
        let names = lexer.list(Lexer::name)?;
        self.module.is_debug = names.contains(&"debug");
        let number = names.iter().find_map(|name| name.strip_prefix("sm_"))?;
        self.module.target = number.trim_end_matches(char::is_alphabetic).parse().ok()?;
        Some(())
    }

    fn finish(mut self) -> Module {
        dwarf::describe(
            &mut self.module,
            &mut self.locations,
            &self.sections,
            &self.homes,
        );
        (self.module.files, self.module.locations) = self.locations.finish();
        self.module
    }
}

/// Moves past a top-level statement: to its semicolon, the end of its braces, or the next statement.
fn skip_statement(lexer: &mut Lexer) -> Result<(), Error> {
    let mut depth = 0_usize;
    loop {
        let line = lexer.line();
        match lexer.advance() {
            Token::End => return Err(Error::cut_short(lexer)),
            Token::Mark(';') if depth == 0 => return Ok(()),
            Token::Mark('{' | '(') => depth += 1,
            Token::Mark('}') if depth <= 1 => {
                lexer.eat(';');
                return Ok(());
            }
            Token::Mark('}' | ')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 && lexer.line() != line && starts_statement(lexer.peek()) {
            return Ok(());
        }
    }
}

fn starts_statement(token: Token) -> bool {
    const FIRST_WORDS: [&str; 13] = [
        "visible",
        "extern",
        "weak",
        "common",
        "entry",
        "func",
        "global",
        "const",
        "shared",
        "file",
        "section",
        "target",
        "address_size",
    ];
    matches!(token, Token::Dotted(word) if FIRST_WORDS.contains(&word))
}
