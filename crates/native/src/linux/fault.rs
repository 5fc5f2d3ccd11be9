//! Works out why a process has faulted, and whether it can go on.

use cuda_runtime::{Caller, Direction, Site, WholeProgram};
use diagnostic::{Diagnostic, Kind};

use super::host::Host;

/// The most registers that a processor has, of those that can hold a pointer.
const MAX_REGISTERS: usize = 32;

/// What the stand-in's signal handler tells us.
pub(super) struct Fault {
    pub(super) address: u64,
    pub(super) direction: Direction,
    /// Where the thread's registers are saved, and how many they are.
    pub(super) registers: (u64, usize),
    pub(super) site: Site,
}

impl Fault {
    /// Reports it if it is a mistake, and tells whether the instruction may be run again.
    pub(super) fn handle(self, program: &mut WholeProgram, host: &Host) -> bool {
        let address = if self.address == 0 {
            self.device_pointer(host)
        } else {
            None
        };
        let address = address.unwrap_or(self.address);
        let is_known = program.judge_access(address, self.direction, self.site.clone());
        if host.shared.borrow_mut().excuse(address) {
            return true;
        }
        if !is_known {
            let message = match host.machine().buffer_at(address) {
                Some((label, ..)) => format!("the host crashed on an access outside `{label}`"),
                None if address < 4096 && self.direction != Direction::Unknown => {
                    "the host crashed on a null pointer".to_owned()
                }
                None => "the host crashed on a bad address".to_owned(),
            };
            let mut crash = Diagnostic::error(Kind::Crash, message);
            crash
                .places
                .extend((self.site.line > 0).then(|| host.place(&self.site)));
            host.report(crash);
        }
        false
    }

    /// x86-64 does not say which address it refused if that has more than 48 bits, as a device
    /// pointer does. It is then in a register: the one whose array the line names, if there are several.
    fn device_pointer(&self, host: &Host) -> Option<u64> {
        let mut registers = vec![0_u64; self.registers.1.min(MAX_REGISTERS)];
        host.read(self.registers.0, bytemuck::cast_slice_mut(&mut registers))
            .ok()?;
        let (line, machine) = (host.place(&self.site).text, host.machine());
        let words: Vec<&str> = line
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        let pointers = registers
            .into_iter()
            .filter(|_| self.direction == Direction::Unknown);
        let arrays = pointers
            .filter(|it| !simt::HOST_MAPPED.contains(it))
            .filter_map(|it| machine.buffer_at(it));
        arrays
            .max_by_key(|(label, ..)| words.contains(label))
            .map(|(_, start, _)| start)
    }
}
