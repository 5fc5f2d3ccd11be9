//! Answers each call that `calls.h` declares, under the same name.

mod allocate;
mod attributes;
mod copy;
mod launch;
mod pinned;
mod query;
mod spans;
mod streams;
mod texture;

pub(crate) use launch::word;
pub(crate) use spans::Storage;

use crate::mistake::Checked;
use crate::runtime::{Reply, Runtime};
use crate::{Dim3, Region, Shape, Side};

impl<'a> Runtime<'a> {
    /// Gives nothing if there is no such call. Each argument has been widened to 64 bits.
    pub(crate) fn answer(&mut self, name: &str, arguments: &[u64]) -> Option<Checked<Reply<'a>>> {
        let now = |outcome: Checked| outcome.map(|()| Reply::DONE);
        let is = |flag: u64| flag as u8 != 0;
        let region = |address, pitch, width, rows| Region {
            address,
            pitch,
            width,
            rows,
        };
        Some(match (name, arguments) {
            ("allocate", &[to, bytes, memory]) => self.cuda_malloc(to, bytes, side(memory)),
            ("free", &[address, memory]) => self.cuda_free(address, side(memory)),
            ("free_async", &[address, stream]) => now(self.cuda_free_async(address, stream)),
            ("memory_info", &[free, total]) => now(self.memory_info(free, total)),
            ("register", &[address, bytes]) => now(self.register(address, bytes)),
            ("unregister", &[address]) => self.unregister(address),
            ("device_pointer", &[to, address]) => now(self.device_pointer(to, address)),
            ("pointer_type", &[to, address]) => now(self.pointer_type(to, address)),
            ("advise", &[address, bytes, stream]) => now(self.advise(address, bytes, stream)),
            ("symbol", &[to, size_to, address]) => now(self.symbol(to, size_to, address)),

            (
                "copy",
                &[
                    to,
                    to_pitch,
                    from,
                    from_pitch,
                    width,
                    rows,
                    kind,
                    stream,
                    is_async,
                ],
            ) => {
                let ends = [
                    region(to, to_pitch, width, rows),
                    region(from, from_pitch, width, rows),
                ];
                self.cuda_memcpy(ends, kind as u32, stream, is(is_async))
            }
            ("fill", &[to, pitch, byte, width, rows, stream, is_async]) => self.cuda_memset(
                region(to, pitch, width, rows),
                byte as u8,
                stream,
                is(is_async),
            ),

            ("new_stream", &[to, flags, priority]) => {
                now(self.new_stream(to, flags as u32, priority as i32))
            }
            ("destroy_stream", &[stream]) => now(self.stream_handles.destroy(stream)),
            ("stream_info", &[stream, flags, priority]) => {
                now(self.stream_info(stream, flags, priority))
            }
            ("new_event", &[to, flags]) => now(self.new_event(to, flags as u32)),
            ("destroy_event", &[event]) => now(self.event_handles.destroy(event)),
            ("record", &[event, stream]) => now(self.record(event, stream)),
            ("stream_waits", &[stream, event]) => now(self.stream_waits(stream, event)),
            ("wait_for_stream", &[stream]) => self.wait_for_stream(stream),
            ("wait_for_event", &[event]) => self.wait_for_event(event),
            ("wait_for_device", []) => Ok(self.wait_for_device()),
            ("elapsed", &[to, start, end]) => self.elapsed(to, start, end),

            (
                "launch",
                &[
                    kernel,
                    x,
                    y,
                    z,
                    i,
                    j,
                    k,
                    shared,
                    pointers,
                    stream,
                    is_cooperative,
                ],
            ) => {
                let [grid, block] = [[x, y, z], [i, j, k]].map(|it| Dim3(it.map(|n| n as u32)));
                let shape =
                    Shape::new(grid, block).with_shared(shared.try_into().unwrap_or(u32::MAX));
                now(self.launch_with_pointers(kernel, shape, pointers, stream, is(is_cooperative)))
            }
            ("kernel_info", &[to, kernel]) => now(self.kernel_info(to, kernel)),
            ("allow_shared", &[kernel, bytes]) => now(self.allow_shared(kernel, bytes as u32)),
            ("occupancy", &[to, kernel, threads, shared]) => {
                now(self.occupancy(to, kernel, threads as u32, shared))
            }

            ("describe", &[to, device]) => now(self.describe_device(to, device as i32)),
            ("attribute", &[to, number, device]) => {
                now(self.attribute(to, number as u32, device as i32))
            }
            ("use_device", &[device]) => now(query::check_device(device as i32)),
            ("reset", []) => Ok(self.reset()),
            ("new_texture", &[to, from]) => now(self.new_texture(to, from)),
            ("destroy_texture", &[texture]) => Ok(texture::destroy(texture)),
            ("not_offered", &[what]) => Err(self.not_offered(what)),
            _ => return None,
        })
    }
}

/// A `gpulab_memory`.
pub(crate) fn side(memory: u64) -> Side {
    match memory as u32 {
        1 => Side::Pinned,
        2 => Side::Managed,
        _ => Side::Device,
    }
}
