//! Folds what kernels printed, so that it does not bury the verdict.

use gpu_common::text;

use crate::{Checked, Outcome};

const MOST_LINES: usize = 5;

/// What one case printed: the first failing one that printed anything, or else the first. It is cut
/// to a few lines unless `is_whole`, and the other cases are only counted.
pub fn printed(outcome: &Outcome, is_whole: bool) -> Option<String> {
    let cases = outcome.checked.iter();
    let printing = cases.filter(|it| !it.verdict.printed.is_empty());
    let Checked { case, verdict } = printing.clone().min_by_key(|it| it.verdict.is_correct())?;
    let lines: Vec<&str> = verdict.printed.lines().collect();
    let most = if is_whole { usize::MAX } else { MOST_LINES };
    let mut folded = format!("Case {case} printed:\n");
    for line in lines.iter().take(most) {
        folded += &format!("  | {}\n", text::printable(line));
    }
    if lines.len() > most {
        let hidden = lines.len() - most;
        folded += &format!("  and {hidden} more lines; --case {case} shows them\n");
    }
    match printing.count() - 1 {
        0 => {}
        1 => folded += "  1 more case printed too; --case shows any one\n",
        others => folded += &format!("  {others} more cases printed too; --case shows any one\n"),
    }
    Some(folded)
}
