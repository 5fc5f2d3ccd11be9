//! Finds the functions that a CUDA file defines, with no compiler, and whose problem they are.

use std::collections::BTreeSet;

use exercise::{Exercise, REFERENCE};
use gpu_common::Result;

/// The names of what a file defines. A call, a declaration or a comment defines nothing.
#[derive(Default)]
pub(crate) struct Definitions {
    kernels: BTreeSet<String>,
    host_functions: BTreeSet<String>,
}

impl Definitions {
    /// Takes `NAME(…) {` for a definition, wherever it stands.
    pub(crate) fn of(code: &str) -> Self {
        let mut found = Self::default();
        let (mut previous, mut name, mut space, mut depth) = ("", "", "", 0_usize);
        for token in tokens(code) {
            match token {
                "__global__" | "__device__" => space = token,
                "(" if depth == 0 => (name, depth) = (previous, 1),
                "(" => depth += 1,
                ")" => depth = depth.saturating_sub(1),
                "{" | "}" | ";" => {
                    if token == "{" && previous == ")" && depth == 0 {
                        match space {
                            "__global__" => _ = found.kernels.insert(name.to_owned()),
                            "" => _ = found.host_functions.insert(name.to_owned()),
                            _ => {}
                        }
                    }
                    (space, depth) = ("", 0);
                }
                _ => {}
            }
            previous = token;
        }
        found
    }
}

/// The names by which work on a problem can be known.
pub(crate) struct Signs {
    kernels: BTreeSet<String>,
    host_function: Option<&'static str>,
}

impl Signs {
    pub(crate) fn of(exercise: &dyn Exercise) -> Result<Self> {
        let signature = exercise.host_signatures(REFERENCE).first().copied();
        Ok(Self {
            kernels: Definitions::of(&exercise.starter()?).kernels,
            host_function: signature.and_then(|it| it.split('(').next()?.rsplit(' ').next()),
        })
    }

    pub(crate) fn are_in(&self, defined: &Definitions) -> bool {
        self.are_sure_in(defined) || !self.kernels.is_disjoint(&defined.kernels)
    }

    /// One kernel is not enough, as a helper of another problem's may well be called `reduce`.
    pub(crate) fn are_sure_in(&self, defined: &Definitions) -> bool {
        (self.host_function).is_some_and(|name| defined.host_functions.contains(name))
            || (self.kernels.len() > 1 && self.kernels.is_subset(&defined.kernels))
    }
}

/// Words and single signs, leaving out comments and strings.
fn tokens(mut code: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    std::iter::from_fn(move || {
        loop {
            code = code.trim_start();
            let first = code.chars().next()?;
            code = if let Some(comment) = code.strip_prefix("//") {
                comment.split_once('\n')?.1
            } else if let Some(comment) = code.strip_prefix("/*") {
                comment.split_once("*/")?.1
            } else if let Some(string) = code.strip_prefix('"') {
                string.split_once(['"', '\n'])?.1
            } else {
                let word = code.find(|c| !is_in_word(c)).unwrap_or(code.len());
                let (token, rest) = code.split_at(word.max(first.len_utf8()));
                code = rest;
                return Some(token);
            };
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_definitions_count() {
        let found = Definitions::of(
            "// __global__ void commented() {}\n/* void also() {} */\n\
             __global__ void declared(int);\n__device__ int helper(int a) { return a; }\n\
             extern \"C\" __global__ void __launch_bounds__(256)\nkernel(void (*f)(int))\n{ }\n\
             void launch(int n) { puts(\"void quoted() {\"); declared<<<1, 1>>>(n); }",
        );
        assert_eq!(Vec::from_iter(found.kernels), ["kernel"]);
        assert_eq!(Vec::from_iter(found.host_functions), ["launch"]);
    }
}
