//! A profile as JSON. What is not known is null.

use grader::Examiner;
use serde_json::{Value, json};

use crate::advice::Advice;
use crate::counters::{by_line, with_ratios};
use crate::summary::{Kernel, Summary};

/// What `profile --json` prints.
pub fn report(examiner: &Examiner, summaries: &[Summary]) -> Value {
    json!({
        "format": 1,
        "device": examiner.device_name(),
        "seed": examiner.seed,
        "profiles": summaries.iter().map(profile).collect::<Value>(),
    })
}

fn profile(summary: &Summary) -> Value {
    let outcome = &summary.profile.outcome;
    let check = outcome.rows.first();
    json!({
        "problem": outcome.problem,
        "case": summary.profile.case,
        "status": check.map(|row| row.status),
        "message": check.and_then(|row| row.message.as_ref()).or(outcome.notes.first()),
        "ms": summary.ms,
        "floor_ms": summary.floor_ms,
        "estimated": summary.is_estimated(),
        "divisor": summary.profile.survey.as_ref().map(|survey| survey.divisor),
        "kernels": summary.kernels.iter().map(|it| kernel(it, summary)).collect::<Value>(),
        "advice": summary.advice.iter().map(advice).collect::<Value>(),
    })
}

fn kernel(Kernel { time, simulated }: &Kernel, summary: &Summary) -> Value {
    let (simulated, source) = (simulated.as_ref(), summary.profile.source.as_ref());
    json!({
        "name": time.name,
        "launches": time.launches,
        "ms": time.ms,
        "threads": simulated.map(|it| it.block.threads),
        "registers": simulated.map(|it| it.block.registers).filter(|&registers| registers > 0),
        "shared_bytes": simulated.map(|it| it.block.shared_bytes),
        "occupancy": simulated.map(|it| it.occupancy.fraction()),
        "bound_by": simulated.map(|it| it.bound_by.to_string()),
        "counters": simulated.map(|it| with_ratios(&it.counted.total)),
        "lines": simulated.zip(source).map(|(it, source)| by_line(&it.counted, source)),
    })
}

fn advice(advice: &Advice) -> Value {
    let lines = advice
        .places
        .iter()
        .map(|it| json!({ "file": it.file, "line": it.line }));
    json!({
        "kind": advice.kind,
        "message": advice.message,
        "remedy": advice.remedy,
        "lines": lines.collect::<Value>(),
    })
}
