//! Which of one student's files counts, as `batch --dry-run` shows it.

use crate::desk::{Desk, RIGHT, UNGUARDED, reference, saxpy};
use crate::downloads::{WRONG, columns, desk};
use crate::packing::{gzip, tar, zip};

const LAB: &str = include_str!("../downloads/lab.cu");

/// A student's files, and a part of what the dry run says of them.
type Case<'a> = (&'a [(&'a str, &'a [u8])], &'a str);

/// A student is ungraded only if their case says so.
#[track_caller]
fn require(problem: &str, cases: &[Case<'_>]) {
    let desk = Desk::new();
    desk.write("course.toml", format!("[[problem]]\nname = '{problem}'"));
    for (at, (files, _)) in cases.iter().enumerate() {
        for (name, contents) in *files {
            desk.write(&format!("in/student{at:02}/{name}"), contents);
        }
    }
    let ran = desk.run("batch in --dry-run");
    let said: Vec<&str> = ran.stdout.split("\nstudent").skip(1).collect();
    assert_eq!(said.len(), cases.len(), "{ran:?}");
    for (said, (_, expected)) in said.iter().zip(cases) {
        let doubts_agree = said.contains("ungraded:") == expected.contains("ungraded:");
        let said = format!("{said}\n");
        assert!(
            said.contains(expected) && doubts_agree,
            "no {expected:?} in {said}"
        );
    }
}

#[test]
fn the_name_comes_first_and_then_the_kernel() {
    let (right, other) = (saxpy(RIGHT), saxpy(UNGUARDED));
    let (right, other) = (right.as_bytes(), other.as_bytes());
    let starter = Desk::new();
    starter.run("starters kernels").expect(0, &[]);
    let starter = starter.read("kernels/saxpy/saxpy.cu");
    let host = b"void saxpyCuda(int N, float alpha, float* x, float* y, float* result) {}";
    require(
        "saxpy",
        &[
            (
                &[("saxpy (1).cu", right)],
                "saxpy (1).cu, by a similar name",
            ),
            (&[("saxpy-1.cu", right)], "saxpy-1.cu, by a similar name"),
            (
                &[("saxpy_final.cu", right)],
                "saxpy_final.cu, by a similar name",
            ),
            (
                &[("saxpy.cu.txt", right)],
                "saxpy.cu.txt, by a similar name",
            ),
            (&[("saxpy.cpp", right)], "saxpy.cpp, by a similar name"),
            (&[("saxpy.txt", b"It took 2 ms.")], "not started"),
            (
                &[
                    ("hw.cu", right),
                    ("main.cu", b"int main() { saxpy<<<1, 1>>>(); }"),
                ],
                "hw.cu, by what",
            ),
            (&[("hw.cu", host)], "hw.cu, by what it defines"),
            (
                &[("hw.cu", right), ("saxpy_timer.cu", b"int x;")],
                "hw.cu, by what",
            ),
            (
                &[("old_saxpy.cu", other), ("saxpy.cu", right)],
                "saxpy: saxpy.cu, and not old_saxpy.cu",
            ),
            (
                &[("old/saxpy.cu", other), ("new/saxpy-1.cu", right)],
                "saxpy: new/saxpy-1.cu",
            ),
            (
                &[("saxpy.cu", starter.as_bytes()), ("saxpy2.cu", right)],
                "saxpy: saxpy2.cu",
            ),
            (
                &[("saxpy.cu", other), ("kernels/saxpy/saxpy.cu", right)],
                "saxpy: kernels/saxpy/saxpy.cu",
            ),
            (
                &[("a/saxpy.cu", right), ("b/saxpy.cu", right)],
                "saxpy: a/saxpy.cu\n",
            ),
            (
                &[("saxpy.cu", b"#include \"k.h\""), ("k (1).h", right)],
                "saxpy: saxpy.cu\n",
            ),
        ],
    );
    let add = reference("patterns/vector_add");
    require(
        "vector_add",
        &[(
            &[("vectorAdd.cu", add.as_bytes())],
            "vectorAdd.cu, by a similar",
        )],
    );
}

#[test]
fn a_doubt_is_no_zero() {
    let (right, other) = (saxpy(RIGHT), saxpy(UNGUARDED));
    let (right, other) = (right.as_bytes(), other.as_bytes());
    let (large, include): (_, &[u8]) = (&vec![b' '; 2 << 20][..], b"#include \"k.h\"");
    require(
        "saxpy",
        &[
            (
                &[("v1/saxpy.cu", other), ("v2/saxpy.cu", right)],
                "ungraded: saxpy could be v1/saxpy.cu or v2/",
            ),
            (
                &[("saxpy (1).cu", other), ("saxpy (2).cu", right)],
                "ungraded: saxpy could be",
            ),
            (
                &[("a.cu", other), ("b.cu", right)],
                "ungraded: saxpy could be a.cu or b.cu",
            ),
            (
                &[
                    ("a/saxpy.cu", include),
                    ("a/k.h", other),
                    ("b/saxpy.cu", include),
                    ("b/k.h", right),
                ],
                "ungraded: saxpy could be",
            ),
            (
                &[("saxpy.cu", include), ("a/k.h", other), ("b/k.h", right)],
                "ungraded: k.h is included",
            ),
            (
                &[("saxpy.cu", include), ("k.h", large)],
                "ungraded: k.h is larger than the limit",
            ),
            (&[("saxpy.cu", right), ("k.h", large)], "saxpy: saxpy.cu"),
            (&[("hw.ipynb", right)], "ungraded: hw.ipynb is a notebook"),
            (&[("plots.ipynb", b"{}")], "not started"),
            (
                &[("solutions/saxpy.cu", right)],
                "ungraded: solutions/saxpy.cu is in a folder",
            ),
            (
                &[("render.cu", right)],
                "ungraded: render.cu is for another problem",
            ),
        ],
    );
}

#[test]
fn archives_open_within_the_limits() {
    let right = saxpy(RIGHT);
    let (files, right) = ([("saxpy.cu", &right)], right.as_bytes());
    let tgz = gzip(tar(&files));
    let nested = |depth| (1..depth).fold(zip(&files), |inner, _| zip(&[("a.zip", inner)]));
    let header = " ".repeat(1 << 20);
    let names: Vec<String> = (0..1100).map(|at| format!("{at}.zip")).collect();
    let many: Vec<_> = names.iter().map(|it| (&**it, zip(&[("a", "")]))).collect();
    let names: Vec<String> = (0..17).map(|at| format!("{at}.h")).collect();
    let large: Vec<_> = names.iter().map(|it| (&**it, &header)).collect();
    let seven = include_bytes!("../downloads/right.7z");
    require(
        "saxpy",
        &[
            (&[("hw.tar.gz", &tgz)], "saxpy: hw/saxpy.cu\n"),
            (&[("hw.tgz", &tgz)], "saxpy: hw/saxpy.cu\n"),
            (&[("hw.tar", &tar(&files))], "saxpy: hw/saxpy.cu\n"),
            (&[("hw.zip", &tgz)], "saxpy: hw/saxpy.cu\n"),
            (&[("saxpy.cu.gz", &gzip(right))], "saxpy: saxpy.cu\n"),
            (&[("a.7z", seven)], "saxpy: a/hw/saxpy.cu\n"),
            (
                &[("a.tgz", &gzip(tar(&[("b.zip", zip(&[("c.7z", seven)]))])))],
                "a/b/c/hw/saxpy.cu\n",
            ),
            (&[("a.zip", &nested(4))], "saxpy: a/a/a/a/saxpy.cu\n"),
            (
                &[("saxpy.cu", right), ("logs.zip", b"")],
                "saxpy: saxpy.cu\n",
            ),
            (
                &[("saxpy.cu", right), ("logs.zip", &zip(&files[..0]))],
                "saxpy: saxpy.cu\n",
            ),
            (
                &[("hw/saxpy.cu", right), ("hw.zip", &zip(&files))],
                "saxpy: hw/saxpy.cu\n",
            ),
            (
                &[("hw/saxpy.cu", b"int x;"), ("hw.zip", &zip(&files))],
                "ungraded: there are two files",
            ),
            (&[("hw.zip", b"")], "ungraded: hw.zip is empty"),
            (
                &[("hw.tgz", &tgz[..tgz.len() - 9])],
                "ungraded: cannot read hw.tgz",
            ),
            (&[("hw.7z", &seven[..100])], "ungraded: cannot read hw.7z"),
            (
                &[("hw.7z", include_bytes!("../downloads/locked.7z"))],
                "ungraded: cannot read hw.7z",
            ),
            (
                &[("saxpy.cu", right), ("final.rar", b"Rar!\x1a")],
                "ungraded: cannot read final.rar",
            ),
            (
                &[("a.zip", &nested(5))],
                "ungraded: cannot read a/a/a/a/a.zip: archives may lie 4 deep",
            ),
            (
                &[("a.zip", &zip(&many))],
                "ungraded: cannot read a/1021.zip: the archives unpack to more",
            ),
            (
                &[("a.zip", &zip(&[("b.tgz", gzip(tar(&large)))]))],
                "ungraded: cannot read a/b.tgz: it unpacks",
            ),
        ],
    );
}

#[test]
fn an_archive_with_any_damage_is_read_rightly_or_not_at_all() {
    let (desk, mut random) = (desk(), fastrand::Rng::with_seed(3));
    let files = [("saxpy.cu", saxpy(RIGHT))];
    let archives = [
        zip(&files),
        gzip(tar(&files)),
        include_bytes!("../downloads/right.7z").into(),
    ];
    for at in 0..300 {
        let mut archive = archives[at % archives.len()].clone();
        let place = random.usize(..archive.len());
        archive[place] ^= random.u8(1..);
        desk.write(&format!("in/{at}.zip"), archive);
    }
    let json = desk.run("batch in --dry-run --json").json();
    let students = json["students"].as_array().unwrap();
    assert_eq!(students.len(), 300);
    for student in students {
        let has_work = student["matches"][0]["file"].is_string();
        assert!(has_work != student["ungraded"].is_string(), "{student}");
    }
}

#[test]
fn the_lab_earns_nothing() {
    let own = reference("patterns/vector_add");
    let (lab, own) = (LAB.as_bytes(), own.as_bytes());
    let today = include_bytes!("../../../../kernels/lab/weights.cu");
    require(
        "vector_add",
        &[
            (&[("kernels/lab/vector_add.cu", lab)], "not started"),
            (
                &[("lab/vector_add.cu", lab), ("lab/addition.cu", lab)],
                "not started",
            ),
            (&[("weights.cu", today)], "not started"),
            (
                &[("vector_add.cu", lab)],
                "ungraded: vector_add.cu is made from a lab's file",
            ),
            (
                &[("vector_add.cu", lab), ("vector_add-1.cu", own)],
                "vector_add: vector_add-1.cu",
            ),
            (
                &[("lab/vector_add.cu", own)],
                "vector_add: lab/vector_add.cu",
            ),
        ],
    );
}

#[test]
fn a_checkout_of_cs149s_is_known_however_it_is_packed() {
    let renderer: &[u8] = include_bytes!("../checkout/render/cudaRenderer.cu");
    let scan: &[u8] = include_bytes!("../checkout/scan/scan.cu");
    let packed = gzip(tar(&[
        ("render/cudaRenderer.cu", renderer),
        ("scan/scan.cu", scan),
    ]));
    require(
        "render",
        &[
            (
                &[("asst3.tgz", &packed)],
                "asst3/render/cudaRenderer.cu, as in CS149's",
            ),
            (
                &[("cudaRenderer-1.cu", renderer)],
                "cudaRenderer-1.cu, as in CS149's",
            ),
        ],
    );
    let helper = b"void exclusive_scan(int* input, int N, int* result) {}";
    require(
        "scan",
        &[(
            &[("scan/scan.cu", scan), ("render/cudaRenderer.cu", helper)],
            "scan: scan/scan.cu\n",
        )],
    );
    require(
        "find_repeats",
        &[(
            &[("asst3.tgz", &packed)],
            "asst3/scan/scan.cu, as in CS149's",
        )],
    );
}

#[test]
fn a_fault_costs_marks_only_if_the_file_is_surely_the_one() {
    let desk = desk();
    for (student, exact, other) in [
        ("ann", RIGHT, ("saxpy_final.cu", WRONG)),
        ("bo", WRONG, ("saxpy_final.cu", RIGHT)),
        ("cy", WRONG, ("old_saxpy.cu", RIGHT)),
    ] {
        desk.write(&format!("in/{student}/saxpy.cu"), saxpy(exact));
        desk.write(&format!("in/{student}/{}", other.0), saxpy(other.1));
    }
    let includes = "#include \"k.h\"\n#include \"di_empty.h\"";
    desk.write("in/di_saxpy (1).cu.txt", includes);
    desk.write("in/di_empty.h", "");
    desk.write("in/di_k.h", saxpy(RIGHT));
    desk.run("batch in")
        .expect(1, &["saxpy_final.cu could be saxpy instead"]);
    let lines = || columns(&desk, "gradebook.csv", &["student", "score"]);
    assert_eq!(lines(), ["ann|5", "bo|", "cy|0", "di|5"]);

    desk.write(
        "gpulab-results/overrides.csv",
        "student,leave_out\nbo,saxpy.cu\ncy,typo.cu",
    );
    desk.run("batch in")
        .expect(1, &["leave out typo.cu, which is not there"]);
    assert_eq!(lines(), ["ann|5", "bo|5", "cy|", "di|5"]);
}
