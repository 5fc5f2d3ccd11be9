//! A trace's page in headless Chromium. Run these with `cargo test -p gpulab --test cli -- --ignored browser::`.

use std::process::Command;

use crate::desk::Desk;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --dump-dom";

/// The body of a page, once its scripts have run.
fn open(desk: &Desk, page: &str, is_dark: bool) -> String {
    desk.write("opened.html", page);
    let mut chromium = Command::new("chromium");
    chromium.args(FLAGS.split_whitespace());
    // It cannot make its sandbox as root.
    #[cfg(target_os = "linux")]
    chromium.args(
        rustix::process::geteuid()
            .is_root()
            .then_some("--no-sandbox"),
    );
    chromium.arg(format!(
        "--blink-settings=preferredColorScheme={}",
        u8::from(!is_dark)
    ));
    chromium.arg(format!(
        "--user-data-dir={}",
        desk.path("profile").display()
    ));
    let output = chromium.arg(desk.path("opened.html")).output().unwrap();
    let document = String::from_utf8(output.stdout).unwrap();
    document.split_once("<body").unwrap().1.to_owned()
}

/// The page with a script that presses keys and notes the background. Its policy would forbid that.
fn pressing(page: &str, keys: &[&str]) -> String {
    let script = format!(
        "<script>for (const key of {keys:?}) document.dispatchEvent(new KeyboardEvent('keydown', {{key}}));
         document.body.append('on ' + getComputedStyle(document.body).backgroundColor)</script></body>"
    );
    page.replace("Content-Security-Policy", "")
        .replace("</body>", &script)
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_steps_both_ways_and_marks_the_banks() {
    let desk = Desk::new();
    desk.run("lab bank-conflicts --stride 1,4 --html banks.html")
        .expect(0, &["Page: banks.html"]);
    let page = desk.read("banks.html");
    assert!(open(&desk, &page, false).contains(">Step 1 of 9<"));

    let at_the_read = pressing(&page, &["End", "ArrowLeft", "ArrowLeft", "ArrowRight"]);
    for (is_dark, background) in [
        (false, "on rgb(255, 255, 255)"),
        (true, "on rgb(20, 23, 27)"),
    ] {
        let body = open(&desk, &at_the_read, is_dark);
        assert!(body.contains(">Step 8 of 9<") && body.contains(background));
        assert_eq!(body.matches("class=\"conflict\">4<").count(), 8);
        assert!(body.contains("title=\"lane 31: load words[124]\">124<"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_dims_the_lanes_that_a_branch_has_switched_off() {
    let desk = Desk::new();
    desk.run("lab divergence --steps 3 --html split.html")
        .expect(0, &["Page: split.html"]);
    let body = open(
        &desk,
        &pressing(&desk.read("split.html"), &["PageDown"]),
        false,
    );
    let idle = body.matches("<th class=\"idle").count();
    assert!(idle == 3 || idle == 29, "{idle}");
}
