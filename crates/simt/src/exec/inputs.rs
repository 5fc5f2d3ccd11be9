//! Fills in the registers that threads are given: constants, arguments and special registers.

use ptx::Special;

use super::Launch;
use super::transfer::extend_sign;
use super::warp::Warp;
use crate::kernel::{Input, OpKind, TRUE};
use crate::registers::{ALL_LANES, LANES, Registers, Rows};
use crate::shape::coordinates;

/// The registers of the `warp`th warp of any block.
pub(super) fn registers(launch: &Launch, warp: usize) -> Registers {
    let layout = &launch.kernel.registers;
    let mut rows = Rows::from_iter(std::iter::repeat_n([0; LANES], layout.rows));
    for &(slot, input) in &layout.inputs {
        let halves = |bits: u64| [[bits as u32; LANES], [(bits >> 32) as u32; LANES]];
        let pair = match input {
            Input::Constant(bits) => halves(bits),
            Input::ByLane(values) => [values.map(u32::from), [0; LANES]],
            Input::Argument { offset, ty } => halves(argument(launch, offset, ty)),
            Input::Special(register) => {
                let thread = |lane| (warp * LANES + lane) as u32;
                [
                    std::array::from_fn(|lane| special(launch, register, 0, thread(lane))),
                    [0; LANES],
                ]
            }
        };
        rows[slot as usize..][..2].copy_from_slice(&pair);
    }
    let mut registers = Registers {
        rows,
        predicates: vec![0; layout.predicates],
    };
    registers.predicates[TRUE as usize] = ALL_LANES;
    for op in &launch.kernel.prologue {
        if let OpKind::Compute(compute) = &op.kind {
            compute.alu.run(&mut registers, &compute.slots, ALL_LANES);
        }
    }
    registers
}

/// Readies the warps' registers for the `block`th block.
#[inline(always)]
pub(super) fn reset(launch: &Launch, block: u32, warps: &mut [Warp]) {
    let layout = &launch.kernel.registers;
    for warp in warps.iter_mut() {
        warp.registers.rows[layout.lasting.clone()].fill([0; LANES]);
        warp.registers
            .predicates
            .copy_from_slice(&warp.first_predicates);
    }
    for &(slot, input) in &layout.inputs {
        if let Input::Special(register @ (Special::Ctaid(_) | Special::SmId)) = input {
            let row = [special(launch, register, block, 0); LANES];
            warps
                .iter_mut()
                .for_each(|warp| warp.registers.rows[slot as usize] = row);
        }
    }
}

fn argument(launch: &Launch, offset: u32, ty: ptx::Type) -> u64 {
    let (mut bytes, end) = ([0; 8], launch.arguments.size);
    let size = ty.size().min(end.saturating_sub(offset));
    launch
        .arguments
        .read(offset.min(end), &mut bytes[..size as usize]);
    let value = u64::from_le_bytes(bytes);
    if ty.is_signed() && ty.size() < 4 {
        extend_sign(value as u32, ty.size()).into()
    } else {
        value
    }
}

fn special(launch: &Launch, register: Special, block: u32, thread: u32) -> u32 {
    let (shape, lane) = (&launch.shape, thread % LANES as u32);
    let below = (1 << lane) - 1;
    match register {
        Special::Tid(axis) => coordinates(thread, shape.block)[usize::from(axis)],
        Special::Ntid(axis) => shape.block[usize::from(axis)],
        Special::Ctaid(axis) => coordinates(block, shape.grid)[usize::from(axis)],
        Special::Nctaid(axis) => shape.grid[usize::from(axis)],
        Special::LaneId => lane,
        Special::WarpId => thread / LANES as u32,
        Special::NWarpId => launch.card.sm.max_warps,
        Special::SmId => block % launch.card.multiprocessors,
        Special::NSmId => launch.card.multiprocessors,
        Special::LaneMaskEq => 1 << lane,
        Special::LaneMaskLt => below,
        Special::LaneMaskLe => below | 1 << lane,
        Special::LaneMaskGt => !(below | 1 << lane),
        Special::LaneMaskGe => !below,
        Special::DynamicSharedSize => shape.shared_bytes,
        Special::TotalSharedSize => launch.shared_bytes(),
        Special::GridBarrierHigh => (launch.grid_barrier >> 32) as u32,
        Special::GridBarrierLow => launch.grid_barrier as u32,
        // The clocks are operations, and reserved shared memory is a constant: neither is an input.
        Special::ReservedShared
        | Special::GridId
        | Special::Clock
        | Special::Clock64
        | Special::GlobalTimer => 0,
    }
}
