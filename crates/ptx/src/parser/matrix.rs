//! Reads the instructions of the tensor cores.

use super::body::Body;
use super::lexer::Lexer;
use super::modifiers::Modifiers;
use crate::{Address, Fragment, Matrix, Multiply, Role, Space, Tile, Transfer, Type};

const ROLES: [(&str, Role); 4] = [
    ("a", Role::A),
    ("b", Role::B),
    ("c", Role::Accumulator),
    ("d", Role::Accumulator),
];

impl<'a> Body<'a, '_> {
    pub(super) fn matrix(
        &mut self,
        opcode: &str,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<Matrix> {
        modifiers.ignore(|word| matches!(word, "sync" | "aligned"));
        match opcode {
            "mma" => self.multiply(modifiers, lexer),
            "wmma" if modifiers.flag("mma") => self.multiply(modifiers, lexer),
            "wmma" => self.tile(modifiers, lexer),
            _ if !modifiers.flag("m8n8") || !modifiers.flag("b16") => None,
            "movmatrix" => modifiers.flag("trans").then_some(Matrix::Transpose {
                dst: self.destination(lexer, Type::B32)?,
                src: self.next_source(lexer, Type::B32)?,
            }),
            _ => {
                let count = modifiers.choice(&[("x1", 1), ("x2", 2), ("x4", 4)])?;
                let (transfer, address) =
                    self.transfer(opcode == "ldmatrix", Type::B32, modifiers, lexer)?;
                let registers = match &transfer {
                    Transfer::Load(dst) => dst.len(),
                    Transfer::Store(src) => src.len(),
                };
                let is_transposed = modifiers.flag("trans");
                (registers == count).then_some(Matrix::Rows {
                    transfer,
                    address,
                    is_transposed,
                })
            }
        }
    }

    fn tile(&mut self, modifiers: &mut Modifiers, lexer: &mut Lexer<'a>) -> Option<Matrix> {
        let loads = modifiers.choice(&[("load", true), ("store", false)])?;
        let fragment = Fragment {
            role: modifiers.choice(&ROLES)?,
            shape: modifiers.take(shape)?,
            ty: modifiers.ty()?,
        };
        let (transfer, address) = self.transfer(loads, fragment.ty, modifiers, lexer)?;
        Some(Matrix::Tile(Tile {
            fragment,
            transfer,
            address,
            is_column_major: modifiers.choice(&[("row", false), ("col", true)])?,
            stride: if lexer.eat(',') {
                Some(self.source(lexer, Type::U32)?)
            } else {
                None
            },
        }))
    }

    /// `{registers}, [address]` for a load, and the other way round for a store.
    fn transfer(
        &mut self,
        loads: bool,
        ty: Type,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<(Transfer, Address)> {
        let space = modifiers.space().unwrap_or(Space::Generic);
        if loads {
            let dst = self.destinations(lexer, ty)?;
            return Some((Transfer::Load(dst), self.next_address(lexer, space)?));
        }
        let address = self.address(lexer, space)?;
        Some((Transfer::Store(self.next_sources(lexer, ty)?), address))
    }

    /// How the factors lay in memory makes no difference, once they are in registers.
    fn multiply(&mut self, modifiers: &mut Modifiers, lexer: &mut Lexer<'a>) -> Option<Matrix> {
        modifiers.ignore(|word| matches!(word, "row" | "col" | "rn"));
        let shape = modifiers.take(shape)?;
        let types: Vec<_> = std::iter::from_fn(|| modifiers.ty()).collect();
        let [d, a, b, c] = match types[..] {
            [d, c] => [d, Type::F16, Type::F16, c],
            _ => types.try_into().ok()?,
        };
        let fragments = [
            (Role::A, a),
            (Role::B, b),
            (Role::Accumulator, c),
            (Role::Accumulator, d),
        ];
        Some(Matrix::Multiply(Multiply {
            fragments: fragments.map(|(role, ty)| Fragment { role, shape, ty }),
            dst: self.destinations(lexer, d)?,
            src: [
                self.next_sources(lexer, a)?,
                self.next_sources(lexer, b)?,
                self.next_sources(lexer, c)?,
            ],
            saturates: modifiers.flag("satfinite"),
        }))
    }
}

/// `m16n8k16`.
fn shape(word: &str) -> Option<[u32; 3]> {
    let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
    let (n, k) = rest.split_once('k')?;
    let extent = |digits: &str| digits.parse::<u8>().ok().map(u32::from);
    Some([extent(m)?, extent(n)?, extent(k)?])
}
