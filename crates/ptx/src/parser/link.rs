//! Reads several relocatable units into one module, in which they share their visible names.

use std::collections::HashMap;
use std::mem;

use super::builder::ModuleBuilder;
use super::dwarf;
use super::error::Error;
use super::lexer::{Lexer, Token};
use crate::Module;

/// Reads each unit as [`parse`](crate::parse) does, and joins them.
///
/// A name that is `.visible`, `.weak` or `.extern` is one thing in all of them, and every other
/// name is private to its unit. What no unit defines stays declared, as `vprintf` does.
///
/// # Errors
/// As for `parse`, from the first unit that has one.
pub fn link<'a>(units: impl IntoIterator<Item = &'a str>) -> Result<Module, Error> {
    let mut builder = ModuleBuilder::default();
    let mut shared = HashMap::new();
    for text in units {
        let mut lexer = Lexer::new(text);
        Error::unless_ptx(&lexer)?;
        while lexer.peek() != Token::End {
            let name = shared_name(lexer);
            let known = name.and_then(|name| Some((name, *shared.get(name)?)));
            builder.symbols.extend(known);
            if known.is_some() && lexer.peek() == Token::Dotted("extern") {
                // It would replace the definition with a mere declaration.
                while !matches!(lexer.advance(), Token::Mark(';') | Token::End) {}
                continue;
            }
            builder.statement(&mut lexer)?;
            shared.extend(name.and_then(|name| Some((name, *builder.symbols.get(name)?))));
        }
        let (sections, homes) = (
            mem::take(&mut builder.sections),
            mem::take(&mut builder.homes),
        );
        dwarf::describe(
            &mut builder.module,
            &mut builder.locations,
            &sections,
            &homes,
        );
        builder.symbols.clear();
        builder.locations.forget_file_numbers();
    }
    (builder.module.files, builder.module.locations) = builder.locations.finish();
    Ok(builder.module)
}

/// The name that the next statement declares, if other units can see it.
fn shared_name(mut lexer: Lexer<'_>) -> Option<&str> {
    lexer
        .dotted()
        .filter(|word| ["visible", "weak", "extern", "common"].contains(word))?;
    // A function's result, which has a name too, comes first and in parentheses.
    let mut is_in_parentheses = false;
    loop {
        match lexer.advance() {
            Token::Name(name) if !is_in_parentheses => return Some(name),
            Token::Mark(mark @ ('(' | ')')) => is_in_parentheses = mark == '(',
            Token::Mark(_) if !is_in_parentheses => return None,
            Token::End => return None,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALLER: &str = r#".version 8.0 .target sm_75 .address_size 64
        .extern .func (.param .b32 result) helper();
        .extern .global .u32 total;
        .global .u32 own = 1;
        .visible .entry kernel() {
            .reg .b32 %r; .param .b32 answer;
            .loc 1 3 0
            ld.global.u32 %r, [total]; ld.global.u32 %r, [own];
            call (answer), helper, ();
        }
        .file 1 "caller.cu""#;
    const CALLEE: &str = r#".version 8.0 .target sm_75 .address_size 64
        .visible .global .u32 total = 7;
        .global .u32 own = 2;
        .visible .func (.param .b32 result) helper() {
            .reg .b32 %r;
            .loc 1 9 0
            ld.global.u32 %r, [own];
        }
        .file 1 "callee.cu""#;

    #[test]
    fn visible_names_are_joined_and_private_ones_kept_apart_in_either_order() {
        for units in [[CALLER, CALLEE], [CALLEE, CALLER]] {
            let module = link(units).unwrap();
            let (kernel, _) = module.kernels().next().unwrap();
            let variables = module.reachable_variables(kernel).into_iter();
            let mut values: Vec<_> = variables.map(|id| module.variable(id).init[0]).collect();
            values.sort_unstable();
            assert_eq!(values, [1, 2, 7]);

            let helper = module
                .functions
                .iter()
                .find(|it| it.name == "helper")
                .unwrap();
            let location = module.location(helper.body[0].location.unwrap());
            assert_eq!(
                (&*module.files[location.file as usize], location.line),
                ("callee.cu", 9)
            );
        }
    }
}
