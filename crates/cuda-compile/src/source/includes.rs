//! Rewrites each `#include` to name a file that we hand to the compiler or one of NVIDIA's headers,
//! or else into an `#error`.
//!
//! This does not try to tell code from comments, or to follow `#if`. It rewrites whatever might be
//! a directive, and the compiler decides whether it counts. So a commented-out include is harmless,
//! and no disguised one gets through to the disk.

use super::libraries::Library;
use crate::prelude::PRELUDE_NAME;

/// Words that make the preprocessor open a file. `include` also covers `include_next`.
const DIRECTIVES: [&str; 3] = ["include", "import", "embed"];

/// Headers that the prelude stands in for.
pub(crate) const STANDARD_HEADERS: &str = "algorithm assert.h cassert cfloat climits cmath cstddef cstdint \
    cstdio cstdlib cstring cuda.h cuda_runtime.h cuda_runtime_api.h device_functions.h \
    device_launch_parameters.h driver_functions.h driver_types.h float.h inttypes.h limits limits.h \
    math.h math_constants.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h sys/types.h \
    utility vector_functions.h vector_types.h CycleTimer.h";

/// Rewrites `text`, keeping its line numbers. `resolve` maps an included name to the compiler's
/// name for that file, or to the reason why it cannot be had.
pub(super) fn rewrite(
    text: &str,
    mut resolve: impl FnMut(&str) -> Result<String, String>,
) -> String {
    rewrite_with(text, |wanted| {
        if STANDARD_HEADERS.split_whitespace().any(|it| it == wanted) {
            return Ok(format!("\"{PRELUDE_NAME}\""));
        }
        match resolve(wanted) {
            Ok(name) => Ok(format!("\"{name}\"")),
            Err(_) if Library::of(wanted).is_some() => Ok(format!("<{wanted}>")),
            Err(reason) => Err(reason),
        }
    })
}

/// The same with no headers of ours. `resolve` gives each name with its quotes or brackets.
pub(super) fn rewrite_with(
    text: &str,
    mut resolve: impl FnMut(&str) -> Result<String, String>,
) -> String {
    let mut code = String::with_capacity(text.len());
    for (line, physical_lines) in logical_lines(text) {
        match find_directive(&line) {
            Some(start) => {
                code.push_str(&line[..start]);
                code.push_str(&replacement(&line[start..], &mut resolve));
            }
            None => code.push_str(&line),
        }
        code.extend(std::iter::repeat_n('\n', physical_lines));
    }
    code.replace('\0', " ")
}

/// What a line includes, if it is an `#include`.
pub(crate) fn included_name(line: &str) -> Option<&str> {
    let (name, _) = split_name(&line[find_directive(line)?..])?;
    Some(name)
}

/// Joins lines that end in a backslash, and says how many went into each.
fn logical_lines(text: &str) -> Vec<(String, usize)> {
    let mut lines: Vec<(String, usize)> = Vec::new();
    let mut continued = false;
    for line in text.lines() {
        let head = line.trim_end().strip_suffix('\\');
        match lines.last_mut().filter(|_| continued) {
            Some((joined, count)) => {
                joined.push_str(head.unwrap_or(line));
                *count += 1;
            }
            None => lines.push((head.unwrap_or(line).to_owned(), 1)),
        }
        continued = head.is_some();
    }
    // A backslash that joining has left at the end must not start a second round of joining.
    for (line, _) in &mut lines {
        let kept = line
            .trim_end_matches(|c: char| c == '\\' || is_blank(c))
            .len();
        line.truncate(kept);
    }
    lines
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\0'
}

/// Where the directive's word starts. It follows a `#`, another spelling of one, or the end of a
/// comment that may stand after one.
fn find_directive(line: &str) -> Option<usize> {
    let starts = DIRECTIVES.iter().flat_map(|word| line.match_indices(word));
    let is_directive = |&(start, word): &(usize, &str)| {
        let before = line[..start].trim_end_matches(is_blank);
        let after = line[start + word.len()..].trim_start_matches("_next");
        ["#", "%:", "??=", "*/"]
            .iter()
            .any(|sign| before.ends_with(sign))
            && !after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
    };
    starts.filter(is_directive).map(|(start, _)| start).min()
}

fn replacement(directive: &str, resolve: impl FnOnce(&str) -> Result<String, String>) -> String {
    let Some((wanted, rest)) = split_name(directive) else {
        let rest = defuse(directive);
        return format!("error write this as #include \"file\", with the name spelt out: {rest}");
    };
    let rest = defuse(rest);
    match resolve(wanted) {
        Ok(name) => format!("include {name}{rest}"),
        Err(reason) => {
            let complaint = defuse(&format!("cannot use {wanted}: {reason}"));
            format!("error {}{rest}", complaint.replace(['\n', '*'], " "))
        }
    }
}

/// Splits `include "name" rest` or `include <name> rest`.
fn split_name(directive: &str) -> Option<(&str, &str)> {
    let quoted = directive.strip_prefix("include")?.trim_start();
    match quoted.strip_prefix('<') {
        Some(name) => name.split_once('>'),
        None => quoted.strip_prefix('"')?.split_once('"'),
    }
}

/// The rest of a line is kept, since it may open or close a comment. It may also hold the real
/// directive, behind a decoy in a comment, so any there is capitalised into a harmless word.
fn defuse(text: &str) -> String {
    let mut text = text.to_owned();
    while let Some(start) = find_directive(&text) {
        text[start..=start].make_ascii_uppercase();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str) -> String {
        rewrite(text, |name| match name {
            "../mine.h" => Ok("mine.h".to_owned()),
            _ => Err("no".to_owned()),
        })
    }

    #[test]
    fn known_files_take_the_compilers_name() {
        assert_eq!(
            rewritten(" # include \"../mine.h\" // x"),
            " # include \"mine.h\" // x\n"
        );
        assert_eq!(
            rewritten("#include<math.h>"),
            format!("#include \"{PRELUDE_NAME}\"\n")
        );
    }

    #[test]
    fn unknown_files_become_errors_on_the_same_line() {
        assert_eq!(
            rewritten("#inc\\\nlude \"x\"\nint a;"),
            "#error cannot use x: no\n\nint a;\n"
        );
    }

    #[test]
    fn ordinary_words_are_left_alone() {
        let text = "/* a */ included = 1; // these include \"x\"\n";
        assert_eq!(rewritten(text), text);
    }
}
