//! Reads a function's header.

use super::declaration::{self, Declaration, Frame};
use super::lexer::{Lexer, Token};
use crate::{Function, Param};

/// Everything before a function's opening brace.
pub(super) struct Header<'a> {
    pub(super) name: &'a str,
    pub(super) function: Function,
    /// Its parameters and results, by name.
    pub(super) named: Vec<(&'a str, Param)>,
    pub(super) frame: Frame,
    /// A directive that may change how the function runs, such as a cluster shape, and its line.
    pub(super) unknown_directive: Option<(&'a str, u32)>,
}

impl<'a> Header<'a> {
    pub(super) fn read(lexer: &mut Lexer<'a>, is_kernel: bool) -> Option<Self> {
        let results = parameter_list(lexer)?;
        let name = lexer.name()?;
        let params = parameter_list(lexer)?;
        let mut frame = Frame::default();
        let place = if is_kernel {
            Frame::place
        } else {
            Frame::place_argument
        };
        let placed = params
            .iter()
            .chain(&results)
            .map(|it| Some((it.name, place(&mut frame, it)?)));
        let named: Vec<_> = placed.collect::<Option<_>>()?;
        let mut slots = named.iter().map(|&(_, param)| param);
        let function = Function {
            name: name.to_owned(),
            is_kernel,
            params: slots.by_ref().take(params.len()).collect(),
            results: slots.collect(),
            ..Function::default()
        };
        let mut header = Self {
            name,
            function,
            named,
            frame,
            unknown_directive: None,
        };
        header.directives(lexer)?;
        Some(header)
    }

    fn directives(&mut self, lexer: &mut Lexer<'a>) -> Option<()> {
        while let (line, Some(directive)) = (lexer.line(), lexer.dotted()) {
            if directive == "pragma" {
                lexer.list(Lexer::text)?;
                lexer.expect(';')?;
                continue;
            }
            let numbers: Vec<u32> = lexer.list(Lexer::integer).unwrap_or_default();
            let shape = std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(1));
            match directive {
                "maxntid" => self.function.max_threads = Some(shape),
                "reqntid" => self.function.required_threads = Some(shape),
                "minnctapersm" | "maxnctapersm" | "maxnreg" | "maxclusterrank" | "noreturn" => {}
                _ => self.unknown_directive = Some((directive, line)),
            }
        }
        Some(())
    }
}

fn parameter_list<'a>(lexer: &mut Lexer<'a>) -> Option<Vec<Declaration<'a>>> {
    if lexer.peek() != Token::Mark('(') {
        return Some(Vec::new());
    }
    lexer.parenthesised(|lexer| {
        lexer.dotted().filter(|&space| space == "param")?;
        let element = declaration::element(lexer)?;
        declaration::declarator(lexer, element)
    })
}
