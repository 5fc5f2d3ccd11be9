//! `course.toml`.

use crate::desk::Desk;

#[test]
fn it_chooses_problems_cases_points_and_the_seed() {
    let desk = Desk::new();
    let course =
        "seed = 5\n[[problem]]\nname = 'Find-Repeats'\ncases = [1_000, '2000']\npoints = 3\n";
    desk.write(
        "course.toml",
        format!("\u{feff}{}", course.replace('\n', "\r\n")),
    );
    let report = desk.run("grade --json").json();
    assert_eq!(
        (report["seed"].as_u64(), report["max_score"].as_f64()),
        (Some(5), Some(6.0))
    );
    assert_eq!(
        [&report["rows"][0]["case"], &report["rows"][1]["case"]],
        ["1000", "2000"]
    );
}

#[test]
fn any_solution_can_set_the_time_to_beat() {
    let desk = Desk::new();
    let row = |reference: &str| {
        let course = format!("[[problem]]\nname = 'reduce'\ncases = [50_000]\n{reference}");
        desk.write("course.toml", course);
        desk.run("grade --solution divergent --seed 1 --json")
            .json()["rows"][0]
            .take()
    };
    let (usual, chosen) = (row(""), row("reference = 'Tuned'"));
    assert_ne!(usual["ref_ms"], usual["tuned_ms"]);
    assert_eq!(chosen["ref_ms"], usual["tuned_ms"]);
}

#[test]
fn a_mistake_names_its_line() {
    let desk = Desk::new();
    for (course, line, cause) in [
        ("\nseeed = 1", 2, "unknown field `seeed`"),
        ("format = 2", 1, "reads format 1"),
        ("seed = 1\npenalty = 50", 2, "from 0 to 1"),
        ("penalty = nan", 1, "from 0 to 1"),
        ("[[problem]]\nname = 'scna'", 2, "did you mean `scan`?"),
        (
            "[[problem]]\nname = 'scan'\n[[problem]]\nname = 'scan'",
            4,
            "set twice",
        ),
        (
            "[[problem]]\nname = 'scan'\ncases = []",
            3,
            "at least one case",
        ),
        (
            "[[problem]]\nname = 'scan'\ncases = [1.5]",
            3,
            "an element count",
        ),
        (
            "[[problem]]\nname = 'render'\ncases = [\n'rgb',\n'rand1K',\n]",
            5,
            "did you mean",
        ),
        ("[[problem]]\nname = 'render'\nbase = 10", 3, "from 0 to 9"),
        ("seed = 1\n[[problem]\n", 2, ""),
        ("memory_limit_mib = 1", 1, "from 256 to"),
        (
            "[[problem]]\nname = 'scan'\nreference = 'textbok'",
            3,
            "did you mean `textbook`?",
        ),
        (
            "[[problem]]\nname = 'render'\nreference = 'per-circle'",
            3,
            "no correct solution",
        ),
    ] {
        desk.write("course.toml", course);
        desk.run("grade")
            .expect(2, &[&format!("course.toml:{line}: "), cause]);
    }
}
