//! `grade` with no card, `calibrate`, and the estimates against the times that an H100 took.

use gpu_common::model::CardProfile;

use crate::desk::{Desk, RIGHT, Ran, reference};

pub(crate) const RECORD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/measured/h100.json");

fn row(desk: &Desk, flags: &str) -> serde_json::Value {
    desk.run(&format!("grade saxpy --seed 3 --json{flags}"))
        .json()["rows"][0]
        .take()
}

#[test]
fn every_estimated_figure_is_marked_and_repeats() {
    let desk = Desk::with_saxpy(RIGHT);
    let ran = desk.run("grade saxpy --seed 3 --min-score 100");
    ran.expect(
        0,
        &[
            "| ~0.4",
            "| ~5 ",
            "Overall: ~5/5",
            "estimate for this card: NVIDIA H100",
        ],
    );
    assert_eq!(desk.run("grade saxpy --seed 3").stdout, ran.stdout);
    let on_one_core = Ran::of(
        desk.command("grade saxpy --seed 3 --device sim --json")
            .env("RAYON_NUM_THREADS", "1"),
    );
    let row = row(&desk, "");
    assert_eq!(on_one_core.json()["rows"][0], row);
    assert_eq!(row["estimated"], true);
}

#[test]
fn our_own_solutions_are_estimated_once_for_every_seed() {
    let desk = Desk::new();
    desk.write(
        "course.toml",
        "[[problem]]\nname = 'gather'\ncases = [50_001]",
    );
    desk.write("kernels/patterns/gather.cu", reference("patterns/gather"));
    let [first, second] = [3, 4]
        .map(|seed| desk.run(&format!("grade --seed {seed} --json")).json()["rows"][0].take());
    assert_ne!(first["ms"], second["ms"]);
    for ours in ["ref_ms", "tuned_ms"] {
        assert!(
            first[ours].is_f64() && first[ours] == second[ours],
            "{first} {second}"
        );
    }
}

#[test]
fn side_by_side_or_one_at_a_time_the_output_is_the_same() {
    let desk = Desk::with_saxpy(&format!("{RIGHT} if (i == 0 && n % 2) result[n] = 0;"));
    let wrong = reference("imaging/grayscale").replace("0.07f", "0.3f");
    desk.write("kernels/imaging/grayscale.cu", wrong);
    // The smaller limit leaves room for one worker alone.
    let [alone, together] = [256, 6144].map(|mib| {
        let course = format!(
            "memory_limit_mib = {mib}\n[[problem]]\nname = 'grayscale'\ncases = ['300']\n\
             [[problem]]\nname = 'saxpy'\ncases = [100_000, 200_001]"
        );
        desk.write("course.toml", course);
        let ran = desk.run("grade --seed 3");
        ran.expect(0, &["error[out-of-bounds]", "error[output]", "| ~0.0"]);
        ran.stdout
    });
    assert_eq!(alone, together);
}

#[test]
fn scattered_accesses_lose_marks() {
    // Within each whole run of 4,096 elements, neighbouring threads are a line apart.
    let scattered = "if (i < n / 4096 * 4096) i = i / 4096 * 4096 + i % 128 * 32 + i / 128 % 32;";
    let desk = Desk::with_saxpy(&format!("{scattered} {RIGHT}"));
    desk.run("grade saxpy --min-score 70")
        .expect(1, &["Overall: ~"]);
}

#[test]
fn a_hopeless_kernel_is_cut_off() {
    let crawl = "for (int k = 0; k < n / 500; k++) if (i < n) ((volatile float*)result)[i] = k;";
    let row = row(&Desk::with_saxpy(&format!("{crawl} {RIGHT}")), "");
    assert!(
        row["message"].as_str().unwrap().starts_with("cut off"),
        "{row}"
    );
    assert!(row["score"].as_f64().unwrap() < 0.025, "{row}");
}

#[test]
fn a_wrong_answer_gets_no_time() {
    let row = row(&Desk::with_saxpy("if (i < n) result[i] = x[i];"), "");
    assert!(
        row["ms"].is_null() && row["ref_ms"].is_f64() && row["score"] == 0.0,
        "{row}"
    );
}

#[test]
fn another_cards_profile_gives_its_times() {
    let desk = Desk::with_saxpy(RIGHT);
    let mut slower = CardProfile::h100();
    slower.dram.read.whole_ns *= 10.0;
    desk.write("slower.json", slower.to_json());
    assert!(
        row(&desk, " --card-profile slower.json")["ms"]
            .as_f64()
            .unwrap()
            > 2.0
    );

    desk.write("torn.json", "{");
    desk.run("grade saxpy --card-profile torn.json")
        .expect(2, &["cannot use torn.json", "calibrate"]);
    desk.run("calibrate mine.json")
        .expect(2, &["needs an NVIDIA card"]);
}

/// A few quick rows, each of which is also held to its time itself, and not just to `T / T_ref`.
#[test]
fn the_estimates_are_close_to_the_measured_times() {
    let desk = Desk::new();
    for rows in [
        "--only render --case rand10k --solution tuned --solution tiles-32",
        "--only scan/scan --case 20000000 --solution tuned --solution block-recursive",
        "--only transpose --only gather --solution tuned --solution tiled",
    ] {
        let mut command = desk.command(&format!("accuracy compare {rows} --details rows.json"));
        Ran::of(command.arg(RECORD)).expect(0, &["within a factor"]);
        for row in serde_json::from_str::<Vec<serde_json::Value>>(&desk.read("rows.json")).unwrap()
        {
            let [measured, estimated] =
                [&row["timed"], &row["estimate"]["run"]].map(|it| it["ms"].as_f64().unwrap());
            assert!(
                (0.8..1.25).contains(&(estimated / measured)),
                "{estimated} for {}",
                row["timed"]
            );
        }
    }
}
