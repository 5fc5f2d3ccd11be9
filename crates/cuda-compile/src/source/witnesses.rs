//! Makes NVRTC describe the `__shared__` variables inside functions, which it otherwise leaves out
//! of its debug information. Each declaration is followed, on its line, by an unused pointer to
//! its type: a [`SHAPE_WITNESS`]. That adds no instruction.
//!
//! Only plain declarations are understood. The others just go without.

use ptx::SHAPE_WITNESS;

use super::Source;

impl Source {
    /// The same program with the witnesses, if it needs any.
    pub(crate) fn with_witnesses(&self) -> Option<Self> {
        let mut source = self.clone();
        for file in &mut source.files {
            file.code = add_to(&file.code);
        }
        (source != *self).then_some(source)
    }
}

fn add_to(code: &str) -> String {
    let mut result = String::with_capacity(code.len());
    let mut depth = 0_usize;
    for line in code.split_inclusive('\n') {
        let is_plain = !line.trim_start().starts_with('#');
        let (plain, rest) = line.split_at(if is_plain { plain_length(line) } else { 0 });
        for piece in plain.split_inclusive([';', '{', '}']) {
            result += piece;
            for name in shared_names(piece).into_iter().filter(|_| depth > 0) {
                result += &format!(" [[maybe_unused]] decltype({name})* {SHAPE_WITNESS}{name};");
            }
            depth = (depth + usize::from(piece.ends_with('{')))
                .saturating_sub(piece.ends_with('}').into());
        }
        result += rest;
    }
    result
}

/// How much of a line comes before a comment, or before a string that may hold a declaration.
fn plain_length(line: &str) -> usize {
    let is_quoted = line.contains('"') && line.contains("__shared__");
    line.find("//")
        .into_iter()
        .chain(line.find('"').filter(|_| is_quoted))
        .min()
        .unwrap_or(line.len())
}

/// The variables that `statement` declares, if they are `__shared__` and of a fixed size.
fn shared_names(statement: &str) -> Vec<&str> {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let has = |word| statement.split(is_separator).any(|it| it == word);
    if !statement.ends_with(';') || !has("__shared__") || has("extern") {
        return Vec::new();
    }
    let (mut names, mut brackets, mut angles) = (Vec::new(), 0, 0);
    for (at, mark) in statement.char_indices() {
        if (brackets, angles) == (0, 0) && matches!(mark, '[' | ',' | ';') {
            names.extend(
                statement[..at]
                    .trim_end()
                    .rsplit(is_separator)
                    .next()
                    .filter(|name| !name.is_empty()),
            );
        }
        match mark {
            '[' | '(' => brackets += 1,
            ']' | ')' => brackets -= 1,
            '<' if brackets == 0 => angles += 1,
            '>' if brackets == 0 => angles -= 1,
            _ => {}
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_understood() {
        for (statement, names) in [
            (
                "__shared__ int tile[N][N + 1], count;",
                &["tile", "count"][..],
            ),
            (
                "alignas(16) __shared__ Pair<int, 2> pairs [1 << 4];",
                &["pairs"],
            ),
            ("extern __shared__ int all[];", &[]),
            ("int not__shared__[3];", &[]),
        ] {
            assert_eq!(shared_names(statement), names);
        }
    }

    #[test]
    fn only_code_inside_functions_is_added_to() {
        let code = "__shared__ int a;\nvoid f() {\n#define B __shared__ int b;\nputs(\"__shared__ int c;\");\n// __shared__ int d;\n";
        assert_eq!(add_to(code), code);
        assert!(
            add_to("void f() { __shared__ int e; }\n")
                .ends_with("decltype(e)* gpulab_shape_of_e; }\n")
        );
    }
}
