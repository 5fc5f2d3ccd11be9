//! Declares a function, and has its body read.

use super::body::Body;
use super::builder::ModuleBuilder;
use super::error::Error;
use super::header::Header;
use super::lexer::Lexer;
use crate::{FunctionId, Symbol};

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
