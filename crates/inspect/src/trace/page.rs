//! A page that steps through a trace. This writes its frame and its data, and `page.js` fills it in.

use gpu_common::Place;
use gpu_common::trace::{Action, Answer, Effect, Step, Trace, WarpTrace};
use grader::report::html::{finding, scripted_page};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::words::{self, Beat};
use super::{lanes, map, why};

/// The whole answer, as one self-contained page.
pub fn page(title: &str, answer: &Answer) -> String {
    let body = html! {
        @if let Some(trace) = &answer.trace {
            p.quiet { (words::launch(&trace.launch)) ". " (words::launches(answer).unwrap_or_default()) }
            @for diagnostic in &trace.findings { (finding(diagnostic)) }
            (stepper(trace))
            (maps(trace))
        }
        @if let Some(why) = &answer.why {
            h2 { "Where the value came from" }
            pre { (why::describe(why)) }
        }
    };
    scripted_page(
        title,
        &body,
        include_str!("page.css"),
        include_str!("page.js"),
    )
}

fn stepper(trace: &Trace) -> Markup {
    let shared = trace
        .shared
        .iter()
        .map(|it| json!({ "name": it.name, "offset": it.offset, "bytes": it.bytes }));
    let data = json!({
        "warps": trace.warps.iter().map(|it| warp(it, trace)).collect::<Value>(),
        "shared": shared.collect::<Value>(),
    });
    html! {
        div #stepper data-trace=(data) {
            noscript { "Stepping needs JavaScript." }
            nav {
                button #back type="button" { "← Back" }
                button #forward type="button" { "Forward →" }
                input #position type="range" min="0" value="0" aria-label="Step";
                output #count {}
                span.quiet {
                    "Keys: ← and →, Page Up and Down, Home and End"
                    @if !trace.findings.is_empty() { ", F for the next line with a finding" }
                }
            }
            div.desk {
                div #listing { table.source { @for file in trace.listing.chunk_by(|a, b| a.file == b.file) {
                    tr { th.code colspan="2" { (file[0].file) } }
                    @for (index, line) in file.iter().enumerate() {
                        tr data-line=(key(line)) .after-gap[index > 0 && file[index - 1].line + 1 < line.line] {
                            td.quiet { (line.line) } td.code { (line.text) }
                        }
                    }
                } } }
                div #story aria-live="polite" {}
            }
            @for it in &trace.warps {
                section.warp {
                    h3 { (words::warp(it, &trace.launch)) }
                    @if it.is_cut_short { p.note { "It goes on for longer than a trace can follow." } }
                    div.scroll { table.lanes {} }
                }
            }
            @if !trace.shared.is_empty() {
                h3 { "Shared memory" span.quiet { ": a column for each bank, and a cell for each word" } }
                div.scroll { table #shared .lanes {} }
            }
        }
    }
}

fn maps(trace: &Trace) -> Markup {
    html! {
        h2 { "Who reads and writes what" }
        @match &trace.map {
            None => p.quiet { "This launch is too large to draw. Choose a smaller case." },
            Some(maps) => {
                p {
                    "The grid's threads run from top to bottom. "
                    span.read { "Reads" } " and " span.write { "writes" } " are marked, and a band shows the traced warp."
                }
                div.maps { @for it in maps { (map::figure(it, trace)) } }
            }
        }
    }
}

fn key(place: &Place) -> String {
    format!("{}:{}", place.file, place.line)
}

fn warp(warp: &WarpTrace, trace: &Trace) -> Value {
    let (mut steps, mut rounds, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    for beat in words::beats(&warp.items) {
        match beat {
            Beat::Rounds(all) => rounds = all,
            Beat::Gap(what) => gaps.push(format!("Before this step, {what}.")),
            Beat::Step(it) => steps.push(step(it, &rounds, std::mem::take(&mut gaps), trace)),
        }
    }
    json!({ "lane": words::lane(warp), "lanes": warp.lanes, "steps": steps })
}

fn step(step: &Step, rounds: &[String], mut remarks: Vec<String>, trace: &Trace) -> Value {
    let places = trace.findings.iter().flat_map(|it| &it.places);
    let labels: Vec<_> = places
        .filter(|it| key(it) == key(&step.place))
        .map(|it| &it.label)
        .collect();
    remarks.push(format!("Active lanes: {}.", lanes::list(step.lanes)));
    json!({
        "line": key(&step.place),
        "time": step.time,
        "lanes": step.lanes,
        "rounds": rounds.join(", "),
        "remarks": remarks,
        "findings": labels,
        "effects": step.effects.iter().map(effect).collect::<Value>(),
        "unseen": step.unseen.iter().map(effect).collect::<Value>(),
        "shared": step.shared,
    })
}

fn effect(effect: &Effect) -> Value {
    let (kind, function) = match &effect.action {
        Action::Set(function) => ("set", function.as_str()),
        Action::Load | Action::Found | Action::Shuffle => ("read", ""),
        Action::Store | Action::Atomic(_) => ("write", ""),
        Action::Barrier | Action::Exit => ("other", ""),
    };
    json!({
        "kind": kind,
        "scope": function,
        "verb": words::verb(&effect.action),
        "text": words::effect(effect),
        "lanes": lanes::of(effect.lanes).collect::<Value>(),
        "names": effect.names,
        "values": effect.values,
        "offsets": effect.offsets,
    })
}
