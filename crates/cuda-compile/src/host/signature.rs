//! Reads a host function's signature, and looks for its definition in a program's text.

/// A declaration such as `void scale(float* data, int n)`, in which every parameter is named.
#[derive(Clone, Copy)]
pub struct Signature<'a>(pub &'a str);

impl<'a> Signature<'a> {
    pub(super) fn name(self) -> &'a str {
        last_word(self.split().0)
    }

    pub(super) fn result_type(self) -> &'a str {
        let head = self.split().0.trim_end();
        head[..head.len() - self.name().len()].trim()
    }

    /// What stands between the parentheses.
    pub(super) fn parameters(self) -> &'a str {
        self.split().1.trim_end().trim_end_matches(')')
    }

    /// The name of each parameter.
    pub fn parameter_names(self) -> impl Iterator<Item = &'a str> {
        let names = self.parameters().split(',').map(last_word);
        names.filter(|name| !name.is_empty())
    }

    /// The line on which `text` seems to define a host function of this name. The compiler has the
    /// last word, since this does not follow `#if` or scopes.
    pub(super) fn line_of_definition(self, text: &str) -> Option<u32> {
        let (code, name) = (without_prose(text), self.name());
        let mut mentions = code.match_indices(name).map(|(start, _)| start);
        let start = mentions.find(|&start| {
            starts_host_declaration(&code[..start]) && has_body(&code[start + name.len()..])
        })?;
        Some(line_at(&code, start))
    }

    fn split(self) -> (&'a str, &'a str) {
        self.0.split_once('(').unwrap_or((self.0, ""))
    }
}

/// The line of the first `<<<` in `text`.
pub(super) fn line_of_launch(text: &str) -> Option<u32> {
    let code = without_prose(text);
    code.find("<<<").map(|start| line_at(&code, start))
}

/// Whether `c` can stand in an identifier.
pub fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The identifier that `text` ends in, but for white space.
pub fn last_word(text: &str) -> &str {
    let text = text.trim_end();
    &text[text.trim_end_matches(is_word_part).len()..]
}

fn line_at(code: &str, offset: usize) -> u32 {
    1 + code[..offset].matches('\n').count() as u32
}

fn starts_host_declaration(before: &str) -> bool {
    let statement = before.rsplit([';', '{', '}']).next().unwrap_or_default();
    let lines = || {
        statement
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'))
    };
    let says = |word| lines().any(|line| line.contains(word));
    let is_for_the_device = says("__global__") || (says("__device__") && !says("__host__"));
    !before.ends_with(is_word_part) && !is_for_the_device
}

fn has_body(after_name: &str) -> bool {
    let Some(parameters) = after_name.trim_start().strip_prefix('(') else {
        return false;
    };
    let mut depth = 1;
    let end = parameters.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    end.is_some_and(|end| {
        let rest = parameters[end + 1..].trim_start();
        rest.starts_with('{') || rest.starts_with("noexcept") || rest.starts_with("->")
    })
}

/// Drops comments and string literals, and keeps every line in its place.
pub(super) fn without_prose(mut text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    while let Some(first) = text.chars().next() {
        let Some(len) = prose_len(text) else {
            code.push(first);
            text = &text[first.len_utf8()..];
            continue;
        };
        code.push(' ');
        code.extend(text[..len].matches('\n'));
        text = &text[len..];
    }
    code
}

/// The length of the comment or string that `text` starts with.
fn prose_len(text: &str) -> Option<usize> {
    let end = if text.starts_with("//") {
        text.find('\n')
    } else if let Some(rest) = text.strip_prefix("/*") {
        rest.find("*/").map(|end| end + 4)
    } else {
        let mut is_escaped = false;
        let end = text.strip_prefix('"')?.find(|c| {
            let ends = !is_escaped && (c == '"' || c == '\n');
            is_escaped = !is_escaped && c == '\\';
            ends
        });
        end.map(|end| end + 2)
    };
    Some(end.unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const SCAN: Signature = Signature("int scan(const int* input, int N)");

    #[test]
    fn a_signature_comes_apart() {
        assert_eq!((SCAN.result_type(), SCAN.name()), ("int", "scan"));
        assert!(SCAN.parameter_names().eq(["input", "N"]));
    }

    #[test]
    fn only_a_host_definition_counts() {
        for (text, line) in [
            ("/* \n */ int scan(int* a,\n int (n))\n{}", Some(2)),
            ("#define D __device__\nint\nscan(int) {}", Some(3)),
            ("__host__ __device__ int scan(int) {}", Some(1)),
            ("int scan(int);\nvoid f() { if (scan(1)) {} }", None),
            ("// int scan(int) {}\nauto s = \"\\\" int scan() {\";", None),
            ("__global__ void scan(int) {}", None),
            ("template <int N>\n__device__ int scan(int) {}", None),
            ("int block_scan(int) {} int scan_all(int) {}", None),
        ] {
            assert_eq!(SCAN.line_of_definition(text), line, "{text}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(256) })]

        #[test]
        fn dropping_prose_keeps_every_line(text in "[/*\"\\\\\n a(){é]{0,40}") {
            let lines = |text: &str| text.matches('\n').count();
            prop_assert_eq!(lines(&without_prose(&text)), lines(&text));
        }
    }
}
