//! A course's own problem, which is the one that the docs have an instructor write.

use std::fs;

use walkdir::WalkDir;

use crate::desk::{Desk, Ran};

const PAGE: &str = include_str!("../../../../docs/instructor/adding-a-problem.md");
const FORMAT_PAGE: &str = include_str!("../../../../docs/instructor/manifests.md");
const MANIFEST: &str = "kernels/extra/clamp.toml";
const REFERENCE: &str = "kernels/extra/solutions/reference/clamp.cu";
const WORK: &str = "kernels/extra/clamp.cu";
const LISTED: &str = "[[problem]]\nname = 'clamp'\ncases = [20_000]";
const GUARD: &str = "if (i < n)";

/// The page's first block of code in this language.
fn documented(language: &str) -> &'static str {
    let (_, block) = PAGE.split_once(&format!("```{language}\n")).unwrap();
    block.split_once("```").unwrap().0
}

/// Its scored case and its miniature are small, which keeps the tests short.
fn course() -> Desk {
    let desk = Desk::new();
    desk.write(MANIFEST, documented("toml").replace("40_000_000", "2000"));
    desk.write(REFERENCE, documented("cpp"));
    desk
}

/// Work that is wrong in the hidden case alone.
fn fails_when_hidden() -> String {
    documented("cpp").replace(GUARD, "if (i < n && (i > 0 || n != 4097))")
}

#[test]
fn it_counts_for_a_student_once_it_is_named_or_started() {
    let desk = course();
    let total = |words| desk.run(words).json()["max_score"].as_f64();
    desk.run("init .").expect(0, &[]);
    assert!(desk.read(WORK).contains("TODO") && !desk.read(WORK).contains(GUARD));
    assert_eq!(total("grade --json"), Some(107.0));
    assert_eq!(total("grade extra --json"), Some(2.0));

    desk.write(WORK, documented("cpp"));
    let report = desk.run("grade --json").json();
    assert_eq!([&report["score"], &report["max_score"]], [2.0, 109.0]);
    desk.run("profile clamp").expect(0, &["clamp"]);

    desk.write(
        WORK,
        documented("cpp").replace("out[i] = f", "out[i] = 1 + f"),
    );
    desk.run("check clamp")
        .expect(1, &["`out[", "input `in`", "also failing: n1000-limit0"]);
    desk.write(WORK, "__global__ void clamp() {}");
    desk.run("check clamp")
        .expect(1, &["must define `void launch_clamp("]);
}

#[test]
fn the_audit_proves_it_with_its_planted_faults() {
    let desk = course();
    let fault = "[[fault]]\nname = 'no guard'\ncase = 'n1'\nkind = 'out-of-bounds'\n\
                 edits = [['if (i < n) ', '']]";
    desk.write(MANIFEST, desk.read(MANIFEST) + fault);
    desk.run("audit clamp")
        .expect(0, &["no guard", "3 passed, 0 failed"]);
}

#[test]
fn every_example_of_the_format_is_a_problem() {
    let desk = Desk::new();
    let (_, examples) = FORMAT_PAGE.split_once("## Examples").unwrap();
    for (number, block) in examples.split("```toml\n").enumerate().skip(1) {
        desk.write(
            &format!("kernels/ml/p{number}.toml"),
            block.split_once("```").unwrap().0,
        );
        desk.write(
            &format!("kernels/ml/solutions/reference/p{number}.cu"),
            documented("cpp"),
        );
    }
    assert_eq!(desk.run("grade ml --json").json()["max_score"], 10.0);
}

#[test]
fn one_with_a_built_in_name_takes_its_place() {
    let desk = course();
    desk.write("kernels/extra/map.toml", desk.read(MANIFEST));
    desk.write(
        "kernels/extra/solutions/reference/map.cu",
        documented("cpp"),
    );
    desk.run("check map --solution reference --case hidden-1")
        .expect(0, &[]);
}

#[test]
fn a_mistake_names_its_file_and_line() {
    for (file, old, new, said) in [
        (
            MANIFEST,
            "points",
            "pionts",
            "clamp.toml:3: there is no key",
        ),
        (REFERENCE, "// END TASK", "", "clamp.cu:4: this task has no"),
    ] {
        let desk = course();
        desk.write(file, desk.read(file).replace(old, new));
        desk.run("check clamp").expect(2, &[said]);
    }
    let desk = course();
    fs::remove_file(desk.path(REFERENCE)).unwrap();
    desk.run("check")
        .expect(2, &["has no reference", REFERENCE]);
    desk.write(MANIFEST, "[tool.other]");
    desk.run("check clamp")
        .expect(2, &["no part or problem `clamp`"]);
}

#[test]
fn a_handout_grades_with_neither_the_answer_nor_the_hidden_cases() {
    let desk = course();
    desk.write("course.toml", LISTED);
    desk.write("kernels/extra/clamp.hints.md", "1. Think of fminf.");
    desk.write("kernels/exam/later.toml", desk.read(MANIFEST));
    desk.write(
        "kernels/exam/solutions/reference/later.cu",
        documented("cpp"),
    );
    desk.run("handout out").expect(0, &["does not list later"]);
    desk.run("handout out").expect(2, &["not an empty folder"]);
    assert!(!desk.path("out/kernels/exam").exists());
    for entry in WalkDir::new(desk.path("out/kernels/extra")) {
        let path = entry.unwrap().into_path();
        let text = fs::read_to_string(&path).unwrap_or_default();
        assert!(
            !text.contains("fmaxf(in[i]") && !text.contains("= 4097"),
            "{path:?}"
        );
    }

    let student = |words| {
        let mut command = desk.command(words);
        Ran::of(
            command
                .current_dir(desk.path("out"))
                .env("CUDA_VISIBLE_DEVICES", ""),
        )
    };
    student("hint clamp").expect(0, &["Think of fminf."]);
    student("check").expect(1, &["Next: open kernels/extra/clamp.cu"]);
    desk.write(&format!("out/{WORK}"), fails_when_hidden());
    student("grade --min-score 100").expect(0, &["clamp Score Table"]);
    desk.run("check --kernels out/kernels --course course.toml")
        .expect(1, &["only the instructor can run this case again"]);
    student("check vector_add").expect(2, &["this course does not set it"]);
}

#[test]
fn official_marks_rest_on_the_courses_manifest_and_never_a_submissions() {
    let desk = course();
    let lax = desk
        .read(MANIFEST)
        .replace("1e-5", "1e30")
        .replace("hidden", "# hidden");
    desk.write(&format!("in/ann/{MANIFEST}"), lax);
    desk.write(&format!("in/ann/{REFERENCE}"), fails_when_hidden());
    desk.write(&format!("in/ann/{WORK}"), fails_when_hidden());
    desk.write("in/bo/homework.cu", documented("cpp"));
    let scores = || {
        let batch = desk.run("batch in --json").json();
        [0, 1].map(|student| batch["students"][student]["report"]["score"].as_f64())
    };
    desk.run("batch in --dry-run")
        .expect(0, &["does not list clamp"]);
    desk.write("course.toml", LISTED);
    assert_eq!(scores(), [Some(1.0), Some(2.0)]);

    // To change the problem has everybody graded again.
    desk.write(MANIFEST, desk.read(MANIFEST).replace("4097", "4099"));
    assert_eq!(scores(), [Some(2.0), Some(2.0)]);
}

#[test]
fn its_rungs_are_estimated_since_none_has_a_recorded_time() {
    let desk = course();
    let slow =
        documented("cpp").replace(GUARD, "for (volatile int k = 0; k < 999; k++) if (i < n)");
    desk.write(REFERENCE, &slow);
    desk.write(WORK, format!("{slow}// mine"));
    desk.write("kernels/extra/solutions/lean/clamp.cu", documented("cpp"));
    desk.run("grade clamp")
        .expect(0, &["Next to beat is `lean`, at ~0."]);
}

#[test]
fn a_faulty_reference_gives_no_marks() {
    let desk = course();
    desk.write("course.toml", LISTED);
    desk.write(
        MANIFEST,
        format!("budget = 100_000\n{}", desk.read(MANIFEST)),
    );
    desk.write("in/bo/clamp.cu", documented("cpp"));
    for (guard, said) in [
        ("if (i <= n)", "reference/clamp.cu:6: "),
        ("if (i < n - 1)", "never writes `out[0]`"),
        (
            "if (i < n) out[i] = nanf(\"\"); if (false)",
            "`out[0]` is NaN",
        ),
        (
            "for (int k = 0; k < 9999; k++) if (i < n)",
            "raise `budget`",
        ),
    ] {
        desk.write(REFERENCE, documented("cpp").replace(GUARD, guard));
        desk.run("batch in")
            .expect(1, &["ungraded", "the reference of clamp", said]);
    }
}

#[test]
fn a_faulty_reference_does_not_go_out() {
    let desk = course();
    desk.write("course.toml", LISTED);
    for guard in ["if (i <= n)", "if (i < n"] {
        desk.write(REFERENCE, documented("cpp").replace(GUARD, guard));
        for command in ["handout out", "gradescope out"] {
            desk.run(command)
                .expect(2, &["nothing was written", "reference/clamp.cu:"]);
            assert!(!desk.path("out").exists());
        }
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn the_autograder_brings_the_problem_with_it() {
    let desk = course();
    desk.write("course.toml", LISTED);
    desk.run("gradescope").expect(0, &[]);
    let mut zip =
        zip::ZipArchive::new(fs::File::open(desk.path("autograder.zip")).unwrap()).unwrap();

    let elsewhere = Desk::new();
    zip.extract(elsewhere.path("source")).unwrap();
    elsewhere.write("submission/clamp.cu", fails_when_hidden());
    elsewhere
        .run("autograde submission results.json --course source/course.toml")
        .expect(0, &[]);
    let results: serde_json::Value = serde_json::from_str(&elsewhere.read("results.json")).unwrap();
    assert_eq!(results["score"], 1.0);
}
