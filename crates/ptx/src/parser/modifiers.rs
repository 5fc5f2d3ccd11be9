//! The dotted words after an opcode. Each is taken once, and one left over is not understood.

use super::lexer::Lexer;
use crate::{Space, Type};

pub(super) struct Modifiers<'a>(Vec<&'a str>);

impl<'a> Modifiers<'a> {
    pub(super) fn read(lexer: &mut Lexer<'a>) -> Self {
        Self(std::iter::from_fn(|| lexer.dotted()).collect())
    }

    pub(super) fn all_taken(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the first word that `meaning` knows.
    pub(super) fn take<T>(&mut self, meaning: impl Fn(&str) -> Option<T>) -> Option<T> {
        let mut known = self.0.iter().enumerate();
        let (index, value) = known.find_map(|(index, word)| Some((index, meaning(word)?)))?;
        self.0.remove(index);
        Some(value)
    }

    pub(super) fn flag(&mut self, name: &str) -> bool {
        self.choice(&[(name, ())]).is_some()
    }

    pub(super) fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take(|word| {
            choices
                .iter()
                .find(|(name, _)| *name == word)
                .map(|&(_, value)| value)
        })
    }

    /// Takes every word that `is_hint`: those that change no result.
    pub(super) fn ignore(&mut self, is_hint: impl Fn(&str) -> bool) {
        self.0.retain(|word| !is_hint(word));
    }

    pub(super) fn ty(&mut self) -> Option<Type> {
        self.take(type_named)
    }

    pub(super) fn space(&mut self) -> Option<Space> {
        self.take(|word| match word {
            "global" => Some(Space::Global),
            // A block that is launched in no cluster is a cluster of its own.
            "shared" | "shared::cta" | "shared::cluster" => Some(Space::Shared),
            "local" => Some(Space::Local),
            "const" => Some(Space::Const),
            "param" | "param::entry" | "param::func" => Some(Space::Param),
            _ => None,
        })
    }
}

pub(super) fn type_named(word: &str) -> Option<Type> {
    Some(match word {
        "pred" => Type::Pred,
        "b8" => Type::B8,
        "b16" => Type::B16,
        "b32" => Type::B32,
        "b64" => Type::B64,
        "u8" => Type::U8,
        "u16" => Type::U16,
        "u32" => Type::U32,
        "u64" => Type::U64,
        "s8" => Type::S8,
        "s16" => Type::S16,
        "s32" => Type::S32,
        "s64" => Type::S64,
        "f16" => Type::F16,
        "f16x2" => Type::F16x2,
        "bf16" => Type::BF16,
        "bf16x2" => Type::BF16x2,
        "tf32" => Type::TF32,
        "e4m3" => Type::E4m3,
        "e4m3x2" => Type::E4m3x2,
        "e5m2" => Type::E5m2,
        "e5m2x2" => Type::E5m2x2,
        "u16x2" => Type::U16x2,
        "s16x2" => Type::S16x2,
        "f32" => Type::F32,
        "f64" => Type::F64,
        _ => return None,
    })
}
