//! `kernel<<<grid, block, shared, stream>>>(arguments)`, which each compiler splits into several calls.

use simt::HostCall;

use super::host::Interpreted;
use crate::api::word;
use crate::arrays::Array;
use crate::mistake::{Checked, Mistake};
use crate::runtime::{Runtime, SUCCESS};
use crate::{Bytes, Dim3, Host, Shape, Side, Slice};

/// The launches that are under way. Working out an argument may take a launch of its own.
#[derive(Default)]
pub(super) struct Launches {
    /// Under NVRTC: the address of each one's kernel, its shape, and the buffer for its arguments.
    configured: Vec<(u64, Shape, u64)>,
    /// Under clang: what stands between the angle brackets.
    pushed: Vec<Vec<Vec<u8>>>,
}

impl Launches {
    /// Gives nothing if the call is no part of a launch.
    pub(super) fn answer(
        &mut self,
        runtime: &mut Runtime,
        host: &Interpreted,
        call: &HostCall,
        words: &[u64],
    ) -> Option<Checked<u64>> {
        let shape = |shared: u64| {
            Shape::new(dim3(&call.arguments[1]), dim3(&call.arguments[2]))
                .with_shared(shared as u32)
        };
        Some(match (call.name.as_str(), words) {
            ("cudaGetParameterBufferV2", &[kernel, _, _, shared]) => {
                self.configure(runtime, host, kernel, shape(shared))
            }
            ("cudaLaunchDeviceV2", &[_, stream]) => {
                let launched = self.launch_configured(runtime, stream);
                launched.map_or_else(|failure| runtime.refuse(failure), |()| Ok(SUCCESS))
            }
            ("__cudaPushCallConfiguration", [_, _, _, _]) => {
                self.pushed.push(call.arguments.clone());
                Ok(SUCCESS)
            }
            ("__cudaPopCallConfiguration", to @ [_, _, _, _]) => {
                self.pop(runtime, to).map(|()| SUCCESS)
            }
            ("cudaLaunchKernel", &[kernel, _, _, pointers, shared, stream]) => runtime
                .launch_with_pointers(kernel, shape(shared), pointers, stream, false)
                .map_or_else(|failure| runtime.refuse(failure), |()| Ok(SUCCESS)),
            _ => return None,
        })
    }

    /// Gives the address at which to store the arguments.
    fn configure(
        &mut self,
        runtime: &mut Runtime,
        host: &Interpreted,
        address: u64,
        shape: Shape,
    ) -> Checked<u64> {
        let kernel = runtime.kernel_at(address)?;
        let len = kernel
            .parameters
            .last()
            .map_or(0, |last| last.offset + last.size);
        let buffer = host.memory(len.into(), Side::Pageable)?;
        let memory = Slice::from_raw(buffer.address, len as usize);
        runtime.arrays.add(Array {
            block: buffer.block,
            ..Array::given("the arguments".to_owned(), memory, Side::Pageable)
        });
        self.configured.push((address, shape, buffer.address));
        Ok(buffer.address)
    }

    fn launch_configured(&mut self, runtime: &mut Runtime, stream: u64) -> Checked {
        let (address, shape, buffer) = self.configured.pop().ok_or_else(unconfigured)?;
        let buffer = runtime
            .arrays
            .remove(buffer)
            .and_then(|array| array.whole())
            .ok_or_else(unconfigured)?;
        let argument = |parameter: &ptx::Param| {
            buffer.with_bytes(|all| {
                Bytes(all[parameter.offset as usize..][..parameter.size as usize].to_vec())
            })
        };
        let arguments = runtime
            .kernel_at(address)?
            .parameters
            .iter()
            .map(argument)
            .collect();
        runtime.launch(address, shape, arguments, stream, false)
    }

    /// Hands clang's stub each part of the configuration.
    fn pop(&mut self, runtime: &mut Runtime, addresses: &[u64]) -> Checked {
        let parts = self.pushed.pop().ok_or_else(unconfigured)?;
        addresses
            .iter()
            .zip(parts)
            .try_for_each(|(&address, part)| runtime.store(address, &part))
    }
}

fn unconfigured() -> Mistake {
    Mistake::new("a kernel can be launched only with <<<grid, block>>>")
}

fn dim3(bytes: &[u8]) -> Dim3 {
    let mut extents = bytes.chunks(4).map(|extent| word(extent) as u32);
    Dim3(std::array::from_fn(|_| extents.next().unwrap_or(1)))
}
