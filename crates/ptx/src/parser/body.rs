//! Reads a function's body statement by statement: scopes, declarations, labels and instructions.

use std::collections::BTreeSet;

use super::builder::{Home, ModuleBuilder};
use super::declaration::{self, Frame};
use super::error::Error;
use super::header::Header;
use super::labels::Labels;
use super::lexer::{Lexer, Token};
use super::scopes::{Binding, Scopes};
use crate::{
    Function, FunctionId, Instruction, InstructionKind, LocationId, Predicate, Reg, Space, Symbol,
    VariableId,
};

/// Compilers nest scopes two or three deep. The limit keeps looking up a name cheap.
const MAX_SCOPE_DEPTH: usize = 64;

/// A function whose body is being read.
pub(super) struct Body<'a, 'm> {
    builder: &'m mut ModuleBuilder<'a>,
    id: FunctionId,
    function: Function,
    param_frame: Frame,
    local_frame: Frame,
    symbols: BTreeSet<Symbol>,
    location: Option<LocationId>,
    pub(super) scopes: Scopes<'a>,
    /// The register that stands for the carry flag, once something uses it.
    pub(super) carry: Option<Reg>,
    labels: Labels<'a>,
}

impl<'a, 'm> Body<'a, 'm> {
    pub(super) fn new(
        builder: &'m mut ModuleBuilder<'a>,
        id: FunctionId,
        header: Header<'a>,
    ) -> Self {
        let mut body = Self {
            builder,
            id,
            function: header.function,
            param_frame: header.frame,
            local_frame: Frame::default(),
            symbols: BTreeSet::new(),
            location: None,
            scopes: Scopes::default(),
            carry: None,
            labels: Labels::default(),
        };
        body.scopes.open(body.param_frame.top);
        for (name, param) in header.named {
            body.scopes.bind(name, Binding::Param(param));
        }
        if let Some((directive, ptx_line)) = header.unknown_directive {
            body.emit(
                None,
                InstructionKind::Unsupported {
                    name: format!(".{directive}"),
                    ptx_line,
                },
            );
        }
        body
    }

    /// Reads from just after the opening brace to just after the closing one.
    pub(super) fn read(mut self, lexer: &mut Lexer<'a>) -> Result<Function, Error> {
        while self.scopes.depth() > 0 {
            let start = *lexer;
            if lexer.eat('{') {
                if self.scopes.depth() == MAX_SCOPE_DEPTH {
                    return Err(Error::at(&start, "scopes are nested more than 64 deep"));
                }
                self.scopes.open(self.param_frame.top);
                self.labels.open_scope();
            } else if lexer.eat('}') {
                if self.scopes.depth() == 1 {
                    self.builder
                        .homes
                        .registers
                        .insert(self.id, self.scopes.named_registers());
                }
                self.param_frame.top = self.scopes.close();
                self.labels.close_scope();
            } else if self.statement(lexer).is_none() {
                *lexer = start;
                self.unsupported(lexer)?;
            }
        }
        Ok(self.finish())
    }

    pub(super) fn emit(&mut self, guard: Option<Predicate>, kind: InstructionKind) {
        self.function.body.push(Instruction {
            guard,
            kind,
            location: self.location,
        });
    }

    /// What `name` stands for here: something of this function's, or else of the module's.
    pub(super) fn resolve(&mut self, name: &'a str) -> Option<Binding> {
        let in_module = || self.builder.symbols.get(name).copied().map(Binding::Symbol);
        let binding = self.scopes.resolve(name).or_else(in_module)?;
        if let Binding::Symbol(symbol) = binding {
            self.symbols.insert(symbol);
        }
        Some(binding)
    }

    /// Reads the label that ends a branch, which must be the next instruction emitted.
    pub(super) fn branch_label(&mut self, lexer: &mut Lexer<'a>) -> Option<()> {
        let line = lexer.line();
        self.labels
            .refer(lexer.name()?, self.function.body.len(), line);
        Some(())
    }

    fn statement(&mut self, lexer: &mut Lexer<'a>) -> Option<()> {
        let start = *lexer;
        match lexer.advance() {
            Token::Mark(';') => Some(()),
            Token::Dotted(directive) => self.directive(directive, lexer),
            Token::Name(label) if lexer.eat(':') => self.label(label, lexer),
            _ => {
                *lexer = start;
                self.instruction(lexer)
            }
        }
    }

    fn directive(&mut self, directive: &str, lexer: &mut Lexer<'a>) -> Option<()> {
        match directive {
            "loc" => {
                self.location = self.builder.locations.loc(lexer)?.or(self.location);
                self.function.location = self.function.location.or(self.location);
                return Some(());
            }
            "file" => return self.builder.locations.file(lexer),
            "pragma" => drop(lexer.list(Lexer::text)?),
            "reg" => self.registers(lexer)?,
            "param" => self.variables(lexer, Space::Param)?,
            "local" => self.variables(lexer, Space::Local)?,
            "shared" => self.variables(lexer, Space::Shared)?,
            "global" => self.variables(lexer, Space::Global)?,
            "const" => self.variables(lexer, Space::Const)?,
            _ => return None,
        }
        lexer.expect(';')
    }

    fn registers(&mut self, lexer: &mut Lexer<'a>) -> Option<()> {
        let ty = declaration::element(lexer)
            .filter(|element| element.count == 1)?
            .ty;
        let declared = lexer.list(|lexer| {
            let (name, mut count) = (lexer.name()?, None);
            if lexer.eat('<') {
                count = Some(lexer.integer()?);
                lexer.expect('>')?;
            }
            self.scopes.declare_registers(name, ty, count);
            Some(())
        });
        declared.map(drop)
    }

    fn variables(&mut self, lexer: &mut Lexer<'a>, space: Space) -> Option<()> {
        let element = declaration::element(lexer)?;
        let declared = lexer.list(|lexer| {
            let declaration = declaration::declarator(lexer, element)?;
            let binding = match space {
                Space::Param => Binding::Param(self.param_frame.place_argument(&declaration)?),
                Space::Local => {
                    let offset = self.local_frame.place(&declaration)?.offset;
                    self.builder
                        .homes
                        .variables
                        .insert(declaration.name, Home::LocalFrame(self.id, offset));
                    Binding::Local(offset)
                }
                _ => {
                    let id = VariableId(self.builder.module.variables.len() as u32);
                    self.builder
                        .define_variable(lexer, id, &declaration, space)?;
                    Binding::Symbol(Symbol::Variable(id))
                }
            };
            self.scopes.bind(declaration.name, binding);
            Some(())
        });
        declared.map(drop)
    }

    fn label(&mut self, label: &'a str, lexer: &mut Lexer<'a>) -> Option<()> {
        match lexer.peek() {
            Token::Dotted("branchtargets") => {
                lexer.advance();
                self.labels.define_table(label, lexer.list(Lexer::name)?);
            }
            // These describe an indirect call to the assembler; the call itself says enough.
            Token::Dotted("callprototype" | "calltargets") => {
                while !matches!(lexer.peek(), Token::Mark(';' | '}') | Token::End) {
                    lexer.advance();
                }
            }
            _ => {
                let index = self.function.body.len();
                self.labels.define(label, index);
                self.builder.homes.labels.insert(label, (self.id, index));
            }
        }
        Some(())
    }

    /// Moves past a statement that was not understood, and emits its name in its place.
    fn unsupported(&mut self, lexer: &mut Lexer<'a>) -> Result<(), Error> {
        let ptx_line = lexer.line();
        let guard = self.guard(lexer).flatten();
        let mut name = lexer.name().unwrap_or_default().to_owned();
        while let Some(modifier) = lexer.dotted() {
            name.extend([".", modifier]);
        }
        if let Some(unknown) = self.skip_operands(lexer)? {
            name.extend([" with ", unknown]);
        }
        self.emit(guard, InstructionKind::Unsupported { name, ptx_line });
        Ok(())
    }

    /// Moves to the end of a statement, and gives the first undeclared name in it. The declared
    /// ones still count as used: a card can run the kernel, and needs its shared memory.
    fn skip_operands(&mut self, lexer: &mut Lexer<'a>) -> Result<Option<&'a str>, Error> {
        let (mut depth, mut unknown) = (0_usize, None);
        while depth > 0 || lexer.peek() != Token::Mark('}') {
            match lexer.advance() {
                Token::End => return Err(Error::cut_short(lexer)),
                Token::Mark(';') => break,
                Token::Mark('{') => depth += 1,
                Token::Mark('}') => depth -= 1,
                Token::Name(name) if self.resolve(name).is_none() && name != "_" => {
                    unknown = unknown.or(Some(name));
                }
                _ => {}
            }
        }
        Ok(unknown)
    }

    fn finish(mut self) -> Function {
        let is_refused = matches!(
            self.function.body.first(),
            Some(Instruction {
                kind: InstructionKind::Unsupported { .. },
                ..
            })
        );
        // Running off the end returns, and so does a branch to a label there.
        self.emit(None, InstructionKind::Return);
        // A directive that is not understood comes before the first location.
        let first = &mut self.function.body[0].location;
        *first = first.or(self.function.location.filter(|_| is_refused));
        self.labels.resolve(&mut self.function.body);
        Function {
            is_defined: true,
            local_frame_size: self.local_frame.size,
            registers: self.scopes.registers,
            symbols: self.symbols.into_iter().collect(),
            ..self.function
        }
    }
}
