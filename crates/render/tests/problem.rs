//! The problem on the simulator: its cases, its given kernels, and its shipped solutions.

use cpu_ref::scene::{Scene, SceneName};
use exercise::{Exercise, Problem, REFERENCE, Trial, Venue, Verdict, miniature_name};
use gpu_common::{ByValue, Device, Kind, Shape, Simulation, Source};
use render::{DeviceScene, Frame, Render};

const RENDER: &dyn Exercise = &Render;

fn check_edited(solution: &str, edit: impl Fn(&str) -> String, case: &str) -> Verdict {
    let mut entry = RENDER.entry(solution).unwrap();
    entry.source = Source::from_text("render.cu", &edit(entry.source.text()));
    RENDER
        .check(Venue::Simulator(Default::default()), &entry, case, 1)
        .unwrap()
}

/// Runs a one-thread kernel `probe(Scene scene, unsigned* out)`, and gives the words it writes.
fn probe(body: &str, scene: DeviceScene, words: usize) -> Vec<u32> {
    let text = format!(
        "#include \"scene.cuh\"\n__global__ void probe(Scene scene, unsigned* out) {{ {body} }}"
    );
    let device = Device::simulator(Simulation::FAST);
    let module = device.load(&Source::from_text("probe.cu", &text)).unwrap();
    let out = device.buffer::<u32>("out", words).unwrap();
    module
        .launcher()
        .launch("probe", Shape::new(1, 1), &[&ByValue(scene), &*out])
        .unwrap();
    device.read(*out).unwrap()
}

#[test]
fn host_and_device_lay_out_a_scene_alike() {
    let scene = DeviceScene {
        position: 11,
        radius: 12,
        color: 13,
        circles: 14,
        width: 15,
        height: 16,
        shading: 1,
    };
    let values = [
        "size_t(scene.position)",
        "size_t(scene.radius)",
        "size_t(scene.color)",
        "scene.circles",
        "scene.width",
        "scene.height",
        "scene.shading == Shading::Snow",
        "sizeof(Scene)",
        "sizeof(*scene.position)",
        "sizeof(*scene.color)",
    ];
    let body: String = values
        .iter()
        .map(|value| format!("*out++ = {value};"))
        .collect();
    let sizes = [
        size_of::<DeviceScene>(),
        size_of::<[f32; 3]>(),
        size_of::<[f32; 3]>(),
    ]
    .map(|size| size as u32);
    assert_eq!(
        probe(&body, scene, values.len()),
        [&[11, 12, 13, 14, 15, 16, 1], &sizes[..]].concat()
    );
}

#[test]
fn the_device_animates_bit_for_bit_as_the_host_does() {
    const COPY: &str = "#include \"scene.cuh\"
        __global__ void copy(Scene scene, float4* out) {
            float3 center = scene.position[threadIdx.x];
            out[threadIdx.x] = make_float4(center.x, center.y, center.z, scene.radius[threadIdx.x]);
        }";
    let device = Device::simulator(Simulation::FAST);
    let module = device.load(&Source::from_text("copy.cu", COPY)).unwrap();
    for name in [
        SceneName::BouncingBalls,
        SceneName::Hypnosis,
        SceneName::Fireworks,
        SceneName::Snow,
    ] {
        let whole = name.build(2);
        let few = Scene::still(
            whole.shading,
            whole.circles().step_by(whole.len().div_ceil(500)),
        );
        let frame = Frame {
            scene: Scene {
                animation: whole.animation,
                ..few
            },
            width: whole.radius.len().min(500),
            height: 1,
        };
        let trial = Trial::new(&Render, &device, &frame).unwrap();
        let (args, mut host) = (trial.args(), frame.scene.clone());
        for _ in 0..10 {
            (0..70).for_each(|_| args.advance().unwrap());
            host.advance_by(70);
            module
                .launcher()
                .launch(
                    "copy",
                    Shape::new(1, host.len() as u32),
                    &[&ByValue(args.scene), &args.image],
                )
                .unwrap();
            let expected = host
                .circles()
                .map(|it| [it.position[0], it.position[1], it.position[2], it.radius]);
            assert!(
                device.read(args.image).unwrap().into_iter().eq(expected),
                "{name} has drifted"
            );
        }
    }
}

#[test]
fn each_second_input_has_another_answer() {
    for name in Render::INFO.scored_cases {
        let params = Render::miniature(&Render::scored_case(name).unwrap());
        let first = Render::input(&params, 1);
        let second = Render::second_input(&params, 1, &first);
        assert_eq!(second.scene.radius, first.scene.radius);
        assert!(
            Render::compare(
                &second,
                &Render::expected(&second),
                &Render::expected(&first)
            )
            .is_err(),
            "{name}"
        );
    }
}

#[test]
fn the_reference_passes_every_case_with_nothing_found() {
    let entry = RENDER.entry(REFERENCE).unwrap();
    let miniatures = Render::INFO
        .scored_cases
        .iter()
        .map(|name| miniature_name(name));
    for case in RENDER.awkward_case_names().into_iter().chain(miniatures) {
        let verdict = RENDER
            .check(Venue::Simulator(Default::default()), &entry, &case, 1)
            .unwrap();
        assert!(
            verdict.is_correct() && verdict.diagnostics.is_empty(),
            "{case}: {verdict:?}"
        );
    }
}

#[test]
fn a_thread_for_each_pixel_is_right_and_one_for_each_circle_races() {
    assert!(check_edited("per-pixel", str::to_owned, "flakes").is_correct());
    assert!(check_edited("per-circle", str::to_owned, "ragged").has_error(Kind::Race));
}

#[test]
fn clear_may_be_fused_away_and_alpha_left_unwritten() {
    let fuse = |text: &str| {
        text.replace("#include \"clear.cuh\"", "")
            .replace(
                "on_image ? image[y * scene.width + x] : float4{}",
                "background(scene, y)",
            )
            .replace(
                "image[y * scene.width + x] = pixel",
                "*(float3*)&image[y * scene.width + x] = {pixel.x, pixel.y, pixel.z}",
            )
    };
    let verdict = check_edited(REFERENCE, fuse, "flakes");
    assert!(verdict.is_correct(), "{verdict:?}");
}

#[test]
fn a_crowded_tile_shows_the_circle_that_a_full_list_drops() {
    for full in [4, 32, 256, 1024, 4096] {
        let capped = |text: &str| {
            text.replace(
                "circle < scene.circles",
                &format!("circle < min(scene.circles, {full})"),
            )
        };
        assert!(
            check_edited("per-pixel", capped, &format!("tile-of-{}", full + 1))
                .has_error(Kind::Output),
            "{full}"
        );
    }
}
