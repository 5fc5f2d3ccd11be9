//! Reads a function's header, and hands its body on.

use super::body::Body;
use super::declaration::{self, Declaration, Frame};
use super::lexer::Lexer;
use super::{Error, ModuleBuilder};
use crate::{Function, FunctionId, Param, Symbol};

/// Reads what follows `.entry` or `.func`.
pub(super) fn read<'a>(
    builder: &mut ModuleBuilder<'a>,
    lexer: &mut Lexer<'a>,
    is_kernel: bool,
) -> Result<Option<()>, Error> {
    let Some(header) = Header::read(lexer, is_kernel) else {
        return Ok(None);
    };
    if lexer.eat('{') {
        let id = declare(builder, &header);
        let function = Body::new(builder, id, header).read(lexer)?;
        builder.module.functions[id.0 as usize] = function;
        return Ok(Some(()));
    }
    declare(builder, &header);
    Ok(lexer.expect(';'))
}

/// Everything before a function's opening brace.
pub(super) struct Header<'a> {
    name: &'a str,
    pub(super) function: Function,
    /// Its parameters and results, by name.
    pub(super) named: Vec<(&'a str, Param)>,
    pub(super) frame: Frame,
    /// A directive that may change how the function runs, such as a cluster shape, and its line.
    pub(super) unknown_directive: Option<(&'a str, u32)>,
}

impl<'a> Header<'a> {
    fn read(lexer: &mut Lexer<'a>, is_kernel: bool) -> Option<Self> {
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
    if lexer.peek() != super::Token::Mark('(') {
        return Some(Vec::new());
    }
    lexer.parenthesised(|lexer| {
        lexer.dotted().filter(|&space| space == "param")?;
        let element = declaration::element(lexer)?;
        declaration::declarator(lexer, element)
    })
}

/// The function's id: the one that an earlier declaration gave it, or a new one.
fn declare<'a>(builder: &mut ModuleBuilder<'a>, header: &Header<'a>) -> FunctionId {
    if let Some(&Symbol::Function(id)) = builder.symbols.get(header.name) {
        return id;
    }
    let id = FunctionId(builder.module.functions.len() as u32);
    builder.module.functions.push(header.function.clone());
    builder.symbols.insert(header.name, Symbol::Function(id));
    id
}
