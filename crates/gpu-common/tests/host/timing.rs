//! The clock stops while a host function is interpreted, so no work may reach the device then.
//! What it allocates is kept, to be timed apart.

use gpu_common::{AllocationStep, Call, Device, Simulation, Source};

use super::{SIGNATURE, with_body};

#[test]
fn starting_a_call_runs_nothing_on_the_device() {
    let program = with_body(
        "add<<<1, n>>>(data, 1);
         cudaMemset(data, 0, sizeof(int));
         cudaMemcpy(&n, data + 1, sizeof n, cudaMemcpyDeviceToHost);
         add<<<1, 1>>>(data, n);",
    );
    let device = Device::simulator(Simulation::COUNTED);
    let module = device
        .load_with_host(&Source::from_text("host.cu", &program), &[SIGNATURE])
        .unwrap();
    for call in [Call::new(), Call::new().timing_kernels_alone()] {
        let data = device.upload("data", &[5, 6]).unwrap();
        let run = module.start_host(call.with(*data).with(2)).unwrap();
        assert_eq!(device.read(*data).unwrap(), [5, 6]);
        assert!(device.take_profiles().is_empty());

        run.finish().unwrap();
        assert_eq!(device.read(*data).unwrap(), [7, 7]);
        assert_eq!(device.take_profiles().len(), 2);
    }
}

#[test]
fn what_a_run_takes_from_the_driver_is_kept_in_order() {
    let program = with_body(
        "int *freed, *pinned, *leaked, *pageable = (int*)malloc(4);
         cudaMalloc(&freed, 100);
         cudaMallocHost(&pinned, 200);
         cudaFree(freed);
         cudaMalloc(&leaked, 300);
         cudaFreeHost(pinned);
         cudaFree(nullptr);
         free(pageable);",
    );
    let devices = [Device::simulator(Simulation::FAST)];
    for device in devices.into_iter().chain(Device::card().ok()) {
        super::call_twice(&device, &program);
        let steps = device.take_allocations();
        let mut sizes = std::collections::HashMap::new();
        let told = steps.iter().map(|step| match *step {
            AllocationStep::Allocate {
                address,
                bytes,
                is_pinned,
            } => {
                sizes.insert(address, bytes);
                format!("+{bytes}{}", if is_pinned { " pinned" } else { "" })
            }
            AllocationStep::Free(address) => format!("-{}", sizes[&address]),
        });
        let told: Vec<_> = told.collect();
        assert_eq!(told, ["+100", "+200 pinned", "-100", "+300", "-200"]);
        assert_eq!(device.time_allocations(&steps).is_some(), device.is_card());
    }
}
