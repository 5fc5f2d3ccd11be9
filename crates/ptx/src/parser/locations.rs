//! Reads `.file` and `.loc`, and numbers each distinct source location.

use std::collections::HashMap;

use super::lexer::{Lexer, Token};
use super::literal::unescape;
use crate::{Location, LocationId};

#[derive(Default)]
pub(super) struct Locations {
    files: Vec<String>,
    /// From the text's own file numbers, which are used before they are declared.
    file_indices: HashMap<u32, u32>,
    all: Vec<Location>,
    ids: HashMap<Location, LocationId>,
    /// The latest location at each place: `inlined_at` gives only a place, and means that one.
    latest: HashMap<Location, LocationId>,
}

impl Locations {
    /// Reads what follows `.file`: a number, then a path or a folder and a name.
    pub(super) fn file(&mut self, lexer: &mut Lexer) -> Option<()> {
        let line = lexer.line();
        let index = self.file_index(lexer.integer()?);
        let first = unescape(lexer.text()?);
        self.files[index as usize] = match lexer.text().map(unescape) {
            Some(name) if name.starts_with('/') => name,
            Some(name) => format!("{first}/{name}"),
            None => first,
        };
        lexer.skip_line(line);
        Some(())
    }

    /// Reads what follows `.loc`. Line 0, which marks code of no one line, gives no location.
    pub(super) fn loc(&mut self, lexer: &mut Lexer) -> Option<Option<LocationId>> {
        let place = self.place(lexer)?;
        let mut inlined_at = None;
        while lexer.eat(',') {
            if lexer.name()? == "inlined_at" {
                let call = self.place(lexer)?;
                inlined_at = self
                    .latest
                    .get(&call)
                    .copied()
                    .or_else(|| self.intern(call));
            } else {
                lexer.take(|token| {
                    matches!(token, Token::Name(_) | Token::Dotted(_)).then_some(())
                })?;
                lexer.offset()?;
            }
        }
        let id = self.intern(Location {
            inlined_at,
            ..place
        });
        self.latest.extend(id.map(|id| (place, id)));
        Some(id)
    }

    /// The location of an inlined call, by the text's own number for its file.
    pub(super) fn call(
        &mut self,
        file: u32,
        line: u32,
        inlined_at: Option<LocationId>,
    ) -> Option<LocationId> {
        let file = self.file_index(file);
        self.intern(Location {
            file,
            line,
            column: 0,
            inlined_at,
        })
    }

    /// The place of `id`, as part of the code of `call`.
    pub(super) fn inlined(&mut self, id: LocationId, call: LocationId) -> Option<LocationId> {
        self.intern(Location {
            inlined_at: Some(call),
            ..self.all[id.0 as usize]
        })
    }

    /// The index of the file that the text gives this number.
    pub(super) fn known_file(&self, number: u32) -> Option<u32> {
        self.file_indices.get(&number).copied()
    }

    /// Each unit of a linked module numbers its files afresh.
    pub(super) fn forget_file_numbers(&mut self) {
        self.file_indices.clear();
    }

    pub(super) fn finish(self) -> (Vec<String>, Vec<Location>) {
        (self.files, self.all)
    }

    fn place(&mut self, lexer: &mut Lexer) -> Option<Location> {
        let file = self.file_index(lexer.integer()?);
        Some(Location {
            file,
            line: lexer.integer()?,
            column: lexer.integer()?,
            inlined_at: None,
        })
    }

    fn file_index(&mut self, number: u32) -> u32 {
        *self.file_indices.entry(number).or_insert_with(|| {
            self.files.push(String::new());
            self.files.len() as u32 - 1
        })
    }

    fn intern(&mut self, location: Location) -> Option<LocationId> {
        (location.line != 0).then(|| {
            *self.ids.entry(location).or_insert_with(|| {
                self.all.push(location);
                LocationId(self.all.len() as u32 - 1)
            })
        })
    }
}
