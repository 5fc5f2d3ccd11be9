//! Requests past the simulator's limits, and code that it cannot run.

use gpu_common::CompilerChoice::Auto;
use gpu_common::{Source, Target, compile};
use simt::{
    LaunchError, MAX_BUFFER_BYTES, Machine, MemoryError, ModuleId, OUTPUT_LIMIT, Options, Shape,
};

const KERNELS: &str = r#"
extern "C" __global__ void flood() {
    for (int i = 0; i < 100; i++) printf("%4000d\n", i);
}
extern "C" __global__ void sample(unsigned long long texture, float* out) {
    *out = tex3D<float>(texture, 0, 0, 0);
}
extern "C" __global__ void store(int* out) {
    *out = 1;
}"#;

fn machine() -> (Machine, ModuleId) {
    let compiled = compile(
        Auto,
        &Source::from_text("limits.cu", KERNELS),
        Target::Debug(90),
    )
    .unwrap();
    let mut machine = Machine::new(Options::default());
    let module = machine
        .load(ptx::parse(&compiled.ptx).unwrap().into())
        .unwrap();
    (machine, module)
}

#[test]
fn what_is_too_large_is_refused_before_it_runs() {
    let (mut machine, module) = machine();
    let buffer = machine.allocate("huge", MAX_BUFFER_BYTES + 1, 1);
    assert!(matches!(buffer, Err(MemoryError::TooLarge { .. })));
    let greedy = Shape {
        shared_bytes: 1 << 20,
        ..Shape::linear(1, 1)
    };
    for shape in [
        Shape::linear(1, 1025),
        Shape::linear(1, 0),
        Shape::linear(1 << 30, 256),
        greedy,
    ] {
        assert!(matches!(
            machine.launch(module, "flood", shape, &[]),
            Err(LaunchError::Invalid(_))
        ));
    }
    assert_eq!(machine.instructions(), 0);
}

#[test]
fn a_flood_of_text_is_cut() {
    let (mut machine, module) = machine();
    machine
        .launch(module, "flood", Shape::linear(2, 32), &[])
        .unwrap();
    let output = machine.take_output();
    assert!(output[OUTPUT_LIMIT..].starts_with("\n[the rest was cut"));
}

#[test]
fn unsupported_code_is_refused_by_name_and_line() {
    let (mut machine, module) = machine();
    match machine.launch(module, "sample", Shape::linear(1, 1), &[&[0; 8], &[0; 8]]) {
        Err(LaunchError::Unsupported { name, line, .. }) => {
            assert_eq!((&name[..3], line), ("tex", 6))
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_freed_buffer_is_named() {
    let (mut machine, module) = machine();
    let gone = machine.allocate("gone", 4, 4).unwrap();
    machine.free(gone).unwrap();
    machine.allocate("successor", 4, 4).unwrap();
    machine
        .launch(module, "store", Shape::linear(1, 1), &[&gone.to_le_bytes()])
        .unwrap();
    assert_eq!(
        machine.take_findings()[0].message,
        "write of `gone` after it was freed"
    );
    assert_eq!(
        machine.free(gone),
        Err(MemoryError::Freed("gone".to_owned()))
    );
}
