//! Derives a starter from its reference, so that the two cannot drift apart.
//!
//! The reference marks each span that students write. The starter keeps the task and drops the code.
//!
//! ```text
//! // TASK: What to write,           // TODO: What to write,
//! //       at some length.    →     //       at some length.
//! the code;
//! // END TASK
//! ```

const TASK: &str = "// TASK:";
const TASK_CONTINUED: &str = "//       ";
const END: &str = "// END TASK";

pub(crate) fn from_reference(reference: &str) -> String {
    let mut starter = String::new();
    let mut lines = reference.lines().peekable();
    while let Some(line) = lines.next() {
        starter.extend([&line.replace(TASK, "// TODO:"), "\n"]);
        if line.trim_start().starts_with(TASK) {
            while let Some(more) =
                lines.next_if(|line| line.trim_start().starts_with(TASK_CONTINUED))
            {
                starter.extend([more, "\n"]);
            }
            lines.find(|line| line.trim() == END);
        }
    }
    starter
}

/// Gives the line and the cause if a reference's marks would leave its answer in the starter, or
/// cut away more than a span.
pub fn check_marks(reference: &str) -> Result<(), (usize, String)> {
    let (mut open, mut spans) = (None, 0);
    let unclosed = |line| (line, format!("this task has no line `{END}` to end it"));
    for (line, number) in reference.lines().map(str::trim).zip(1..) {
        match open {
            Some(start) if line.starts_with(TASK) => return Err(unclosed(start)),
            Some(_) if line == END => (open, spans) = (None, spans + 1),
            None if line.starts_with(TASK) => open = Some(number),
            None if line == END => {
                return Err((number, format!("no line before this starts with `{TASK}`")));
            }
            _ => {}
        }
    }
    match open {
        Some(start) => Err(unclosed(start)),
        None if spans == 0 => Err((
            1,
            format!(
                "the starter would hold the whole answer; put `{TASK} What to write` on a line \
                 before each span that students write, and `{END}` after it"
            ),
        )),
        None => Ok(()),
    }
}

/// Whether `text` is still `starter`, but for white space and for the lines that name a page of the
/// docs. Those differ in a starter that an earlier release wrote.
pub(crate) fn is_untouched(text: &str, starter: &str) -> bool {
    visible(text).eq(visible(starter))
}

fn visible(text: &str) -> impl Iterator<Item = char> {
    let names_a_page =
        |line: &str| line.starts_with("// Handout: ") || line.starts_with("// Guide: ");
    text.split(['\n', '\r'])
        .filter(move |line| !names_a_page(line))
        .flat_map(str::chars)
        .filter(|c| !c.is_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_task_and_drops_the_answer() {
        let reference =
            "a {\n  // TASK: Do\n  //       it.\n  // A clue.\n  x;\n  // END TASK\n}\n";
        assert_eq!(
            from_reference(reference),
            "a {\n  // TODO: Do\n  //       it.\n}\n"
        );
    }

    #[test]
    fn marks_must_come_in_pairs() {
        let line = |text: &str| check_marks(text).map_err(|(line, _)| line);
        let span = "  // TASK: Do it.\n  x;\n  // END TASK\n";
        assert_eq!(line(&span.repeat(2)), Ok(()));
        assert_eq!(line("x;\n"), Err(1));
        assert_eq!(line(&format!("{span}// TASK: More.\ny;\n{span}")), Err(4));
        assert_eq!(
            line(&format!("{span}// Task: More.\ny;\n// END TASK")),
            Err(6)
        );
    }

    #[test]
    fn only_visible_changes_count_as_a_start() {
        assert!(is_untouched("a\t{\r\n\r\n}", "a {\n}\n"));
        assert!(!is_untouched("a { x; }", "a {\n}\n"));
    }

    #[test]
    fn a_starter_from_before_its_pages_moved_is_untouched() {
        let starter = |folder, body| {
            format!("// Handout: {folder}/a.md\na {{{body}}}\n// Guide: {folder}/b.md\n")
        };
        assert!(is_untouched(&starter("old", ""), &starter("new", "")));
        assert!(!is_untouched(&starter("old", "x;"), &starter("new", "")));
    }
}
