//! Works out what a process has faulted on.

use cuda_runtime::Direction;

use super::process::Process;
use super::wire::Request;

/// The most registers that a processor has, of those that can hold a pointer.
const MAX_REGISTERS: usize = 32;

/// What the stand-in's signal handler tells us.
pub(super) struct Fault {
    address: u64,
    pub(super) direction: Direction,
    /// Where the thread's registers are saved, and how many they are.
    registers: (u64, usize),
}

impl Fault {
    /// Gives nothing if the request is about something else.
    pub(super) fn of(request: &Request) -> Option<Self> {
        let ("fault", &[address, direction, registers, count]) =
            (request.name(), request.arguments())
        else {
            return None;
        };
        let known = [Direction::Reads, Direction::Writes];
        Some(Self {
            address,
            direction: *known.get(direction as usize).unwrap_or(&Direction::Unknown),
            registers: (registers, count as usize),
        })
    }

    /// The address that `line` used. `array_at` gives the label and the start of a device's array.
    ///
    /// x86-64 does not say which address it refused if that has more than 48 bits, as the simulator's
    /// do. It is then in a register: the one whose array the line names, if there are several.
    pub(super) fn address(
        &self,
        process: &Process,
        line: &str,
        array_at: impl Fn(u64) -> Option<(String, u64)>,
    ) -> u64 {
        let mut registers = vec![0_u64; self.registers.1.min(MAX_REGISTERS)];
        let mut read = || process.read(self.registers.0, bytemuck::cast_slice_mut(&mut registers));
        if self.address != 0 || self.direction != Direction::Unknown || read().is_err() {
            return self.address;
        }
        let words: Vec<&str> = line
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        let pointers = registers
            .into_iter()
            .filter(|it| !simt::HOST_MAPPED.contains(it));
        pointers
            .filter_map(array_at)
            .max_by_key(|(label, _)| words.contains(&label.as_str()))
            .map_or(self.address, |(_, start)| start)
    }

    /// Describes a crash on an address that is in no array, but may be near the one with this label.
    pub(super) fn describe(&self, address: u64, near: Option<String>) -> String {
        match near {
            Some(label) => format!("the host crashed on an access outside `{label}`"),
            None if address < 4096 && self.direction != Direction::Unknown => {
                "the host crashed on a null pointer".to_owned()
            }
            None => "the host crashed on a bad address".to_owned(),
        }
    }
}
