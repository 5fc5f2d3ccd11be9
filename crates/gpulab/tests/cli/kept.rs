//! Files that users stored with an earlier release open whole. They are in `tests/kept`.

use gpu_common::model::CardProfile;
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use crate::batch::gradebook;
use crate::desk::{Desk, RIGHT};

static CLASS: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/kept/class");
static MISREAD: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/kept/misread");
const CARD: &str = include_str!("../kept/card.json");
const GRADEBOOK: &str = "gpulab-results/gradebook.csv";

fn class() -> Desk {
    let desk = Desk::new();
    CLASS.extract(desk.path("")).unwrap();
    desk
}

fn stored(name: &str) -> &'static str {
    CLASS.get_file(name).unwrap().contents_utf8().unwrap()
}

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

/// A later release may add fields, but must lose and change none.
#[track_caller]
fn require_within(old: &Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old.iter().for_each(|(key, value)| {
            require_within(value, new.get(key).expect(key));
        }),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            std::iter::zip(old, new).for_each(|(old, new)| require_within(old, new));
        }
        _ => assert_eq!(old, new),
    }
}

/// A note that was empty may now give a reason. Nothing else changes.
#[track_caller]
fn require_the_stored_gradebook(desk: &Desk) {
    let (old, new) = (stored(GRADEBOOK), desk.read(GRADEBOOK));
    assert_eq!(old.lines().count(), new.lines().count());
    for (old, new) in old.lines().zip(new.lines()) {
        let is_kept = old == new || (old.ends_with(',') && new.starts_with(old));
        assert!(is_kept, "{old} became {new}");
    }
}

#[test]
fn a_course_sets_the_same_seed_cases_and_points() {
    let seed: u32 = stored("gpulab-results/seed.txt").trim().parse().unwrap();
    let rows = [
        ("saxpy", "100000", 2.5),
        ("saxpy", "200000", 2.5),
        ("render", "rgb", 6.0),
        ("render", "snowsingle@512", 6.0),
    ]
    .map(|(problem, case, points)| json!({"problem": problem, "case": case, "max_score": points}));
    require_within(
        &json!({"seed": seed, "rows": rows}),
        &class().run("grade --json").json(),
    );
}

/// A record counts only if its digest still matches, so this holds the course's other keys too.
#[test]
fn results_merge_into_the_same_gradebook() {
    let desk = class();
    desk.write(GRADEBOOK, "");
    let merged = desk.run("batch in --merge --json").json();
    let records = ["ann", "bo", "cy"]
        .map(|student| parsed(stored(&format!("gpulab-results/students/{student}.json"))));
    require_within(&json!(records), &merged["students"]);
    require_the_stored_gradebook(&desk);
}

/// Its records do not say which compiler gave them, so they are graded once more, and only once.
#[test]
fn a_batch_resumes_with_its_own_seed_and_keeps_its_marks() {
    let desk = class();
    let (seed, rest) = stored("course.toml").split_once('\n').unwrap();
    assert!(seed.starts_with("seed = "));
    desk.write("course.toml", rest);
    desk.run("batch in").expect(1, &["ann:", "bo:"]);
    require_the_stored_gradebook(&desk);
    let ran = desk.run("batch in");
    ran.expect(1, &["2 graded, 1 ungraded"]);
    assert!(!ran.stdout.contains("ann:") && !ran.stdout.contains("bo:"));
    require_the_stored_gradebook(&desk);
}

#[test]
fn a_stored_mark_stands_only_if_it_is_for_the_right_file() {
    let desk = Desk::new();
    MISREAD.extract(desk.path("")).unwrap();
    assert_eq!(gradebook(&desk), ["ann graded 5", "bo graded 0"]);
    desk.run("batch in --merge").expect(1, &[]);
    assert_eq!(gradebook(&desk), ["ann graded 5", "bo ungraded "]);
}

#[test]
fn a_card_profile_keeps_every_figure_and_gives_estimates() {
    let profile = CardProfile::from_json(CARD).unwrap();
    require_within(&parsed(CARD), &parsed(&profile.to_json()));

    let desk = Desk::with_saxpy(RIGHT);
    desk.write("card.json", CARD.replace("NVIDIA H100", "Stored H100"));
    desk.run("grade saxpy --seed 3 --card-profile card.json")
        .expect(0, &["Overall: ~5/5", "for this card: Stored H100"]);
}
