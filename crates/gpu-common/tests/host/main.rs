//! Host functions, run on the simulator and on a card too if there is one.

mod api;
mod language;
mod mistakes;
mod timing;

use gpu_common::{Call, Device, Diagnostic, Error, Simulation, Source};

const SIGNATURE: &str = "void host(int* data, int n)";
const LEN: usize = 8;

/// What came of one call, on an array that held 0, 1, 2 and so on.
#[derive(Debug)]
struct Outcome {
    data: Vec<i32>,
    said: Vec<Diagnostic>,
    printed: String,
}

/// A program whose host function has this body.
fn with_body(body: &str) -> String {
    format!(
        "__global__ void add(int* data, int amount) {{ data[threadIdx.x] += amount; }}\n{SIGNATURE} {{\n{body}\n}}"
    )
}

fn outcomes(program: &str) -> Vec<Outcome> {
    let devices = [
        Device::simulator(Simulation::CHECKED),
        Device::simulator(Simulation::FAST),
    ];
    let devices = devices.into_iter().chain(Device::card().ok());
    devices.map(|device| call_twice(&device, program)).collect()
}

/// Nothing may survive from one call to the next, so it is the second that is judged.
fn call_twice(device: &Device, program: &str) -> Outcome {
    let data = device.buffer::<i32>("data", LEN).unwrap();
    let run = || {
        let module = device.load_with_host(&Source::from_text("host.cu", program), &[SIGNATURE])?;
        for _ in 0..if module.host_function().is_some() {
            2
        } else {
            0
        } {
            module.reset()?;
            device.write(*data, &[0, 1, 2, 3, 4, 5, 6, 7])?;
            module
                .launcher()
                .call_host(Call::new().with(*data).with(LEN as i32))?;
        }
        Ok(module.warnings().to_vec())
    };
    let mut said = match run() {
        Ok(diagnostics) | Err(Error::Compile(diagnostics)) => diagnostics,
        Err(Error::Host(mistake)) => vec![*mistake],
        Err(other) => panic!("{other}\n{program}"),
    };
    said.extend(device.take_findings().unwrap());
    Outcome {
        data: device.read(*data).unwrap(),
        said,
        printed: device.take_output(),
    }
}

/// Checks that the one thing said is about the line marked `// HERE`, and holds `words`.
#[track_caller]
fn assert_says(program: &str, heading: &str, words: &str) {
    for Outcome { said, .. } in outcomes(program) {
        assert_said(program, &said, heading, words);
    }
}

#[track_caller]
fn assert_said(program: &str, said: &[Diagnostic], heading: &str, words: &str) {
    let line = 1 + program
        .lines()
        .position(|line| line.contains("// HERE"))
        .unwrap() as u32;
    let texts: Vec<String> = said.iter().map(Diagnostic::to_string).collect();
    let text = texts.join("\n");
    assert!(
        said.len() == 1 && text.starts_with(heading) && text.contains(words),
        "{program}\n{text}"
    );
    assert_eq!(said[0].places[0].line, line, "{text}");
}

#[test]
fn a_prebuilt_program_keeps_its_host_function() {
    let source = Source::from_text("host.cu", &with_body("add<<<1, n>>>(data, 40 + 2);"));
    let signatures = ["void absent(int n)", SIGNATURE];
    let text = gpu_common::prebuild(Default::default(), &source, &signatures).unwrap();
    assert!(!text.contains("40 + 2"));

    let prebuilt = Source::prebuilt("host.cu".as_ref(), &text).unwrap();
    let device = Device::simulator(Simulation::CHECKED);
    let module = device.load_with_host(&prebuilt, &signatures).unwrap();
    let data = device.upload("data", &[0, 1]).unwrap();
    let call = Call::new().with(*data).with(2);
    module.launcher().call_host(call).unwrap();
    assert_eq!(device.read(*data).unwrap(), [42, 43]);
}
