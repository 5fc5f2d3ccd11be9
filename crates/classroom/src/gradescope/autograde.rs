//! What runs inside Gradescope, and the results.json that it writes there.

use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use gpu_common::atomic;
use grader::report::{Replay, explain, score_tables};
use grader::{Assignment, Outcome};
use serde_json::{Value, json};

use crate::marker::Marker;
use crate::submission::Submission;

/// Grades the `submission` folder until `limit` has passed since `start`. The `results` file is
/// written again after each problem, so that whatever happens next loses nothing.
pub fn autograde(
    marker: Marker,
    submission: &Path,
    results: &Path,
    start: Instant,
    limit: Duration,
) -> Result<()> {
    let assignments = marker.course.assignments.clone();
    let basis = marker.basis();
    let submission = Submission::in_folder(submission, &marker.course);

    let reason = submission.as_ref().map_or_else(
        |error| format!("{error:#}"),
        |_| "time ran out first".to_owned(),
    );
    let mut tests: Vec<Value> = assignments.iter().map(|it| ungraded(it, &reason)).collect();
    let save = |tests: &[Value]| {
        let json = json!({ "execution_time": start.elapsed().as_secs(), "output": summary(&basis, tests), "output_format": "text", "score": total(tests), "tests": tests });
        atomic::write(results, &serde_json::to_vec_pretty(&json)?)?;
        anyhow::Ok(())
    };
    save(&tests)?;
    let Ok(submission) = submission else {
        return Ok(());
    };

    // The thread is left behind at the deadline, and its worker ends with this process.
    let (sender, finished) = mpsc::channel();
    thread::spawn(move || {
        marker
            .course
            .assignments
            .iter()
            .try_for_each(|it| sender.send(test(&marker, it, &submission)))
    });
    for index in 0..tests.len() {
        let time_left = limit.saturating_sub(start.elapsed());
        let Ok(test) = finished.recv_timeout(time_left) else {
            break;
        };
        tests[index] = test;
        save(&tests)?;
    }
    Ok(())
}

/// Gradescope needs a total, so this says when that one leaves problems out.
fn summary(basis: &str, tests: &[Value]) -> String {
    match tests.iter().filter(|test| test["score"].is_null()).count() {
        0 => basis.to_owned(),
        left => format!(
            "{basis}\nThis score is not final: it leaves out what is ungraded, {left} of {} problems.",
            tests.len()
        ),
    }
}

fn total(tests: &[Value]) -> f64 {
    tests
        .iter()
        .filter_map(|test| test["score"].as_f64())
        .fold(0.0, |sum, score| sum + score)
}

fn test(marker: &Marker, assignment: &Assignment, submission: &Submission) -> Value {
    match marker.grade(assignment, submission) {
        Ok(outcome) => graded(marker, outcome),
        Err(error) => ungraded(assignment, &format!("{error:#}")),
    }
}

fn graded(marker: &Marker, outcome: Outcome) -> Value {
    let replay = Replay {
        command: "gpulab".to_owned(),
        seed: marker.examiner.seed,
        flags: Vec::new(),
    };
    let (name, passed) = (outcome.problem, outcome.is_correct());
    let mut paragraphs = explain(&outcome, &replay);
    let outcomes = [outcome];
    paragraphs.extend(
        score_tables(&outcomes)
            .into_iter()
            .chain(outcomes[0].notes.clone()),
    );
    let report = marker.report(&outcomes);
    json!({
        "name": name,
        "score": report.score,
        "max_score": report.max_score,
        "status": if passed { "passed" } else { "failed" },
        "output": anstream::adapter::strip_str(&paragraphs.join("\n\n")).to_string(),
        "output_format": "text",
        "visibility": "visible",
    })
}

/// A test with no score, which is not the same as a zero. Its status keeps it from showing as passed.
fn ungraded(assignment: &Assignment, reason: &str) -> Value {
    json!({
        "name": format!("{} (ungraded)", assignment.name()),
        "status": "failed",
        "output": format!("This problem is ungraded, so tell your instructor: {reason}"),
        "output_format": "text",
        "visibility": "visible",
    })
}
