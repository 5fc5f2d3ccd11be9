//! Warns of a function that a kernel calls although it lacks `__device__`, which nvcc refuses.
//!
//! Our compilers take every unmarked function for both sides, so only the text can tell. It does
//! not always, since a macro can hide the mark. Wherever one might, nothing is said.

use std::collections::BTreeSet;

use diagnostic::{Diagnostic, Kind, Severity};

use super::signature::{is_word_part, without_prose};
use crate::Source;

/// The reserved words that are known not to make a function the device's.
const HARMLESS: [&str; 4] = [
    "__forceinline__",
    "__inline__",
    "__noinline__",
    "__restrict__",
];

/// One warning for each such function. `program` must be unoptimised, or it has none to find.
pub fn unmarked_functions(program: &ptx::Module, source: &Source) -> Vec<Diagnostic> {
    let kernels = program.kernels();
    let called: BTreeSet<_> = kernels
        .flat_map(|(id, _)| program.reachable_functions(id))
        .collect();
    let code: String = source
        .files()
        .map(|(_, text)| without_prose(text) + "\n;")
        .collect();
    let warning = |id| {
        let function = program.function(id);
        let place = source.place_of(program, function)?;
        let full_name = function.source_name();
        // NVRTC puts a static function in a namespace of its own.
        let own_name = match full_name.split_once("::") {
            Some((scope, rest)) if scope.starts_with("_INTERNAL") => rest,
            _ => &full_name,
        };
        // A member, such as a constructor, may be of the compiler's making, and needs no mark then.
        let name = own_name
            .split('<')
            .next()
            .filter(|_| !own_name.contains("::"))?;
        let is_defined_there = words(&place.text).any(|word| word == name);
        (!function.is_kernel
            && is_defined_there
            && source.options.is_empty()
            && lacks_the_mark(&code, name))
        .then(|| Diagnostic {
            severity: Severity::Warning,
            places: vec![place],
            ..Diagnostic::error(
                Kind::Compile,
                format!("a kernel calls `{name}`, so nvcc needs it to be declared `__device__`"),
            )
        })
    };
    called.into_iter().filter_map(warning).collect()
}

/// Whether every statement that names the function is free of all that could mark it.
fn lacks_the_mark(code: &str, name: &str) -> bool {
    let is_directive = |line: &&str| line.trim_start().starts_with('#');
    let directives: Vec<&str> = code.lines().filter(is_directive).collect();
    let is_macro = |word: &str| {
        let is_capitals = word.len() > 1 && !word.contains(char::is_lowercase);
        let defines = |line: &&str| words(line).take(2).eq(["define", word]);
        (is_capitals && word.starts_with(char::is_alphabetic)) || directives.iter().any(defines)
    };
    let may_mark = |word: &str| {
        word == "constexpr"
            || (word.starts_with('_') && !HARMLESS.contains(&word))
            || is_macro(word)
    };
    let rest: Vec<&str> = code.lines().filter(|line| !is_directive(line)).collect();
    let rest = rest.join("\n");
    let mut naming = rest
        .split([';', '{', '}'])
        .filter(|it| words(it).any(|word| word == name));
    // What is assigned from is a call. A template's parameters may have an `=` too.
    let is_call = |statement: &str| {
        let target = statement.split_once('=').map(|(target, _)| target);
        target.is_some_and(|target| words(target).all(|word| word != name && word != "template"))
    };
    // What follows the name is its arguments, of which only the mark itself could matter.
    naming.all(|statement| {
        !statement.contains("__device__")
            && (is_call(statement) || !words(statement).take_while(|&it| it != name).any(may_mark))
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_part(c))
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use crate::{CompilerChoice, Target, compile};

    use super::*;

    #[test]
    fn only_a_function_that_surely_lacks_the_mark_is_named() {
        for (definition, warnings) in [
            ("int twice(int a) { return 2 * a; }", 1),
            (
                "#define SIZE 3\nstatic inline int twice(int a) { return 2 * a; }",
                1,
            ),
            ("template <class T>\nT twice(T a) { return 2 * a; }", 1),
            (
                "__device__ // so; there\nint twice(int a) { return 2 * a; }",
                0,
            ),
            (
                "__device__ int twice(int);\nint twice(int a) { return 2 * a; }",
                0,
            ),
            (
                "#define both __host__ __device__\nboth int twice(int a) { return 2 * a; }",
                0,
            ),
            ("constexpr int twice(int a) { return 2 * a; }", 0),
            (
                "struct twice { int a = 2; };\n#define twice(x) twice().a",
                0,
            ),
            (
                "struct Two { __device__ int operator()(int a) { return 2 * a; } };\n__device__ Two twice;",
                0,
            ),
        ] {
            let text = format!("{definition}\n__global__ void k(int* a) {{ *a = twice(*a); }}");
            let source = Source::from_text("twice.cu", &text);
            let compiled = compile(CompilerChoice::Auto, &source, Target::Debug(90)).unwrap();
            let found = unmarked_functions(&compiled.program().unwrap(), &source);
            assert_eq!(found.len(), warnings, "{definition}: {found:?}");
        }
    }
}
