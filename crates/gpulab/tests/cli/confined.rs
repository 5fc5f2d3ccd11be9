//! Native submissions in `batch`: refused by default, and otherwise kept to themselves.

use std::io::ErrorKind;
use std::net::TcpListener;

use crate::batch::gradebook;
use crate::desk::Desk;
use crate::native::{FILE, LAUNCH, vector_add};

const COURSE: &str = "[[problem]]\nname = 'vector_add'\ncases = [1000]\npoints = 2\n";

#[test]
fn a_native_submission_is_ungraded_until_it_is_allowed_and_then_has_no_way_out() {
    let desk = Desk::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (solution, target) = (desk.path("in/ann/vector_add.cu"), desk.path("written"));
    let prying = format!(
        "#define SOLUTION {solution:?}\n#define TARGET {target:?}\n#define PORT {}\n{}",
        listener.local_addr().unwrap().port(),
        include_str!("../native/prying.cu")
    );
    let embedding = format!("#include <vector>\nasm(R\"(.incbin {solution:?})\");");
    desk.write("in/ann/vector_add.cu", vector_add("", LAUNCH));
    desk.write("in/bo/vector_add.cu", &prying);
    desk.write("in/cy/vector_add.cu", vector_add(&embedding, LAUNCH));

    desk.write("course.toml", COURSE);
    desk.run("batch in").expect(1, &["native_host = true"]);
    let refused = ["ann graded 2", "bo ungraded ", "cy ungraded "];
    assert_eq!(gradebook(&desk), refused);

    desk.write("course.toml", format!("native_host = true\n{COURSE}"));
    desk.run("batch in").expect(0, &[]);
    let confined = ["ann graded 2", "bo graded 2", "cy graded 0"];
    assert_eq!(gradebook(&desk), confined);
    assert!(!target.exists());
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    // The same attempts succeed for the file's own author, so it is confinement that stops them.
    desk.write(FILE, &prying);
    desk.run("check vector_add --case 300")
        .expect(1, &["open: read write socket fork stay signal"]);
    assert!(target.exists() && listener.accept().is_ok());
    desk.write(FILE, vector_add(&embedding, LAUNCH));
    desk.run("check vector_add --case 300").expect(0, &[]);
}
