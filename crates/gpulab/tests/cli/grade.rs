//! `grade` and `check`.

use serde_json::{Value, json};

use crate::desk::{Desk, RIGHT, Ran, UNGUARDED, reference};

#[test]
fn starters_are_not_started_and_the_last_line_names_the_first() {
    let desk = Desk::new();
    desk.run("starters kernels").expect(0, &[]);
    let ran = desk.run("grade saxpy scan render");
    ran.expect(0, &["| micro2M ", "Your Time (T)", "0/72", "Overall: 0/87"]);
    assert_eq!(ran.stdout.matches("not started").count(), 17);
    assert!(ran.stdout.ends_with("Next: open kernels/saxpy/saxpy.cu\n"));
    desk.run("check scan")
        .expect(1, &["find_repeats: not started"]);
    desk.run("grade saxpy --min-score 50").expect(1, &[]);
}

#[test]
fn outside_a_course_the_last_line_says_how_to_make_one() {
    let desk = Desk::new();
    std::fs::remove_dir(desk.path("kernels")).unwrap();
    for command in ["check saxpy", "profile saxpy"] {
        desk.run(command).expect(1, &["gpulab init DIR"]);
    }
}

#[test]
fn a_failure_names_an_included_file_that_is_not_started() {
    let desk = Desk::new();
    desk.run("starters kernels").expect(0, &[]);
    let problem = "scan/find_repeats";
    desk.write(&format!("kernels/{problem}.cu"), reference(problem));
    desk.run("check find_repeats --case n1025")
        .expect(1, &["builds on kernels/scan/scan.cu, which is not started"]);
}

#[test]
fn the_reference_copied_over_the_students_file_passes() {
    let desk = Desk::new();
    for problem in ["scan/scan", "scan/find_repeats"] {
        desk.write(&format!("kernels/{problem}.cu"), reference(problem));
    }
    desk.run("check scan --case n1025")
        .expect(0, &["find_repeats: correct"]);
}

#[test]
fn json_has_the_promised_fields_and_nothing_else_is_on_stdout() {
    let report = Desk::with_saxpy(RIGHT)
        .run("check saxpy --case n33 --seed 7 --json")
        .json();
    assert_eq!(
        (&report["format"], &report["device"], &report["seed"]),
        (&json!(1), &json!("simulator"), &json!(7))
    );
    let promised = json!({
        "problem": "saxpy", "case": "n33", "status": "correct", "ref_ms": null, "ms": null,
        "estimated": false, "score": null, "max_score": null, "message": null,
    });
    for (field, value) in promised.as_object().unwrap() {
        assert_eq!(report["rows"][0].get(field), Some(value), "{field}");
    }
}

#[test]
fn the_grading_token_is_followed_at_once_by_the_courses_rows() {
    let desk = Desk::with_saxpy("");
    let ran = Ran::of(
        desk.command("grade saxpy --device sim")
            .env("GRADING_TOKEN", "T0K"),
    );
    let rows: Value = serde_json::from_str(ran.stdout.strip_prefix("T0K").unwrap()).unwrap();
    assert_eq!(rows.as_array().unwrap().len(), 1);
    assert_eq!(
        (&rows[0]["scene"], &rows[0]["correct"], &rows[0]["score"]),
        (&json!("100000000"), &json!(false), &json!(0.0))
    );
}

#[test]
fn a_failure_shows_its_line_and_the_command_that_replays_it() {
    let desk = Desk::with_saxpy(UNGUARDED);
    let again = "check saxpy --case n1 --seed 7";
    let phrases = [
        "error[out-of-bounds]",
        "--> kernels/saxpy/saxpy.cu:3",
        &format!("again: gpulab {again}"),
    ];
    desk.run("check saxpy --seed 7").expect(1, &phrases);
    desk.run(again).expect(1, &phrases);
}

#[test]
fn a_compile_error_fails_its_own_problem_alone() {
    let desk = Desk::with_saxpy("result[i] = oops;");
    desk.write("kernels/scan/scan.cu", reference("scan/scan"));
    let ran = desk.run("check saxpy scan/scan --case n33 --json");
    ran.expect(1, &["identifier \"oops\" is undefined", "saxpy.cu:3"]);
    let report = ran.json();
    assert_eq!(
        [&report["rows"][0]["status"], &report["rows"][1]["status"]],
        ["compile-error", "correct"]
    );
}

#[test]
fn check_shows_what_a_kernel_prints() {
    let desk = Desk::with_saxpy(&format!("if (i == 2) printf(\"n is %d\\n\", n); {RIGHT}"));
    desk.run("check saxpy --case n33").expect(0, &["| n is 33"]);
}

#[test]
fn an_endless_kernel_is_stopped() {
    let desk = Desk::with_saxpy("for (long long k = 0; k >= 0; k++) result[0] = k;");
    let report = desk
        .run("check saxpy --case n1 --time-limit 1 --json")
        .json();
    assert_eq!(report["rows"][0]["status"], "timeout");
}

#[test]
fn mistakes_of_usage_name_the_fix() {
    let desk = Desk::new();
    desk.run("grade rendr")
        .expect(2, &["did you mean `render`?"]);
    desk.run("grade --solution tunde")
        .expect(2, &["did you mean `tuned`?"]);
    desk.run("grade --kernels nowhere")
        .expect(2, &["nowhere is not a folder"]);
    desk.run("grade --device gpu").expect(2, &["--device sim"]);
    desk.run("check saxpy --case m1000")
        .expect(2, &["did you mean `n1000`?"]);
    desk.run("check render --solution reference --case rand10k")
        .expect(2, &["--case rand10k-small"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_ends_with_its_grader() {
    use std::time::Duration;
    use std::{fs, process, thread};

    fn eventually<T>(look: impl Fn() -> Option<T>) -> T {
        let pause = |_: &u32| thread::sleep(Duration::from_millis(20));
        (0..3000)
            .inspect(pause)
            .find_map(|_| look())
            .expect("it happens within a minute")
    }

    let desk = Desk::with_saxpy("for (long long k = 0; k >= 0; k++) result[0] = k;");
    let mut grader = desk
        .command("check saxpy --device sim")
        .stdout(process::Stdio::null())
        .spawn()
        .unwrap();
    let is_its_child = |stat: &String| stat.split(' ').nth(3) == Some(&grader.id().to_string());
    let worker = eventually(|| {
        let mut stats = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .map(|entry| entry.path().join("stat"));
        stats.find(|stat| {
            fs::read_to_string(stat).is_ok_and(|it| it.contains("(gpulab)") && is_its_child(&it))
        })
    });
    grader.kill().unwrap();
    grader.wait().unwrap();
    eventually(|| {
        fs::read_to_string(&worker)
            .map_or(true, |stat| stat.contains(") Z "))
            .then_some(())
    });
}
