//! Holds each lesson's counted figures to those worked out by hand.

use clap::Parser;
use lab::{Lesson, Page};
use serde_json::{Value, json};

#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    lesson: Lesson,
}

fn parse(words: &str) -> Result<Cli, clap::Error> {
    Cli::try_parse_from(["lab"].into_iter().chain(words.split(' ')))
}

fn run(words: &str) -> Page {
    parse(words)
        .unwrap()
        .lesson
        .run(gpu_common::Platform::default())
        .unwrap()
}

fn column(page: &Page, name: &str) -> Value {
    let json = page.json();
    json["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[name].clone())
        .collect()
}

fn percents(page: &Page, name: &str) -> Vec<f64> {
    let fractions: Vec<f64> = serde_json::from_value(column(page, name)).unwrap();
    fractions
        .iter()
        .map(|fraction| (100.0 * fraction).round())
        .collect()
}

#[track_caller]
fn assert_shows(page: &Page, text: &str) {
    assert!(page.to_string().contains(text), "no `{text}` in:\n{page}");
}

#[test]
fn only_a_block_of_100_straddles_sectors() {
    let page = run("block-size");
    assert_eq!(column(&page, "blocks"), json!([313, 100, 79, 40, 10, 10]));
    assert_eq!(
        column(&page, "threads"),
        json!([10016, 10000, 10112, 10240, 10000, 10240])
    );
    assert_eq!(
        column(&page, "warps"),
        json!([313, 400, 316, 320, 320, 320])
    );
    assert_eq!(
        column(&page, "spare_threads"),
        json!([16, 0, 112, 240, 0, 240])
    );
    assert_eq!(column(&page, "empty_lanes"), json!([0, 2800, 0, 0, 240, 0]));
    assert_eq!(
        percents(&page, "coalescing"),
        [100.0, 86.0, 100.0, 100.0, 100.0, 100.0]
    );
    assert_shows(
        &page,
        "|....####|########|########|########|####....|  100 to 131",
    );
}

#[test]
fn the_spare_threads_read_past_the_end() {
    let page = run("bounds");
    assert_shows(
        &page,
        "threads 232 to 255 of the last block (!) read a[1000] to a[1023]",
    );
    assert_shows(&page, "warp 7  ########!!!!!!!!!!!!!!!!!!!!!!!!");
    let findings = column(&page, "findings");
    assert_eq!(findings[0], json!([]));
    assert_eq!(findings[1][0]["kind"], "out-of-bounds");
    let first = findings[1][0].to_string();
    for fact in ["a[1000]", "(232,0,0)", "(3,0,0)"] {
        assert!(first.contains(fact), "no `{fact}` in {first}");
    }
    assert_eq!(column(&run("bounds -n 1024"), "findings"), json!([[], []]));
}

#[test]
fn x_along_columns_moves_fewer_sectors() {
    let page = run("mapping");
    assert_eq!(column(&page, "correct"), json!([true, true]));
    assert_eq!(column(&page, "sectors"), json!([2750, 7455]));
    assert_eq!(percents(&page, "coalescing"), [66.0, 29.0]);
    assert_shows(&page, "row 1  ################................    ##......");
    assert_shows(
        &page,
        "row 15  ................................    ##......",
    );
}

#[test]
fn every_grid_makes_the_same_loads() {
    let page = run("grid-stride");
    assert_eq!(column(&page, "load_requests"), json!([3125, 3125, 3125]));
    assert_eq!(column(&page, "most_elements_a_thread"), json!([196, 25, 1]));
    assert_eq!(percents(&page, "coalescing"), [100.0; 3]);
    assert_shows(&page, "4x128  |0123|0123|");
}

#[test]
fn only_a_branch_by_thread_splits_a_warp() {
    let page = run("divergence");
    assert_eq!(column(&page, "divergent_branches"), json!([1, 0]));
    let work = column(&page, "warp_instructions");
    assert!(work[0].as_u64() > work[1].as_u64(), "{page}");
    let efficiency = percents(&page, "simt_efficiency");
    assert!(efficiency[0] < 95.0 && efficiency[1] == 100.0, "{page}");
    assert_shows(
        &page,
        "warp 0  fffTTTTTTTTTTTTTTTTTTTTTTTTTTTTT    ffffffff",
    );
    assert_eq!(
        column(&run("divergence --above 31"), "divergent_branches"),
        json!([0, 0])
    );
}

#[test]
fn a_stride_takes_as_many_passes_as_it_has_in_common_with_32() {
    assert_eq!(
        column(&run("bank-conflicts"), "passes"),
        json!([1, 1, 2, 1, 8, 32, 1])
    );
    for stride in (1..=384_u32).step_by(13) {
        let page = run(&format!("bank-conflicts --stride {stride}"));
        let common = 1 << stride.trailing_zeros().min(5);
        assert_eq!(column(&page, "passes"), json!([common]));
        assert_eq!(column(&page, "banks_used"), json!([32 / common]));
    }
}

#[test]
fn only_the_middle_block_fills_the_lectures_sm() {
    let page = run("occupancy");
    assert_eq!(column(&page, "warps_per_block"), json!([2, 8, 32]));
    assert_eq!(column(&page, "blocks"), json!([8, 6, 1]));
    assert_eq!(column(&page, "threads"), json!([512, 1536, 1024]));
    assert_eq!(percents(&page, "occupancy"), [33.0, 100.0, 67.0]);
    assert_eq!(
        column(&page, "limited_by"),
        json!([["block slots"], ["warp slots"], ["warp slots"]])
    );
    assert_shows(&page, "8x8  0011223344556677....");
}

#[test]
fn awkward_sizes_still_give_right_results() {
    for words in [
        "block-size -n 1 --block 1,1024",
        "block-size -n 37 --block 1,7,36",
        "bounds -n 1 --block 1",
        "bounds -n 5 --block 3",
        "mapping --rows 1 --columns 1",
        "mapping --rows 37 --columns 3 --block 5x7",
        "mapping --rows 3 --columns 90 --block 1024",
        "grid-stride -n 1 --launch 1x1,7x33",
        "grid-stride -n 999 --launch 1x1,7x33",
    ] {
        let results: Vec<bool> = serde_json::from_value(column(&run(words), "correct")).unwrap();
        assert!(!results.is_empty() && !results.contains(&false), "{words}");
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    for words in [
        "block-size -n 0",
        "block-size --block 1025",
        "bounds -n 1000001",
        "mapping --block 4x4x4",
        "grid-stride --launch 0x32",
        "grid-stride --launch 256",
        "bank-conflicts --stride 385",
        "occupancy --card voodoo",
    ] {
        assert!(parse(words).is_err(), "{words}");
    }
}
