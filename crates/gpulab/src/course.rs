//! The one list of problems, in the order in which they are taught, and the names that pick them.

use std::path::Path;

use anyhow::{Result, bail};
use exercise::{Exercise, OwnFiles};
use gpu_common::text;
use grader::{Assignment, Course, Layout, Rule};
use manifest::ManifestProblem;

/// Every problem that comes with gpulab.
pub(crate) fn all() -> Vec<Assignment> {
    usual().all_on_offer()
}

/// The course that sets the first half, and offers the second.
pub(crate) fn usual() -> Course {
    let second_half = [
        &counting::HISTOGRAM,
        &tensors::CONVOLUTION,
        &tensors::MATMUL,
        &counting::SORT,
        &tensors::SOFTMAX,
        &tensors::MATMUL_HALF,
        &tensors::ATTENTION,
    ];
    Course::usual(first_half()).offering(second_half.map(|it| elective(it)).into())
}

fn first_half() -> Vec<Assignment> {
    let array = |title| Layout {
        title,
        headings: ["Element Count", "Ref Time", "Student Time"],
    };
    let scenes = Layout {
        title: "Render",
        headings: ["Scene Name", "Ref Time (T_ref)", "Your Time (T)"],
    };
    let problems = Layout {
        title: "Warm-up",
        headings: ["Problem", "Ref Time", "Student Time"],
    };
    let warm_up = |problem: &'static ManifestProblem| by_its_manifest(problem, problems);
    vec![
        warm_up(&patterns::VECTOR_ADD),
        warm_up(&patterns::MAP),
        warm_up(&imaging::GRAYSCALE),
        warm_up(&imaging::BLUR),
        warm_up(&patterns::GATHER),
        warm_up(&patterns::SCATTER),
        warm_up(&patterns::STENCIL),
        warm_up(&patterns::TRANSPOSE),
        warm_up(&patterns::REDUCE),
        warm_up(&patterns::INCLUSIVE_SCAN),
        Assignment::new(&saxpy::Saxpy, Rule::proportional(5.0), array("Saxpy")),
        Assignment::new(&scan::Scan, Rule::proportional(1.25), array("Scan")),
        Assignment::new(
            &scan::FindRepeats,
            Rule::proportional(1.25),
            array("Find_repeats"),
        ),
        Assignment::new(&render::Render, Rule::RENDER, scenes),
    ]
}

/// The usual course, which offers the problems that have a manifest in this `kernels` folder.
pub(crate) fn with_own(kernels: &Path) -> Result<Course> {
    let own = manifest::own_problems(kernels)?.into_iter().map(elective);
    Ok(usual().offering(own.collect()))
}

fn elective(problem: &'static ManifestProblem) -> Assignment {
    let layout = Layout {
        title: problem.info().name,
        headings: ["Case", "Ref Time", "Student Time"],
    };
    by_its_manifest(problem, layout)
}

fn by_its_manifest(problem: &'static ManifestProblem, layout: Layout) -> Assignment {
    Assignment::new(problem, Rule::proportional(problem.points()), layout)
}

/// A course's own problem, as a worker is sent it.
pub(crate) fn read_own(files: OwnFiles) -> gpu_common::Result<&'static dyn Exercise> {
    Ok(ManifestProblem::own(files, Path::new("kernels"))?)
}

/// Keeps the problems that `names` pick, or all of them if there are no names.
pub(crate) fn pick(mut course: Vec<Assignment>, names: &[String]) -> Result<Vec<Assignment>> {
    for name in names {
        if !course.iter().any(|assignment| answers_to(assignment, name)) {
            if all().iter().any(|it| answers_to(it, name)) {
                bail!("`{name}` is built in, but this course does not set it");
            }
            let mut known: Vec<&str> = Vec::new();
            for info in course.iter().map(|assignment| assignment.exercise.info()) {
                for name in [info.part, info.name] {
                    if !known.contains(&name) {
                        known.push(name);
                    }
                }
            }
            let last_word = name.rsplit('/').next().unwrap_or(name);
            bail!(
                "there is no part or problem `{name}`; {}",
                text::suggest(last_word, known)
            );
        }
    }
    course.retain(|assignment| {
        names.is_empty() || names.iter().any(|name| answers_to(assignment, name))
    });
    Ok(course)
}

/// For a command about one problem, where `scan` is the problem and not the part.
pub(crate) fn one_problem(course: Vec<Assignment>, name: &str) -> Result<Assignment> {
    let mut picked = pick(course, &[name.to_owned()])?;
    let named = picked
        .iter()
        .position(|it| text::same_name(it.name(), name));
    let Some(index) = named.or((picked.len() == 1).then_some(0)) else {
        let names: Vec<&str> = picked.iter().map(Assignment::name).collect();
        bail!(
            "`{name}` has several problems; choose from {}",
            names.join(", ")
        );
    };
    Ok(picked.swap_remove(index))
}

/// `scan` is the part, `find_repeats` one of its problems, and `scan/scan` the other.
fn answers_to(assignment: &Assignment, name: &str) -> bool {
    let info = assignment.exercise.info();
    [
        info.part,
        info.name,
        &format!("{}/{}", info.part, info.name),
    ]
    .iter()
    .any(|it| text::same_name(it, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picked(name: &str) -> Result<Vec<&'static str>> {
        Ok(pick(all(), &[name.to_owned()])?
            .iter()
            .map(Assignment::name)
            .collect())
    }

    #[test]
    fn cs149_scores_right_outputs_on_their_times_and_knows_no_penalty() {
        let scan = &pick(all(), &["scan/scan".to_owned()]).unwrap()[0];
        let row = |case: &str, status: &str, ms: Option<f64>| -> grader::Row {
            let row = serde_json::json!({
                "problem": "scan", "case": case, "status": status, "ref_ms": 1.0, "ms": ms,
                "estimated": false, "score": 0.0, "max_score": 1.25,
            });
            serde_json::from_value(row).unwrap()
        };
        let rows = [
            row("1000000", "correct", Some(1.2)),
            row("10000000", "wrong", Some(2.0)), // a race, with the right output
            row("20000000", "wrong", None),
            row("40000000", "correct", Some(5.0)),
        ];
        let total = grader::cs149_total(scan, &rows).unwrap();
        assert_eq!((total.score, total.max_score), (1.25 + 0.625 + 0.25, 5.0));
        assert_eq!(grader::cs149_total(scan, &rows[1..]), None);
    }

    #[test]
    fn a_problem_wins_over_the_part_of_its_name() {
        let picked = |name| one_problem(all(), name).unwrap().name();
        assert_eq!(picked("Scan"), "scan");
        assert_eq!(picked("scan/find-repeats"), "find_repeats");
    }

    #[test]
    fn a_name_is_a_part_or_a_problem() {
        assert_eq!(picked("scan").unwrap(), ["scan", "find_repeats"]);
        assert_eq!(picked("scan/scan").unwrap(), ["scan"]);
        assert_eq!(picked("Find-Repeats").unwrap(), ["find_repeats"]);
        assert!(
            picked("saxpi")
                .unwrap_err()
                .to_string()
                .ends_with("did you mean `saxpy`?")
        );
    }
}
