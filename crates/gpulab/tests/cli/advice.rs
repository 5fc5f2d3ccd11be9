//! Advice is worth following: it saves about what it says, on a card, and names the student's line.

use std::fs;

use serde_json::Value;

use crate::desk::{Desk, RIGHT, reference};
use crate::estimate::RECORD;
use crate::profile::profile;

/// A problem, a case, a slow solution, the kind of its first advice, and a solution that follows that.
const PAIRS: &str = "\
    patterns/vector_add  40000000   reference     short-threads    two-per-thread
    patterns/map         40000000   reference     short-threads    tuned
    patterns/transpose   8192x8192  naive         coalescing       tiled
    patterns/transpose   8192x8192  tiled         bank-conflicts   padded
    patterns/reduce      40000000   divergent     slow-arithmetic  strided
    patterns/reduce      40000000   reference     barriers         shuffles
    scan/scan            10000000   every-thread  idle-threads     reference
    scan/scan            10000000   reference     passes           block-recursive
    render/render        rand10k    per-pixel     work             reference
    render/render        rand10k    reference     repeated         tiles-32
    render/render        micro2M    reference     repeated         tiles-32";

fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn following_the_first_advice_lowered_the_time_on_a_card() {
    let record: Value = serde_json::from_str(&fs::read_to_string(RECORD).unwrap()).unwrap();
    for pair in PAIRS.lines() {
        let words = Vec::from_iter(pair.split_whitespace());
        let [problem, case, slow, kind, faster] = words.try_into().unwrap();
        let measured = |solution: &str| {
            let (_, name) = problem.split_once('/').unwrap();
            let mut rows = record["rows"].as_array().unwrap().iter();
            let row = rows.find(|it| {
                it["problem"] == name && it["case"] == case && it["solution"] == solution
            });
            number(&row.unwrap()["ms"])
        };
        let words = format!("{problem} --case {case} --solution {slow}");
        let first = profile(&Desk::new(), &words)["advice"][0].take();
        assert_eq!(first["kind"], kind, "{words}");
        let (promised, saved) = (
            number(&first["saving_share"]),
            1.0 - measured(faster) / measured(slow),
        );
        assert!(
            saved >= 0.05 && saved >= 0.75 * promised,
            "{words} was promised {promised}, and saved {saved}"
        );
    }
}

#[test]
fn the_block_scan_is_charged_to_its_call_and_mending_it_saves_what_was_promised() {
    let (desk, renderer) = (Desk::new(), reference("render/render"));
    let call = "block_exclusive_scan<THREADS>(hit)";
    let line = 1 + renderer.lines().position(|it| it.contains(call)).unwrap();
    desk.write("kernels/render/render.cu", &renderer);
    let before = profile(&desk, "render --case snowsingle --html page.html");

    let advice = before["advice"].as_array().unwrap();
    let kinds: Vec<&Value> = advice.iter().map(|it| &it["kind"]).collect();
    assert_eq!(kinds, ["repeated", "barriers"]);
    assert!(advice.iter().all(|it| it["lines"][0]["line"] == line));

    let kernel = &before["kernels"][1];
    let mut lines = kernel["lines"].as_array().unwrap().iter();
    let counted = lines.find(|it| it["file"] == "kernels/render/render.cu" && it["line"] == line);
    let share = |counters: &str| {
        number(&counted.unwrap()[counters]["warp_instructions"])
            / number(&kernel["counters"]["warp_instructions"])
    };
    assert!(share("counters") < 0.1 && share("with_calls") > 0.5);

    let page = desk.read("page.html");
    let hottest = page
        .split("<tr")
        .filter(|row| row.contains("--heat:1.00"))
        .last();
    assert!(hottest.unwrap().contains("block_exclusive_scan"));
    assert!(page.contains("Estimated saving: ~") && page.contains("`render` is bound by shared: "));

    let ballot = include_str!("../../../../kernels/render/solutions/ballot/render.cu");
    let helper =
        &ballot[ballot.find("constexpr int WARPS").unwrap()..ballot.find("__global__").unwrap()];
    let mended = renderer
        .replace(call, "count_hits(hit)")
        .replace("__global__", &format!("{helper}__global__"));
    desk.write("kernels/render/render.cu", mended);
    let saved = number(&before["ms"]) - number(&profile(&desk, "render --case snowsingle")["ms"]);
    let promised = number(&advice[1]["saving_ms"]);
    assert!(
        (0.7..1.4).contains(&(saved / promised)),
        "{saved} for {promised}"
    );
}

#[test]
fn a_fault_is_named_only_where_mending_it_saves_enough() {
    let on = |case| Desk::new().run(&format!("profile transpose --solution tiled --case {case}"));
    on("2048x2048").expect(0, &["31 passes more", "Estimated saving: ~"]);
    // Launching takes nearly all of this one's time.
    let small = on("256x256");
    small.expect(
        0,
        &[
            "No one fault",
            "bound by latency: most of its time goes on waiting",
        ],
    );
    assert!(!small.stdout.contains("Estimated saving"), "{small:?}");

    let only = profile(&Desk::with_saxpy(RIGHT), "saxpy --case 1000")["advice"][0].take();
    assert!(
        only["kind"] == "bound" && only["saving_ms"].is_null(),
        "{only}"
    );
}
