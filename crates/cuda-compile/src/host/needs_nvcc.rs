//! Tells a plain mistake from code that is more than NVRTC and the interpreter can take.
//!
//! Asking nvcc would settle it, but that takes seconds, and most errors are plain mistakes.

use std::path::Path;

use diagnostic::{Diagnostic, Kind, Place};

use super::signature::{is_word_part, without_prose};
use crate::Source;
use crate::source::{included_name, is_tame};

/// Parts of the messages about C++ that host code may use, and device code may not.
const HOST_ONLY: [&str; 12] = [
    "must have a constant value",
    "variable length array",
    "variable-length array",
    "exception",
    "dynamic initialization",
    "dynamic_cast",
    "typeid",
    "typeinfo",
    "initializer_list",
    "thread_local",
    "a host function cannot use",
    "long double",
];

/// Names that the prelude lacks, from the headers that it stands in for.
const LIBRARY_NAMES: &str = "aligned_alloc all_of any_of atof atol binary_search bsearch clamp copy \
    copy_n count count_if equal exchange fclose fgets fill fill_n find find_if fopen for_each forward \
    fputs fread fscanf fwrite getenv lower_bound make_pair max_element memcmp memmove min_element \
    move nth_element pair perror posix_memalign putchar qsort realloc reverse snprintf sort sprintf \
    sscanf stable_sort strcat strcmp strcpy strlen strncmp strncpy strtol swap transform unique \
    upper_bound FILE";

/// How the system's headers start, of those that people put between quotes too.
const LIBRARY_FOLDERS: [&str; 3] = ["thrust/", "cub/", "sys/"];

impl Source {
    /// Whether nvcc may well compile what got these diagnostics from NVRTC or clang.
    pub fn may_need_nvcc(&self, diagnostics: &[Diagnostic]) -> bool {
        let mut errors = diagnostics
            .iter()
            .filter(|it| it.is_error() && it.kind == Kind::Compile);
        errors.any(|error| {
            let place = error.places.first();
            place.is_some_and(|place| self.is_beyond_nvrtc(&error.message, place))
        })
    }

    fn is_beyond_nvrtc(&self, message: &str, place: &Place) -> bool {
        if let Some(header) = included_name(&place.text) {
            let is_the_systems = place.text.contains(&format!("<{header}>"))
                || !header.contains('.')
                || LIBRARY_FOLDERS.iter().any(|it| header.starts_with(it));
            return is_the_systems && is_tame(header);
        }
        let quoted = message.split(['"', '\'']).skip(1).step_by(2);
        let mut names = quoted.chain(message.strip_suffix(" is not a template"));
        let is_listed = |name| LIBRARY_NAMES.split_whitespace().any(|it| it == name);
        let is_library = message.contains("need nvcc") || names.clone().any(|it| it == "std");
        let is_for_hosts = HOST_ONLY.iter().any(|part| message.contains(part))
            || names.any(|name| is_listed(name) && is_used_as_the_librarys(name, &place.text));
        is_library || is_for_hosts && !self.is_in_device_code(place)
    }

    fn is_in_device_code(&self, place: &Place) -> bool {
        let file = self
            .files()
            .find(|(path, _)| *path == Path::new(&place.file));
        file.is_some_and(|(_, text)| is_in_device_code(text, place.line))
    }
}

/// `count` is a variable that nobody declared, unless it is called.
fn is_used_as_the_librarys(name: &str, line: &str) -> bool {
    let next = match name {
        "pair" => '<',
        "FILE" => '*',
        _ => '(',
    };
    line.replace(' ', "").contains(&format!("{name}{next}"))
}

/// Whether the line is in a function, or declares a variable, that is marked as the device's.
fn is_in_device_code(text: &str, line: u32) -> bool {
    let is_marked = |head: &str| {
        let marks = ["__global__", "__device__", "__shared__", "__constant__"];
        head.split(|c| !is_word_part(c))
            .any(|it| marks.contains(&it))
    };
    let (mut scopes, mut head) = (Vec::new(), String::new());
    for (number, code) in (1..=line).zip(without_prose(text).lines()) {
        if number == line {
            return scopes.contains(&true) || is_marked(&head) || is_marked(code);
        }
        for piece in code.split_inclusive(['{', '}', ';']) {
            head = format!("{head} {piece}");
            match piece.chars().last() {
                _ if code.trim_start().starts_with('#') => {}
                Some('{') => scopes.push(is_marked(&head)),
                Some('}') => _ = scopes.pop(),
                Some(';') => {}
                _ => continue,
            }
            head.clear();
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use crate::{CompilerChoice, Source, Target, compile};

    #[test]
    fn only_what_nvcc_could_mend_waits_for_it() {
        for (text, may_need_nvcc) in [
            ("#include <thrust/scan.h>", true),
            ("#include \"thrust/scan.h\"", true),
            ("#include <numeric>", true),
            ("#include <utility>\nstd::pair<int, int> shape();", true),
            ("using namespace std;\npair<int, int> shape();", true),
            ("void f(int* a) { qsort(a, 1, 4, 0); }", true),
            ("__global__ void k() {}\nvoid f(int n) {\nint a[n]; }", true),
            ("void f() { try { throw 1; } catch (int) {} }", true),
            ("__global__ void k(int n)\n{\nif (n) {}\nint a[n]; }", false),
            ("void f(int* a) { *a = count * 2; }", false),
            ("void f(int* a) { cudaMaloc(&a, 4); }", false),
            ("void f() { int a = std::min(1, 2) }", false),
            ("#include \"missing.h\"", false),
            ("#include <../solutions/scan.cu>", false),
        ] {
            let source = Source::from_text("a.cu", text);
            let compiled = compile(CompilerChoice::Auto, &source, Target::Debug(90));
            let Err(diagnostic::Error::Compile(errors)) = compiled else {
                panic!("{text} compiles");
            };
            assert_eq!(source.may_need_nvcc(&errors), may_need_nvcc, "{errors:?}");
        }
    }
}
