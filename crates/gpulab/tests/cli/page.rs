//! `grade --html`, and what must hold for every page.

use crate::desk::{Desk, RIGHT, reference, saxpy};

pub(crate) const HOSTILE: &str =
    "</td></pre><script>alert(1)</script><img src=x onerror='alert(2)'>\u{1b}[2J";

/// Every element that a page is made of. None can run anything, and `img` alone can fetch.
const ELEMENTS: &str = "a !DOCTYPE html head meta title style body main h1 h2 h3 p div span strong code pre \
                        table thead tbody tr th td figure figcaption img details summary svg g path circle text";

/// Requires each of `phrases`, and that the page can run nothing and fetch nothing.
#[track_caller]
pub(crate) fn require_inert(page: &str, phrases: &[&str]) {
    for tag in page
        .split('<')
        .skip(1)
        .map(|rest| rest.split_once('>').unwrap().0)
    {
        let name = tag.trim_start_matches('/').split(' ').next().unwrap();
        assert!(ELEMENTS.split(' ').any(|known| known == name), "<{tag}>");
        assert!(
            name != "img" || tag.starts_with("img src=\"data:image/png;base64,iVBOR"),
            "<{tag}>"
        );
    }
    assert!(!page.contains("url(") && !page.contains("@import") && !page.contains('\u{1b}'));
    for phrase in phrases {
        assert!(page.contains(phrase), "no {phrase:?} in:\n{page}");
    }
}

fn desk(problem: &str, case: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "course.toml",
        format!("[[problem]]\nname = '{problem}'\ncases = [{case}]\n"),
    );
    desk
}

#[test]
fn a_page_has_the_table_the_bars_and_the_source() {
    let desk = desk("saxpy", "100_000");
    desk.write(
        "kernels/saxpy/saxpy.cu",
        saxpy(&format!("{RIGHT} // {HOSTILE}")),
    );
    let report = desk
        .run("grade --json --html out.html")
        .expect(0, &["Page: out.html"])
        .json();
    let time = |whose: &str| format!("~{:.4} ms", report["rows"][0][whose].as_f64().unwrap());
    let [own, tuned, floor] = ["ms", "tuned_ms", "floor_ms"].map(time);
    let phrases = [
        "~5/5",
        "Nothing here was measured",
        &own,
        &tuned,
        &floor,
        "--heat:1.00",
        "if (i &lt; n)",
        "&lt;script&gt;",
    ];
    require_inert(&desk.read("out.html"), &phrases);
}

#[test]
fn a_compilers_message_stays_text() {
    let desk = desk("saxpy", "100_000");
    desk.write(
        "kernels/saxpy/saxpy.cu",
        format!("static_assert(false, \"{HOSTILE}\");"),
    );
    desk.run("grade --html out.html").expect(0, &[]);
    require_inert(
        &desk.read("out.html"),
        &["error[compile]", "&lt;script&gt;alert(1)"],
    );
}

#[test]
fn a_wrong_image_is_shown_beside_the_right_one() {
    let desk = desk("render", "'rgb@64'");
    let right = reference("render/render");
    desk.write("kernels/render/render.cu", &right);
    desk.run("grade --html right.html").expect(0, &[]);
    require_inert(&desk.read("right.html"), &["-small: correct</figcaption>"]);

    desk.write(
        "kernels/render/render.cu",
        right.replace("pixel_center(scene, x, y)", "pixel_center(scene, y, x)"),
    );
    desk.run("grade --html wrong.html").expect(0, &[]);
    require_inert(
        &desk.read("wrong.html"),
        &["error[output]", ": actual<", ": expected<", ": difference<"],
    );
}

#[test]
fn a_bad_name_is_refused_before_anything_is_lost() {
    let desk = Desk::with_saxpy(RIGHT);
    desk.run("grade --html kernels/saxpy/saxpy.cu")
        .expect(2, &["ends in .html"]);
    assert_eq!(desk.read("kernels/saxpy/saxpy.cu"), saxpy(RIGHT));
    desk.run("grade --html nowhere/out.html")
        .expect(2, &["no folder nowhere"]);
}
