//! Rosters, imports, overrides, `--regrade` and the class's page.

use crate::desk::{Desk, RIGHT, UNGUARDED, saxpy};
use crate::downloads::{WRONG, columns, desk};
use crate::page::require_inert;

fn lines(desk: &Desk) -> Vec<String> {
    columns(desk, "gradebook.csv", &["student", "id", "status", "score"])
}

/// A desk whose `in` has these files, each with a right saxpy.
fn handed_in(files: &[&str]) -> Desk {
    let desk = desk();
    files
        .iter()
        .for_each(|file| desk.write(&format!("in/{file}"), saxpy(RIGHT)));
    desk
}

#[test]
fn an_export_of_canvas_gives_a_file_that_canvas_imports() {
    let desk = handed_in(&["leeann_101_1_saxpy.cu", "leeann_900_2_saxpy.cu"]);
    desk.write("in/ortizcy_103_3_hw.zip", "not a zip");
    desk.write(
        "roster.csv",
        "Student,ID,SIS User ID,SIS Login ID,Section,HW 3 (55),Final Score\n\
         ,,,,,Manual Posting,\n    Points Possible,,,,,10.00,(read only)\n\
         \"Lee, Ann\",101,007,alee,A,,\n\"Ng, Bo\",102,900,bng,A,,\n\
         \"Ortiz, Cy\",103,9,cy,A,3,\n\"Student, Test\",104,,ab12,A,,\n",
    );
    let phrases = [
        "leeann is not on the roster",
        "out of 5, but Canvas's assignment is out of 10",
    ];
    desk.run("batch in --roster roster.csv --canvas-column hw3")
        .expect(1, &phrases);
    let expected = [
        "Lee, Ann|101|graded|5",
        "Ng, Bo|102|missing|0",
        "Ortiz, Cy|103|ungraded|",
        "leeann|900|graded|5",
    ];
    assert_eq!(lines(&desk), expected);
    let import = "\u{feff}Student,ID,SIS User ID,SIS Login ID,Section,HW 3 (55)\nPoints Possible,,,,,\n\
                  \"Lee, Ann\",101,007,alee,,5\n\"Ng, Bo\",102,900,bng,,0\n";
    assert_eq!(desk.read("gpulab-results/for-canvas.csv"), import);
    assert!(!desk.path("gpulab-results/for-moodle.csv").exists());

    desk.run("batch in --merge").expect(1, &phrases);
    assert_eq!(lines(&desk), expected);
    std::fs::remove_file(desk.path("roster.csv")).unwrap();
    desk.run("batch in")
        .expect(2, &["roster.csv is gone", "lists.json"]);
    std::fs::remove_file(desk.path("gpulab-results/lists.json")).unwrap();
    desk.run("batch in").expect(1, &[]);
    assert!(!desk.path("gpulab-results/for-canvas.csv").exists());
}

#[test]
fn a_moodle_worksheet_gives_a_file_that_moodle_imports() {
    let desk = handed_in(&[
        "Ann Lee_11_assignsubmission_file/saxpy.cu",
        "Team A_12_assignsubmission_file/saxpy.cu",
    ]);
    desk.write(
        "roster.csv",
        "Identifier,\"Full name\",\"Email address\",Group,Grade,\"Maximum grade\",\"Last modified (grade)\"\n\
         \"Participant 11\",\"Ann Lee\",ann@example.edu,,,5.00,\"Monday, 5 October 2026, 9:00 AM\"\n\
         \"Participant 12\",=Bo,bo@example.edu,,,5.00,-\n\
         \"Participant 13\",\"Cy Ortiz\",cy@example.edu,\"Team A\",,5.00,-\n\
         \"Participant 14\",\"Di Park\",di@example.edu,\"Team A\",,5.00,-\n",
    );
    let ran = desk.run("batch in --roster roster.csv");
    assert_eq!(
        ran.expect(0, &["3 graded, 0 ungraded, 1 with nothing"])
            .stderr,
        ""
    );
    let headings = ["Identifier", "Full name", "Grade", "Last modified (grade)"];
    let expected = [
        "Participant 12|'=Bo|0|",
        "Participant 11|Ann Lee|5|Monday, 5 October 2026, 9:00 AM",
        "Participant 13|Cy Ortiz|5|",
        "Participant 14|Di Park|5|",
    ];
    assert_eq!(columns(&desk, "for-moodle.csv", &headings), expected);
}

#[test]
fn nobody_gets_a_zero_while_work_has_no_owner() {
    let desk = handed_in(&["alee/saxpy.cu", "0042/saxpy.cu", "Cy Ortiz/saxpy.cu"]);
    desk.write(
        "roster.csv",
        "GPU programming;;;\n\nSurname;First name;ID;E-mail\nLee;Ann;41;alee@example.edu\n\
         Ng;Bo;42;\nOrtiz;Cy;43;\nPark;Di;44;\n;;;\n",
    );
    desk.run("batch in --roster roster.csv").expect(0, &[]);
    let import = |file, id, score| columns(&desk, file, &[id, score]);
    let marks = ["41|5", "42|5", "43|5", "44|0"];
    assert_eq!(import("for-moodle.csv", "ID number", "Grade"), marks);
    assert_eq!(
        import("for-canvas.csv", "SIS User ID", "gpulab")[1..],
        marks
    );

    desk.write("in/dpark/saxpy.cu", saxpy(RIGHT));
    desk.write("in/ortiz_cy/saxpy.cu", saxpy(RIGHT));
    desk.run("batch in")
        .expect(1, &["dpark is not on the roster"]);
    let expected = [
        "Cy Ortiz|their work could be Cy Ortiz or ortiz_cy",
        "Di Park|nothing was found, but the work of dpark could be theirs",
    ];
    assert_eq!(
        columns(&desk, "gradebook.csv", &["student", "note"])[2..4],
        expected
    );
    assert_eq!(import("for-moodle.csv", "ID number", "Grade"), marks[..2]);

    desk.write("overrides.csv", "student,leave_out\nCy Ortiz,ortiz_cy");
    desk.run("batch in --overrides overrides.csv")
        .expect(1, &[]);
    assert_eq!(import("for-moodle.csv", "ID number", "Grade"), marks[..3]);
}

#[test]
fn files_as_they_are_saved_give_the_same_gradebook() {
    let desk = handed_in(&["Zoë Müller/saxpy.cu"]);
    let expected = ["Di Park|8|missing|0", "Zoë Müller|7|overridden|4.5"];
    let forms: [fn(&str) -> String; 6] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| format!("sep=;\n{}", text.replace(',', ";").replace('.', ",")),
        |text| text.replace(',', "\t").replace(' ', "\u{a0}"),
        |text| text.replace('ë', "e\u{308}").replace('ü', "u\u{308}"),
        |text| text.replace('7', "7.0").replace('8', "=\"8\""),
        |text| format!("Class list\n\n{}\n,,\n", text.replace('\n', ",Extra\n")),
    ];
    desk.write(
        "course.toml",
        desk.read("course.toml").replace(' ', "\u{a0}"),
    );
    for form in forms {
        desk.write(
            "roster.csv",
            form("name,id\nZoë Müller,7\nDi Park,8\nTotal,\n"),
        );
        desk.write(
            "marks.csv",
            form("student,problem,score\nZoë Müller,,4.5\n"),
        );
        desk.run("batch in --roster roster.csv --overrides marks.csv")
            .expect(0, &[]);
        assert_eq!(lines(&desk), expected);
    }
}

#[test]
fn a_mistake_in_a_list_is_named_before_any_grading() {
    let desk = handed_in(&["leeann_1_1_saxpy.cu", "leeann_2_2_saxpy.cu"]);
    let mistakes: [(&str, &[u8], &str); 13] = [
        ("roster", b"Ann Lee\nBo Ng", "no row of headings"),
        ("roster", b"name,id\nBo Ng,7", "nobody who handed in work"),
        (
            "roster",
            b"name,id\nLee, Ann,1",
            "list.csv:2: there are more cells",
        ),
        (
            "roster",
            b"name,id\n\"Ann,1\nBo,2",
            "list.csv:2: a cell runs over",
        ),
        ("roster", b"name,id\nAnn,1.23457E+11", "rounded an id"),
        ("roster", b"name,id\nZo\xeb,1", "CSV UTF-8"),
        (
            "overrides",
            b"student,score\nbo,1",
            "list.csv:2: there is no student `bo`",
        ),
        (
            "overrides",
            b"student,score\nleeann,1",
            "give an id: 1 or 2",
        ),
        ("overrides", b"student,score\n1,50", "from 0 to 5"),
        ("overrides", b"student,score\n1,", "changes nothing"),
        (
            "overrides",
            b"student,score\n1,2\n\n1,3",
            "list.csv:4: this student's total",
        ),
        (
            "overrides",
            b"student,problem,score\n1,saxby,2",
            "did you mean `saxpy`",
        ),
        (
            "overrides",
            b"student,problen,score\n1,saxpy,2",
            "none called `problem`",
        ),
    ];
    for (flag, list, message) in mistakes {
        desk.write("list.csv", list);
        desk.run(&format!("batch in --{flag} list.csv"))
            .expect(2, &[message]);
    }
    desk.run("batch in --regrade bo")
        .expect(2, &["there is no student `bo`"]);
    assert!(!desk.path("gpulab-results").exists());
}

#[test]
fn overrides_outlast_a_regrade() {
    let desk = handed_in(&["ann/saxpy.cu"]);
    desk.write("in/bo/saxpy.cu", saxpy(UNGUARDED));
    desk.write("in/cy.zip", "not a zip");
    desk.write(
        "marks.csv",
        "Student;Problem;Score;Note\nbo;SAXPY;3,5;=appeal\ncy;;4;\n",
    );
    let expected = [
        "ann|graded|5|5",
        "bo|overridden|3.5|3.5",
        "cy|overridden|4|",
    ];
    let lines = || {
        columns(
            &desk,
            "gradebook.csv",
            &["student", "status", "score", "saxpy"],
        )
    };
    let graded = |flags: &str| {
        let ran = desk.run(&format!("batch in {flags}"));
        ran.expect(0, &["3 graded, 0 ungraded. Overridden: 2."]);
        assert_eq!(lines(), expected);
        ["ann: 5/5", "bo: 2.5/5"].map(|it| ran.stdout.contains(it))
    };
    assert_eq!(graded("--overrides marks.csv"), [true, true]);
    assert_eq!(graded("--jobs 1"), [false, false]);
    assert_eq!(graded("--regrade bo"), [false, true]);
    assert_eq!(graded("--regrade"), [true, true]);
    let notes = columns(&desk, "gradebook.csv", &["note"]);
    assert!(notes[1].starts_with("'=appeal. saxpy is overridden, and was 2.5"));
    assert_eq!(
        desk.run("batch in --json").json()["gradebook"][1]["score"],
        3.5
    );
}

#[test]
fn the_class_has_a_page() {
    let desk = handed_in(&["<img src=x onerror=a> #1/saxpy.cu"]);
    for (student, body) in [("bo", UNGUARDED), ("cy", UNGUARDED), ("di", WRONG)] {
        desk.write(&format!("in/{student}/saxpy.cu"), saxpy(body));
    }
    desk.write("in/ed/<script>.zip", "not a zip");
    desk.run("batch in").expect(1, &["class.html"]);
    let page = desk.read("gpulab-results/class.html");
    let phrases = [
        "4 graded, 1 ungraded",
        "the median is 2.5/5 and the mean 2.5",
        "cannot read &lt;script&gt;.zip",
        "\"students/%3Cimg%20src%3Dx%20onerror%3Da%3E%20%231.html\">&lt;img",
    ];
    require_inert(&page, &phrases);
    let cells = page.split('<').filter_map(|it| Some(it.split_once('>')?.1));
    let text = Vec::from_iter(cells.filter(|it| !it.is_empty())).join("|");
    for row in [
        "Full marks|1|",
        "50% to under 60%|2|",
        "|0% to under 10%|1|",
        "saxpy|5|2.5|1|2|1|",
    ] {
        assert!(text.contains(row), "no {row} in {text}");
    }
    assert!(
        text.contains("Such as|saxpy|out-of-bounds|2|bo| · |cy|saxpy|wrong output|1|di"),
        "{text}"
    );
}
