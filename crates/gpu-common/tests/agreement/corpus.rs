//! Runs the kernels of `kernels/` on a device, and gives their results as columns.

use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use gpu_common::{Device, Module, Result, Shape, Simulation, Source};

use crate::inputs::{THREADS, inputs};
use crate::textures;
use crate::tolerance::Note;

/// The most columns that one kernel may report.
const MAX_COLUMNS: usize = 48;

/// One value of every thread.
pub(crate) struct Column {
    pub(crate) note: Note,
    pub(crate) values: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Build {
    Optimised,
    Debug,
}

impl Build {
    pub(crate) const BOTH: [Self; 2] = [Self::Optimised, Self::Debug];

    /// The simulator that runs this build. The debug one has every check on.
    pub(crate) fn simulator(self) -> Device {
        Device::simulator(if self == Self::Debug {
            Simulation::CHECKED
        } else {
            Simulation::FAST
        })
    }

    /// Without `--fmad=false` the card's assembler would fuse what the PTX keeps apart.
    pub(crate) fn load(self, device: &Device, file: &str) -> Module {
        let mut source = Source::open(&path(file))
            .unwrap()
            .with_option("--fmad=false");
        if self == Self::Debug && device.is_card() {
            source = source.with_option("-G");
        }
        device
            .load(&source)
            .unwrap_or_else(|error| panic!("{error}"))
    }
}

/// A file of this test. Cargo runs tests from the crate's folder.
pub(crate) fn path(file: &str) -> PathBuf {
    Path::new("tests/agreement").join(file)
}

/// Each kernel of `kernels/<topic>.cu` with its columns, of which the last is the scratch array.
pub(crate) fn run(device: &Device, topic: &str, build: Build) -> Vec<(String, Vec<Column>)> {
    let module = build.load(device, &format!("kernels/{topic}.cu"));
    let _texels = (topic == "textures").then(|| textures::provide(device, &module).unwrap());
    let run_one = |kernel: &str| {
        let columns = run_kernel(device, &module, kernel);
        let findings: Vec<_> = device
            .take_findings()
            .unwrap()
            .iter()
            .map(ToString::to_string)
            // That kernel divides by zero on purpose, to learn what the card gives.
            .filter(|it| kernel != "unguarded_division" || !it.contains("divided by zero"))
            .collect();
        assert!(
            findings.is_empty(),
            "{kernel} is correct, yet:\n{}",
            findings.join("\n")
        );
        (
            kernel.to_owned(),
            columns.unwrap_or_else(|error| panic!("{kernel}, {build:?}: {error}")),
        )
    };
    module.kernel_names().map(run_one).collect()
}

fn run_kernel(device: &Device, module: &Module, kernel: &str) -> Result<Vec<Column>> {
    let inputs = device.upload("all", &inputs())?;
    let out = device.upload("out", &vec![0_u64; MAX_COLUMNS * THREADS])?;
    let notes = device.upload("notes", &[Note::zeroed(); MAX_COLUMNS])?;
    let scratch = device.upload("scratch", &[0_u64; THREADS])?;
    let shape = Shape::new((4, 2, 2), (16, 4, 2)).with_shared(1280);
    module
        .launcher()
        .launch(kernel, shape, &[&*inputs, &*out, &*notes, &*scratch])?;

    let (notes, out) = (device.read(*notes)?, device.read_output(*out)?);
    let reported = notes
        .into_iter()
        .take_while(|note| note.line != 0)
        .zip(out.chunks(THREADS));
    let mut columns: Vec<_> = reported
        .map(|(note, values)| Column {
            note,
            values: values.to_vec(),
        })
        .collect();
    columns.push(Column {
        note: Note::zeroed(),
        values: device.read_output(*scratch)?,
    });
    Ok(columns)
}

/// Runs `printing.cu`.
pub(crate) fn print(device: &Device, build: Build) {
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Sample(f32, [i32; 3]);

    let module = build.load(device, "printing.cu");
    let sample = gpu_common::ByValue(Sample(0.1, [7, -8, 9]));
    module
        .launcher()
        .launch(
            "printing",
            Shape::new(1, 1),
            &[&-3_i8, &sample, &-300_i16, &1234.5678_f64],
        )
        .unwrap();
    device.synchronize().unwrap();
}

/// Runs each kernel of `counted.cu` once, and gives their names in that order.
pub(crate) fn run_counted(device: &Device) -> Vec<String> {
    let module = Build::Optimised.load(device, "counted.cu");
    let [input, output] = ["in", "out"].map(|label| device.upload(label, &[1_f32; 8192]).unwrap());
    for kernel in module.kernel_names() {
        module
            .launcher()
            .launch(kernel, Shape::new(2, (32, 8)), &[&*input, &*output])
            .unwrap();
    }
    device.synchronize().unwrap();
    module.kernel_names().map(str::to_owned).collect()
}
