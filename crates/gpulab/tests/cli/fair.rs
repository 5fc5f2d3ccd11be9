//! What a student is told, and what it costs: edge cases, several faults, and much printing.

use crate::desk::{Desk, RIGHT};

const SMALL_COURSE: &str = "[[problem]]\nname = 'saxpy'\ncases = [100_000]\n";

fn desk(mistake: &str) -> Desk {
    let desk = Desk::with_saxpy(&format!("{RIGHT}\n{mistake}"));
    desk.write("course.toml", SMALL_COURSE);
    desk
}

#[test]
fn a_failure_at_an_edge_alone_is_a_warning_unless_the_course_is_strict() {
    let desk = desk("if (i == 0 && n == 1) result[1] = 0;");
    let phrases = ["warning[out-of-bounds]", "correct, with a warning on n1"];
    desk.run("check").expect(0, &phrases);
    desk.run("grade").expect(0, &[phrases[0], "Overall: ~5/5"]);

    desk.write(
        "course.toml",
        format!("strict_edges = true\n{SMALL_COURSE}"),
    );
    desk.run("grade")
        .expect(0, &["error[out-of-bounds]", "Overall: ~2.5/5"]);
}

#[test]
fn a_hang_at_an_edge_hides_no_later_failure() {
    let hang = "while (n == 1 && *(volatile const float*)x < 100) {}";
    desk(&format!("{hang}\nif (i == 0 && n == 33) result[0] = 99;"))
        .run("check")
        .expect(1, &["warning[hang]", "error[output]", "failing 1 of"]);
}

#[test]
fn each_distinct_fault_is_shown_once_and_the_most_serious_first() {
    let desk = desk(
        "if (i == 0 && n == 2) result[0] = 99;
         if (i == 0 && (n == 255 || n == 256)) result[n] = 0;",
    );
    for command in ["check", "grade"] {
        let said = desk.run(command).stdout;
        let headings = said
            .lines()
            .filter_map(|it| it.strip_prefix("error[")?.split(']').next());
        assert!(headings.eq(["out-of-bounds", "output"]), "{said}");
        assert!(said.contains("also failing: n256\n"), "{said}");
    }
}

#[test]
fn printing_is_folded_into_one_case() {
    let ran = desk(r#"if (i < 9) printf("thread %d\n", i);"#).run("check");
    ran.expect(0, &["and 4 more lines", "more cases printed too"]);
    assert_eq!(ran.stdout.matches("| thread").count(), 5);
}

#[test]
fn a_missing_device_mark_is_a_warning() {
    let desk = Desk::new();
    let kernel = crate::desk::saxpy("if (i < n) result[i] = scaled(alpha, x[i]) + y[i];");
    let helper = "float scaled(float alpha, float x) { return alpha * x; }";
    desk.write("kernels/saxpy/saxpy.cu", format!("{helper}\n{kernel}"));
    desk.run("check saxpy --case n33")
        .expect(0, &["a kernel calls `scaled`", "saxpy.cu:1"]);
}
