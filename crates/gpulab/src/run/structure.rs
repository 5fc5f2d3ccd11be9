//! Structs that are passed by value: how `{FIELD,…}` is split, and how C lays the fields out.

use anyhow::{Result, ensure};
use gpu_common::{Argument, ArgumentKind};

const MAX_DEPTH: i32 = 16;

/// The fields between a struct's braces, each of which may be a struct.
pub(super) fn fields(text: &str) -> Result<Vec<&str>> {
    let (mut depth, mut is_sound) = (0, text.ends_with('}'));
    let inner = text.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
    let ends_field = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        is_sound &= (0..MAX_DEPTH).contains(&depth);
        character == ',' && depth == 0
    };
    let fields = inner
        .unwrap_or_default()
        .split(ends_field)
        .map(str::trim)
        .collect();
    ensure!(
        is_sound && depth == 0,
        "its braces do not pair up; write a struct as one word in quotes: '{{f32:100:iota, i32:100}}'"
    );
    Ok(fields)
}

/// An argument as the kernel will see it.
pub(super) struct Packed {
    bytes: Vec<u8>,
    align: usize,
    kind: ArgumentKind,
}

impl Packed {
    pub(super) fn scalar(value: &dyn Argument) -> Self {
        let bytes = value.bytes().to_vec();
        Self {
            align: bytes.len(),
            bytes,
            kind: value.kind(),
        }
    }

    /// Each field starts at a multiple of its alignment, and the whole ends at one of the largest.
    pub(super) fn structure(fields: impl Iterator<Item = Self>) -> Self {
        let (mut bytes, mut align) = (Vec::new(), 1);
        for field in fields {
            bytes.resize(bytes.len().next_multiple_of(field.align), 0);
            bytes.extend(field.bytes);
            align = align.max(field.align);
        }
        bytes.resize(bytes.len().next_multiple_of(align), 0);
        Self {
            bytes,
            align,
            kind: ArgumentKind::Struct,
        }
    }
}

impl Argument for Packed {
    fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn kind(&self) -> ArgumentKind {
        self.kind
    }
}
