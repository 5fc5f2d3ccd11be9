//! What host code can ask about the device and about its kernels.

use diagnostic::{Kind, text};
use simt::Card;

use super::attributes::attribute;
use crate::Code;
use crate::mistake::{Checked, Failure, Mistake};
use crate::runtime::Runtime;

/// The lengths of the arrays in a `gpulab_card`.
const NAME_BYTES: usize = 256;
const ATTRIBUTES: u32 = 160;

/// The longest name that `not_offered` reads.
const MAX_NAME_BYTES: u64 = 200;

impl Runtime<'_> {
    /// Fills in a `gpulab_card`.
    pub(crate) fn describe_device(&mut self, to: u64, device: i32) -> Checked {
        check_device(device)?;
        let properties = self.device.properties();
        let mut bytes: Vec<u8> = properties.name.bytes().take(NAME_BYTES - 1).collect();
        bytes.resize(NAME_BYTES, 0);
        bytes.extend(properties.memory_bytes.to_le_bytes());
        let values = (0..ATTRIBUTES).map(|number| attribute(&properties.card, number).unwrap_or(0));
        bytes.extend(values.flat_map(u32::to_le_bytes));
        self.store(to, &bytes)
    }

    pub(crate) fn attribute(&mut self, to: u64, number: u32, device: i32) -> Checked {
        check_device(device)?;
        let unknown = || Mistake::new(format!("{number} is not a cudaDeviceAttr")).handleable();
        let value = attribute(&self.device.properties().card, number).ok_or_else(unknown)?;
        self.give(to, value)
    }

    /// Fills in a `gpulab_kernel`.
    pub(crate) fn kernel_info(&mut self, to: u64, address: u64) -> Checked {
        let kernel = self.kernel_at(address)?;
        let bound = kernel
            .max_threads
            .map_or(Card::MAX_BLOCK_THREADS, |it| it as u32);
        let mut sizes = (1..=Card::MAX_BLOCK_THREADS / Card::WARP_SIZE)
            .rev()
            .map(|warps| warps * Card::WARP_SIZE);
        let most = sizes.find(|&threads| self.resident_blocks(address, &kernel, threads, 0) > 0);
        self.give(
            to,
            [
                kernel.static_shared_bytes as u32,
                self.shared_limit(address, &kernel),
                most.unwrap_or(0).min(bound),
                self.caller.registers(address).unwrap_or(0),
                self.device.properties().capability,
            ],
        )
    }

    pub(crate) fn allow_shared(&mut self, address: u64, bytes: u32) -> Checked {
        let kernel = self.kernel_at(address)?;
        let most = self
            .device
            .properties()
            .shared_bytes_per_block
            .saturating_sub(kernel.static_shared_bytes);
        if u64::from(bytes) > most {
            let (bytes, most) = (text::count(bytes.into()), text::count(most));
            let message = format!(
                "`{}` opts in to {bytes} bytes of dynamic shared memory, and this card allows it {most}",
                kernel.name
            );
            return Err(Mistake::of_kind(Kind::Launch, message).into());
        }
        self.shared_limits.insert(address, bytes);
        Ok(())
    }

    pub(crate) fn occupancy(
        &mut self,
        to: u64,
        address: u64,
        threads: u32,
        shared: u64,
    ) -> Checked {
        let kernel = self.kernel_at(address)?;
        let blocks = match shared <= self.shared_limit(address, &kernel).into() {
            true => self.resident_blocks(address, &kernel, threads, shared as u32),
            false => 0,
        };
        self.give(to, blocks)
    }

    /// The refusal of whatever the C string at `address` names.
    pub(crate) fn not_offered(&mut self, address: u64) -> Failure {
        let bytes = (address..address + MAX_NAME_BYTES).map_while(|at| self.load(at, 1).ok());
        let name: Vec<u8> = bytes.flatten().take_while(|&byte| byte != 0).collect();
        let message = format!("gpulab does not offer {}", String::from_utf8_lossy(&name));
        let advice = "that needs a card; docs/student/programs.md lists what is offered";
        Mistake::of_kind(Kind::Unsupported, message)
            .advise(advice)
            .into()
    }
}

pub(super) fn check_device(device: i32) -> Checked {
    if device == 0 {
        return Ok(());
    }
    let mistake = Mistake::new(format!(
        "there is no device {device}: gpulab has one card, which is number 0"
    ));
    Err(mistake.giving(Code::InvalidDevice).handleable().into())
}
