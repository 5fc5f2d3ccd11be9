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
        "floor_ms": summary.floor.map(|it| it.ms()),
        "estimated": summary.is_estimated(),
        "divisor": summary.profile.simulated.as_ref().map(|run| run.divisor),
        "kernels": summary.kernels.iter().map(|it| kernel(it, summary)).collect::<Value>(),
        "advice": summary.advice.iter().map(advice).collect::<Value>(),
    })
}

fn kernel(Kernel { time, detail }: &Kernel, summary: &Summary) -> Value {
    let (detail, source) = (detail.as_ref(), summary.profile.source.as_ref());
    json!({
        "name": time.name,
        "launches": time.launches,
        "ms": time.ms,
        "threads": detail.map(|it| it.block.threads),
        "registers": detail.map(|it| it.block.registers).filter(|&registers| registers > 0),
        "shared_bytes": detail.map(|it| it.block.shared_bytes),
        "occupancy": detail.map(|it| it.occupancy.fraction()),
        "bound_by": detail.map(|it| it.bound_by.to_string()),
        "counters": detail.map(|it| with_ratios(&it.counted.total)),
        "lines": detail.zip(source).map(|(it, source)| by_line(&it.counted, source)),
    })
}

pub(crate) fn advice(advice: &Advice) -> Value {
    let lines = advice
        .places
        .iter()
        .map(|it| json!({ "file": it.file, "line": it.line }));
    json!({
        "kind": advice.kind,
        "message": advice.message,
        "remedy": advice.remedy,
        "lines": lines.collect::<Value>(),
        "saving_ms": advice.saving.map(|it| it.ms),
        "saving_share": advice.saving.map(|it| it.share),
    })
}
