//! Runs a function as a host thread, answering its calls.

use diagnostic::Kind;
use gpu_common::CompilerChoice::Auto;
use gpu_common::{Source, Target, compile};
use simt::{HostCall, HostOptions, HostStep, HostThread, LaunchError, Machine};

const PROGRAM: &str = r#"
extern "C" __device__ int ask(int* answers, void* kernel);
__global__ void worker() {}
extern "C" __global__ void host(int* device, int rounds) {
    int answers[2];
    int count = ask(answers, (void*)worker);
    printf("%d: %d %d\n", count, answers[0], answers[1]);
    for (int round = 0; round < rounds; round++) answers[0]++;
    *device = 1;
}"#;

fn start(device: u64, rounds: i32) -> (HostThread, HostCall) {
    let source = Source::from_text("host.cu", PROGRAM);
    let module = ptx::parse(&compile(Auto, &source, Target::Debug(90)).unwrap().ptx).unwrap();
    let options = HostOptions {
        instruction_budget: 10_000,
        memory_limit: 1 << 20,
    };
    let mut thread = HostThread::new(module.into(), "host", &Default::default(), options).unwrap();
    match thread.start(&[&device.to_le_bytes(), &rounds.to_le_bytes()], &mut |_| {
        false
    }) {
        Ok(HostStep::Call(call)) => (thread, call),
        other => panic!("{other:?}"),
    }
}

#[test]
fn its_calls_are_answered_and_device_memory_is_out_of_its_reach() {
    let device = Machine::new(simt::Options::default())
        .allocate("data", 4, 4)
        .unwrap();
    let (mut thread, call) = start(device, 0);
    let [answers, kernel] =
        [0, 1].map(|index| u64::from_le_bytes(call.arguments[index][..].try_into().unwrap()));
    assert_eq!((call.name.as_str(), call.line), ("ask", 6));
    assert_eq!(thread.function_at(kernel).unwrap().source_name(), "worker");

    assert!(thread.write(answers, &[0; 9]).is_err());
    thread
        .write(answers, bytemuck::cast_slice(&[40, 41]))
        .unwrap();
    assert_eq!(
        thread.resume(&2_i32.to_le_bytes(), &mut |_| false),
        Ok(HostStep::Finished)
    );
    assert_eq!(thread.take_output(), "2: 40 41\n");
    let finding = thread.take_findings().remove(0);
    assert_eq!((finding.kind, finding.line), (Kind::OutOfBounds, 9));
    assert!(
        finding.message.contains("device pointer"),
        "{}",
        finding.message
    );
}

#[test]
fn it_has_a_budget() {
    let (mut thread, _) = start(0, 100_000);
    assert_eq!(
        thread.resume(&[], &mut |_| false),
        Err(LaunchError::Stopped(Kind::Timeout))
    );
}
