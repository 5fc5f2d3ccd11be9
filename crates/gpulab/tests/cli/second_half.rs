//! When the second half counts, its floors and roofline, and the program of its last handout.

use serde_json::Value;

use crate::desk::{Desk, reference};
use crate::page::require_inert;

fn problems(report: &Value) -> Vec<&str> {
    let rows = report["rows"].as_array().unwrap().iter();
    let mut names: Vec<&str> = rows.map(|it| it["problem"].as_str().unwrap()).collect();
    names.dedup();
    names
}

#[test]
fn it_counts_for_a_student_once_started_and_officially_once_listed() {
    let desk = Desk::new();
    desk.run("init class/ann").expect(0, &[]);
    desk.run("grade --kernels class/ann/kernels")
        .expect(0, &["0/107"]);
    desk.write(
        "class/ann/kernels/tensors/matmul.cu",
        reference("tensors/matmul"),
    );
    desk.run("grade --kernels class/ann/kernels").expect(
        0,
        &[
            "~5/112",
            "spared the run at full size",
            "Next to beat is `wide`, at 0.77",
        ],
    );

    let official = |out: &str| {
        desk.run(&format!("batch class --out {out}")).expect(0, &[]);
        let stored: Value =
            serde_json::from_str(&desk.read(&format!("{out}/students/ann.json"))).unwrap();
        stored["report"].clone()
    };
    assert_eq!(problems(&official("usual")).len(), 14);
    desk.write("course.toml", "[[problem]]\nname = 'matmul'");
    let report = official("listed");
    assert_eq!(problems(&report), ["matmul"]);
    assert_eq!(report["rows"][0]["status"], "correct");
}

#[test]
fn one_that_is_not_set_claims_only_the_file_in_its_own_place() {
    let desk = Desk::new();
    desk.write("course.toml", "[[problem]]\nname = 'scatter'");
    desk.write("in/ann/scatter_sort.cu", reference("patterns/scatter"));
    desk.run("init in/bo").expect(0, &[]);
    desk.write(
        "in/bo/kernels/counting/sort.cu",
        "__global__ void scatter(const unsigned* keys) {}",
    );
    let ran = desk.run("batch in --dry-run");
    ran.expect(0, &["scatter_sort.cu"]);
    assert!(!ran.stdout.contains("counting"), "{ran:?}");
}

#[test]
fn a_products_floor_is_its_arithmetic_and_its_page_has_every_rung() {
    let desk = Desk::new();
    desk.write("kernels/tensors/matmul.cu", reference("tensors/matmul"));
    let ran = desk.run("profile matmul --case 512x512x512 --json --html out.html");
    let report = ran.expect(0, &["its arithmetic alone ~0.0040 ms"]).json();
    let floor_ms = report["profiles"][0]["floor_ms"].as_f64().unwrap();
    assert!((floor_ms * 66.9e9 / 2.0 / 512_f64.powi(3) - 1.0).abs() < 0.001);

    let page = desk.read("out.html");
    let names = [
        "this run",
        "naive",
        "tiled",
        "reference",
        "wide",
        "prefetched",
        "tuned",
    ]
    .map(|it| format!(">{it}</text>"));
    require_inert(&page, &names.each_ref().map(String::as_str));
    // A tile of 32 x 32 makes 8 operations of each byte that it loads, and a little less with its store.
    let tiled = page.split("<td>tiled</td>").nth(1).unwrap();
    assert_eq!(tiled.split("<td>").nth(2), Some("7.76</td>"));
}

#[test]
fn the_last_handouts_program_runs() {
    let page = include_str!("../../../../docs/student/course/tools.md");
    let program = page.split("```cuda\n").nth(1).unwrap().split("```").next();
    let desk = Desk::new();
    desk.run("init .").expect(0, &[]);
    desk.write("main.cu", program.unwrap());
    desk.write("kernels/tensors/softmax.cu", reference("tensors/softmax"));
    desk.run("run main.cu -I kernels/include")
        .expect(0, &["a row adds up to 1.0000"]);
}

#[test]
fn no_report_in_a_handout_quotes_a_solution() {
    let (desk, answer) = (Desk::new(), "atomicAdd(&amp;bins[in[i]], 1)");
    let quotes = |words: &str| {
        desk.run(&format!("{words} --solution reference --html out.html"))
            .expect(0, &[]);
        desk.read("out.html").contains(answer)
    };
    assert!(quotes("profile histogram"));
    desk.run("handout theirs").expect(0, &[]);
    for words in [
        "profile histogram",
        "check histogram --case example --trace 0:0",
    ] {
        assert!(
            !quotes(&format!("{words} --kernels theirs/kernels")),
            "{words}"
        );
    }
}
