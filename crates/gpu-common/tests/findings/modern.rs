//! What depends on the card or on the launch: architectures, grid barriers and textures.

use gpu_common::{
    AddressMode, ChannelKind, CompilerChoice, Device, Error, Kind, Shape, Simulation, Source,
    Target, Texture, compile,
};

fn source(text: &str) -> Source {
    Source::from_text("modern.cu", text)
}

#[test]
fn a_grid_barrier_needs_every_block_on_the_card() {
    let device = Device::simulator(Simulation::CHECKED);
    let text = "#include <cooperative_groups.h>
        __global__ void meet(int* data) {
            auto grid = cooperative_groups::this_grid();
            if (threadIdx.x == 0) data[blockIdx.x] = blockIdx.x;
            grid.sync();
            if (grid.thread_rank() == 0) data[0] = data[gridDim.x - 1];
        }
        __global__ void number(int* data) { data[cooperative_groups::this_grid().thread_rank()] = 1; }";
    let (module, data) = (
        device.load(&source(text)).unwrap(),
        device.buffer::<i32>("data", 5000).unwrap(),
    );
    let launch = |kernel, shape| module.launcher().launch(kernel, shape, &[&*data]);
    // Each of these blocks takes an SM's shared memory.
    let one_an_sm = |blocks| Shape::new(blocks, 32).with_shared(200 << 10);

    launch("meet", one_an_sm(132)).unwrap();
    assert_eq!(device.read(data.slice(0..1)).unwrap(), [131]);
    let refusal = launch("meet", one_an_sm(133)).unwrap_err().to_string();
    assert!(
        refusal.contains("only 132 of its 133 blocks fit"),
        "{refusal}"
    );
    launch("number", Shape::new(5000, 1)).unwrap();
    assert_eq!(device.take_findings().unwrap(), []);
}

#[test]
fn what_a_card_lacks_is_refused_for_it() {
    for call in [
        "*out = __reduce_add_sync(~0u, 1);",
        "asm(\"cp.async.wait_all;\");",
    ] {
        let source = source(&format!("__global__ void k(int* out) {{ {call} }}"));
        let for_card =
            |capability| compile(CompilerChoice::Auto, &source, Target::Debug(capability));
        assert!(matches!(for_card(75), Err(Error::Compile(_))), "{call}");
        assert!(for_card(80).is_ok(), "{call}");
    }
}

#[test]
fn what_only_a_real_hopper_runs_is_unsupported() {
    let device = Device::simulator(Simulation::CHECKED);
    let fence = "__global__ void k(int is_used) { if (is_used) asm volatile(\"wgmma.fence.sync.aligned;\"); }";
    let module = device.load(&source(fence)).unwrap();
    let launch = |is_used: i32| {
        module
            .launcher()
            .launch("k", Shape::new(1, 128), &[&is_used])
    };
    launch(0).unwrap();
    assert!(matches!(launch(1), Err(Error::Unsupported(why)) if why.contains("wgmma")));
    assert_eq!(device.take_findings().unwrap(), []);

    let clustered = device
        .load(&source("\n__global__ void __cluster_dims__(2) k() {}"))
        .unwrap();
    let refusal = clustered.launcher().launch("k", Shape::new(2, 1), &[]);
    assert!(matches!(refusal, Err(Error::Unsupported(why)) if why.contains("modern.cu:2")));
    let mapped = source("__global__ void k(const __grid_constant__ CUtensorMap map) {}");
    assert!(matches!(device.load(&mapped), Err(Error::Unsupported(_))));

    let guarded = source(&format!(
        "#ifndef __CUDA_ARCH_FEAT_SM90_ALL\n#error for Hopper\n#endif\n{fence}"
    ));
    assert!(matches!(device.load(&guarded), Err(Error::Unsupported(_))));
    assert!(compile(CompilerChoice::Auto, &guarded, Target::Card(90)).is_ok());
}

#[test]
fn a_texture_is_checked_as_the_memory_that_it_reads() {
    let device = Device::simulator(Simulation::CHECKED);
    let text = "__global__ void k(cudaTextureObject_t texture, float y, float* out) { *out = tex2D<float>(texture, 1, y); }";
    let (module, texels) = (
        device.load(&source(text)).unwrap(),
        device.buffer::<f32>("texels", 16).unwrap(),
    );
    device.write(texels.slice(0..2), &[2.0, 4.0]).unwrap();
    let texture = Texture {
        address: texels.address(),
        width: 2,
        height: 3,
        pitch: 32,
        is_linear: false,
        channels: 1,
        channel_bits: 32,
        kind: ChannelKind::Float,
        address_modes: [AddressMode::Clamp; 2],
        filters_linearly: true,
        has_normalized_coordinates: false,
        reads_normalized: false,
        border_color: [0.0; 4],
    };
    let (launcher, out) = (module.launcher(), device.buffer::<f32>("out", 1).unwrap());
    let object = launcher.create_texture(texture).unwrap();
    let read = |y: f32| {
        launcher
            .launch("k", Shape::new(1, 1), &[&object, &y, &*out])
            .unwrap();
        let value = device.read_output(*out).unwrap()[0];
        (
            value,
            device
                .take_findings()
                .unwrap()
                .first()
                .map(|finding| finding.kind),
        )
    };

    assert_eq!(read(0.5), (3.0, None));
    assert_eq!(read(1.0).1, Some(Kind::Uninitialized));
    assert_eq!(read(2.5).1, Some(Kind::OutOfBounds));
    launcher.destroy_texture(object).unwrap();
    assert_eq!(read(0.5), (0.0, Some(Kind::OutOfBounds)));
    assert!(
        launcher
            .create_texture(Texture {
                pitch: 8,
                ..texture
            })
            .is_err()
    );
}
