//! Manifests as data: what each gives, and what is said of each mistake.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::array::{Array, Arrays};
use crate::for_students;
use crate::input::Input;
use crate::manifest::Manifest;

const CLAMP: &str = r#"format = 1
function = "void launch_clamp(const float* in, float* out, int n, float limit)"
points = 2
cases = [{ n = 1 }, { n = 1000, limit = 0 }]
scored = [{ n = 40_000_000 }]
hidden = [{ n = 4097 }] # one past 4096

[arguments]
in = { length = "n", fill = "random", range = [-10, 10] }
out = { length = "n", output = true, tolerance = 1e-5 }
limit = 3.5
"#;

/// A manifest whose one array, `a`, has this type and these keys.
fn with_array(ty: &str, keys: &str) -> Manifest {
    let text = format!(
        "function = 'void f({ty}* a, int n)'\ncases = [{{ n = 1 }}]\nscored = [{{ n = 100 }}]\n\
         arguments.a = {{ length = 'n', output = true, {keys} }}"
    );
    Manifest::read(&text).unwrap()
}

fn input(manifest: &Manifest, case: &str, seed: u32) -> Input {
    Input::new(manifest.cases.scored_case(case).unwrap().whole(), seed)
}

fn awkward_names(text: &str) -> Vec<String> {
    let cases = Manifest::read(text).unwrap().cases.awkward;
    cases.into_iter().map(|case| case.name).collect()
}

#[test]
fn cases_are_named_for_their_sizes_and_changes() {
    assert_eq!(awkward_names(CLAMP), ["n1", "n1000-limit0", "hidden-1"]);
    let with_usual = awkward_names(&format!("usual_cases = true\n{CLAMP}"));
    assert_eq!(with_usual[..3], ["n0", "n1", "n2"]);
    assert_eq!(with_usual[11..13], ["n1000-limit0", "n1000"]);
}

#[test]
fn a_students_copy_has_no_trace_of_a_hidden_case() {
    let copy = for_students(&format!("{CLAMP}[[fault]]\nname = '4097'")).unwrap();
    assert_eq!(awkward_names(&copy), ["n1", "n1000-limit0"]);
    assert!(!copy.contains("409"), "{copy}");
}

#[test]
fn a_mistake_names_its_line_and_its_cause() {
    for (old, new, line, cause) in [
        ("format = 1", "format = 2\nnew = 1", 1, "reads format 1"),
        ("void", "__global__ void", 2, "a host function"),
        ("const float*", "float4*", 2, "type `float4`"),
        ("int n", "int", 2, "`TYPE name`"),
        ("points = 2", "pionts = 2", 3, "did you mean `points`?"),
        ("points = 2", "points = = 2", 3, ""),
        ("{ n = 1 }", "{}", 4, "`n` is missing"),
        ("{ n = 1 }", "{ n = 1 }, { n = 1 }", 4, "two cases"),
        ("{ n = 1 }", "{ n = 1e7 }", 4, "move it to `scored`"),
        ("{ n = 1 }", "{ n = 1, in = [1e40] }", 4, "does not fit"),
        ("limit = 3.5", "", 4, "`limit` has no value"),
        ("40_000_000", "4e9", 5, "from 0 to 1,073,741,824"),
        ("4097", "-1", 6, "a whole number"),
        ("limit = 3.5", "n = 3", 8, "has no size"),
        ("limit = 3.5", "usual_cases = true", 11, "above [arguments]"),
        ("\"random\"", "\"randon\"", 9, "did you mean `random`?"),
        ("\"random\"", "\"zeros\"", 9, "`range` must be left out"),
        ("[-10, 10]", "[10, -10]", 9, "least value first"),
        ("\"n\", fill", "\"N + 1\", fill", 9, "did you mean `n`?"),
        ("\"n\", fill", "\"n - 2\", fill", 9, "where n = 1: `in`"),
        ("\"n\", fill", "\"n ^ 2\", fill", 9, "cannot read `^ 2`"),
        ("output = true, ", "", 10, "`out` is not const"),
        (", tolerance = 1e-5", "", 10, "add `tolerance"),
    ] {
        let text = CLAMP.replacen(old, new, 1);
        let mistake = Manifest::read(&text).err().expect(new);
        let is_told = mistake.line(&text) == line && mistake.message.contains(cause);
        assert!(is_told, "{new}: line {}: {mistake:?}", mistake.line(&text));
    }
}

#[test]
fn a_laborious_case_shrinks_further_and_an_odd_side_stays_odd() {
    let text = "function = 'void f(int* a, int m, int n)'\nscored = [{ m = 255, n = 256 }]\n\
                arguments.a = { length = 'm * n', output = true }\n";
    let smallest = |more: &str| {
        let case = Manifest::read(&format!("{text}{more}"))
            .unwrap()
            .cases
            .scored_case("255x256")
            .unwrap();
        case.divided(case.last_divisor()).sizes.clone()
    };
    assert_eq!(smallest(""), [127, 128]);
    assert_eq!(smallest("operations = '1000 * m * n'"), [63, 64]);
    let both = Manifest::read(&format!("{text}operations = 1\ntensor_operations = 1"));
    assert!(both.err().unwrap().message.contains("left out"));
}

#[test]
fn each_fill_gives_what_it_says() {
    let filled = |keys| {
        input(&with_array("short", keys), "100", 1)
            .arrays
            .get::<i16>("a")
            .to_vec()
    };
    let sorted = |mut elements: Vec<i16>| {
        elements.sort_unstable();
        elements
    };
    let indices = Vec::from_iter(0..100);
    assert_eq!(filled("fill = 'index'"), indices);
    assert_ne!(filled("fill = 'permutation'"), indices);
    assert_eq!(sorted(filled("fill = 'permutation'")), indices);
    assert_eq!(filled("fill = 'sorted'"), sorted(filled("fill = 'random'")));
    assert!(
        filled("fill = 'reversed'")
            .iter()
            .rev()
            .eq(&filled("fill = 'sorted'"))
    );
    assert_eq!(filled("fill = 'zeros'"), [0; 100]);
    assert_eq!(filled("values = [1, 2, 3]")[96..], [1, 2, 3, 1]);
    let steps = filled("range = [1, 'n / 10 + 15'], step = 10");
    assert!(steps.iter().all(|it| [10, 20].contains(it)));
}

#[test]
fn an_output_passes_only_within_its_tolerance() {
    fn passes<T: bytemuck::Pod + Sync>(ty: &str, keys: &str, right: [T; 2], out: [T; 2]) -> bool {
        let arrays = |it: [T; 2]| Arrays(vec![("a".to_owned(), Array::new(it.to_vec()))]);
        let input = input(&with_array(ty, keys), "2", 1);
        input.compare(&arrays(right), &arrays(out)).is_ok()
    }
    let floats = |keys, out| passes("float", keys, [0.0_f32, 100.0], out);
    assert!(floats("tolerance = 0.01", [0.009, 100.9]));
    assert!(floats("absolute_tolerance = '0.5 * n'", [0.9, 100.9]));
    assert!(!floats("absolute_tolerance = 0.01", [0.0, 100.9]));
    assert!(!floats("relative_tolerance = 0.01", [0.009, 100.0]));
    assert!(!floats("tolerance = 0.01", [f32::NAN, 100.0]));
    assert!(!passes(
        "float",
        "tolerance = 1",
        [f32::INFINITY; 2],
        [1.0; 2]
    ));
    assert!(passes("int", "tolerance = 1", [5, 100], [4, 101]));
    assert!(!passes("int", "tolerance = 1", [5, 100], [5, 102]));
    assert!(!passes("size_t", "", [u64::MAX; 2], [u64::MAX - 1; 2]));
    assert!(passes("int", "any_order = true", [1, 2], [2, 1]));
    assert!(!passes("int", "any_order = true", [1, 2], [2, 2]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_draw_keeps_to_its_range(low in -99_i16..99, width in 0_i16..99, seed: u32) {
        let manifest = with_array("float", &format!("tolerance = 0, range = [{low}, {}]", low + width));
        let range = f32::from(low)..=f32::from(low + width);
        let drawn = input(&manifest, "50", seed).arrays;
        prop_assert!(drawn.get::<f32>("a").iter().all(|it| range.contains(it)));
    }

    #[test]
    fn each_step_has_a_quarter_of_the_elements(
        length in prop::sample::select(vec!["x + y + z", "x * y + y * z", "x * y * z"]),
        powers in [6..10_u32, 6..10_u32, 6..10_u32],
    ) {
        let [x, y, z] = powers.map(|it| 1 << if length.contains('*') { it } else { it + 10 });
        let manifest = Manifest::read(&format!(
            "function = 'void f(int* a, int x, int y, int z)'\nscored = [{{ x = {x}, y = {y}, z = {z} }}]\n\
             arguments.a = {{ length = '{length}', output = true }}"
        )).unwrap();
        let params = manifest.cases.scored_case(&format!("{x}x{y}x{z}")).unwrap();
        let elements = params.whole().elements();
        for divisor in [4, 16, 64].into_iter().filter(|it| 4 * elements / it > exercise::FEWEST_ELEMENTS) {
            prop_assert_eq!(params.divided(divisor).elements() * divisor, elements);
        }
    }

    #[test]
    fn any_slip_is_read_or_refused_with_a_line(
        at in 0..CLAMP.len(),
        cut in 0..4_usize,
        typed in "[-+*/%(){}\\[\\],.=\"a-z0-9é ]{0,3}",
    ) {
        let text = [&CLAMP[..at], &typed, &CLAMP[(at + cut).min(CLAMP.len())..]].concat();
        match Manifest::read(&text) {
            Ok(manifest) => prop_assert!(!manifest.cases.scored.is_empty()),
            Err(mistake) => prop_assert!(mistake.at <= text.len() && !mistake.message.is_empty()),
        }
    }
}
