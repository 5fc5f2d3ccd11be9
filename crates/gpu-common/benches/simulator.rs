//! The simulator's speed on the reference renderer, and on a product with and without tensor cores.
//! An "element" in the report is a warp instruction.

use std::path::Path;
use std::sync::Arc;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use gpu_common::CompilerChoice::Auto;
use gpu_common::{Device, Simulation, Source, Target, compile};
use simt::{Checks, Machine, Options, Shape};

const RENDERER: &str = "../../kernels/render/solutions/reference/render.cu";
const SIZE: u32 = 256;
const TILE: u32 = 16;
const CIRCLES: u32 = 2_000;

fn renderer(criterion: &mut Criterion) {
    let source = Source::open(Path::new(RENDERER)).unwrap();
    let mut group = criterion.benchmark_group("reference renderer");
    group.sample_size(10);
    for (name, target, checks, counters) in [
        ("checked", Target::Debug(90), Checks::All, false),
        ("counted", Target::Optimized(90), Checks::Bounds, true),
        ("bounds", Target::Optimized(90), Checks::Bounds, false),
    ] {
        let module = Arc::new(ptx::parse(&compile(Auto, &source, target).unwrap().ptx).unwrap());
        let options = Options {
            checks,
            counters,
            ..Options::default()
        };
        group.throughput(Throughput::Elements(render(&module, options)));
        group.bench_function(name, |bencher| bencher.iter(|| render(&module, options)));
    }
}

/// Draws circles like those of `rand10k`, and returns the warp instructions that it took.
fn render(module: &Arc<ptx::Module>, options: Options) -> u64 {
    let mut machine = Machine::new(options);
    let mut random = fastrand::Rng::with_seed(1);
    let mut upload = |floats: u32, low: f32, high: f32| {
        let values: Vec<_> = (0..floats)
            .map(|_| low + (high - low) * random.f32())
            .collect();
        let address = machine.allocate("data", 4 * u64::from(floats), 4).unwrap();
        machine
            .write(address, bytemuck::cast_slice(&values))
            .unwrap();
        address
    };
    let arrays = [
        upload(3 * CIRCLES, 0.0, 1.0),
        upload(CIRCLES, 0.02, 0.08),
        upload(3 * CIRCLES, 0.0, 1.0),
    ];
    let image = upload(4 * SIZE * SIZE, 1.0, 1.0);
    let scene: Vec<u8> = [
        bytemuck::cast_slice(&arrays),
        bytemuck::cast_slice(&[CIRCLES, SIZE, SIZE, 0]),
    ]
    .concat();

    let (_, kernel) = module
        .kernels()
        .find(|(_, kernel)| kernel.source_name() == "render")
        .unwrap();
    let shape = Shape {
        grid: [SIZE / TILE, SIZE / TILE, 1],
        block: [TILE, TILE, 1],
        shared_bytes: 0,
        is_cooperative: false,
    };
    let loaded = machine.load(Arc::clone(module)).unwrap();
    machine
        .launch(loaded, &kernel.name, shape, &[&scene, &image.to_le_bytes()])
        .unwrap();
    assert_eq!(machine.take_findings(), []);
    machine.instructions()
}

fn products(criterion: &mut Criterion) {
    const SIDE: u32 = 512;
    const ONE_AS_A_HALF: u16 = 0x3C00;
    let source = Source::open(Path::new("benches/products.cu")).unwrap();
    let mut group = criterion.benchmark_group("512-cubed product, checked");
    group.sample_size(10);
    for (kernel, rows) in [("plain_tiles", 32), ("tensor_cores", 4)] {
        let multiply = || {
            let device = Device::simulator(Simulation::CHECKED);
            let ones = vec![ONE_AS_A_HALF; (SIDE * SIDE) as usize];
            let [a, b] = ["a", "b"].map(|label| device.upload(label, &ones).unwrap());
            let (module, c) = (
                device.load(&source).unwrap(),
                device.buffer::<f32>("c", ones.len()).unwrap(),
            );
            let shape = gpu_common::Shape::new((SIDE / 32, SIDE / 32), (32, rows));
            module
                .launcher()
                .launch(kernel, shape, &[&*a, &*b, &*c, &SIDE])
                .unwrap();
            assert!(
                device
                    .read_output(*c)
                    .unwrap()
                    .iter()
                    .all(|&sum| sum == SIDE as f32)
            );
            assert_eq!(device.take_findings().unwrap(), []);
        };
        group.bench_function(kernel, |bencher| bencher.iter(multiply));
    }
}

criterion_group!(benches, renderer, products);
criterion_main!(benches);
