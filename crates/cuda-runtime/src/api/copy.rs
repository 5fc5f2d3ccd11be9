//! `cudaMemcpy` and `cudaMemset`, in all their forms.
//!
//! Which of them the host waits for is as "API synchronization behavior" in CUDA's runtime manual
//! has it.

use std::rc::Rc;

use super::spans::{Span, Storage};
use crate::mistake::{Checked, Mistake};
use crate::order::{Cost, Mode};
use crate::runtime::{Reply, Rules, Runtime};
use crate::{Code, Command, HostBlock, HostRange, Region, Side, Slice, Stream};

/// The values of `cudaMemcpyKind`, in order. The next one, `cudaMemcpyDefault`, suits any copy.
const KINDS: [&str; 4] = [
    "cudaMemcpyHostToHost",
    "cudaMemcpyHostToDevice",
    "cudaMemcpyDeviceToHost",
    "cudaMemcpyDeviceToDevice",
];

/// A program's own memory is copied through a buffer of this size, which stays in the CPU's cache.
const CHUNK_BYTES: usize = 256 << 10;

impl<'a> Runtime<'a> {
    pub(crate) fn cuda_memcpy(
        &mut self,
        ends: [Region; 2],
        kind: u32,
        stream: u64,
        is_async: bool,
    ) -> Checked<Reply<'a>> {
        let stream = self.stream(stream)?;
        if ends[0].bytes() == 0 {
            return Ok(Reply::DONE);
        }
        let [to, from] = compact(ends)?;
        self.check_direction(to.address, from.address, kind)?;
        let (to, from) = (self.span(to, "a copy")?, self.span(from, "a copy")?);

        let (bytes, sides) = (to.region.bytes(), [to.side, from.side]);
        self.note_if_short(to.region, from.region);
        if from.side == Side::Device && to.side.is_on_host() {
            self.last_download = from.region.slices().next();
        }
        let is_pinned = !sides.contains(&Side::Pageable);
        let cost = match sides.map(Side::is_on_host) {
            [false, false] => Cost::Copy { bytes },
            [is_download, _] => Cost::Transfer {
                bytes,
                is_upload: !is_download,
                is_pinned,
            },
        };
        let uses = [to.used(Mode::Write), from.used(Mode::Read)]
            .into_iter()
            .flatten();
        let stamp = self.stamp(stream, self.work("a copy", uses.collect()), cost);
        let waits = match is_async {
            true => to.side == Side::Pageable || sides.iter().all(|side| side.is_on_host()),
            false => sides != [Side::Device; 2],
        };
        if waits {
            self.wait_for(stamp.clock);
        }
        if self.is_program() && to.side != Side::Device {
            self.hand_to_host(&to, &from, stream)?;
            return Ok(Reply::DONE);
        }
        // Pageable memory is the host's again when the call returns, so it must have been read by then.
        let is_staged = from.side == Side::Pageable && matches!(from.storage, Storage::Block(_));
        self.move_bytes(to, from, stream, waits || is_staged)
    }

    /// Notes a copy that starts at the start of an array on the host, and stops short of both ends.
    fn note_if_short(&mut self, to: Region, from: Region) {
        let bytes = to.bytes();
        let [to, from] = [to, from].map(|end| {
            let array = self
                .arrays
                .find(end.address)
                .filter(|it| it.start == end.address && it.len > bytes)?;
            Some((array.side.is_on_host(), array.label.clone(), array.len))
        });
        if let (Some((true, label, size)), Some(_)) | (Some(_), Some((true, label, size))) =
            (&to, &from)
        {
            self.history
                .borrow_mut()
                .add_short_copy(label, bytes, *size, || self.caller.place(&self.site));
        }
    }

    /// What is known of uninitialised values stays behind on the device, so now is the time to ask.
    fn hand_to_host(&mut self, to: &Span, from: &Span, stream: Stream) -> Checked {
        self.move_bytes(to.clone(), from.clone(), stream, true)?;
        self.flush()?;
        let held = [to, from]
            .into_iter()
            .find(|span| matches!(span.storage, Storage::Device));
        let mut rows = held.into_iter().flat_map(|span| span.region.slices());
        Ok(rows.try_for_each(|row| self.device.judge_output(row))?)
    }

    /// Has the bytes moved in their turn, and says when the host may go on. A program's have been
    /// moved or queued on return.
    pub(crate) fn move_bytes(
        &mut self,
        to: Span,
        from: Span,
        stream: Stream,
        waits: bool,
    ) -> Checked<Reply<'a>> {
        if let (Storage::Device, Storage::Device) = (&to.storage, &from.storage) {
            self.push(Command::Copy(to.region, from.region, stream));
            return Ok(if waits {
                Reply::when_idle(|_| Ok(()))
            } else {
                Reply::DONE
            });
        }
        if self.is_program() {
            self.flush()?;
            return self.copy_at_once(&to, &from).map(|()| Reply::DONE);
        }
        let (mut commands, mut landings) = (Vec::new(), Vec::new());
        for (to_row, from_row) in to.region.slices().zip(from.region.slices()) {
            let (target, source) = (to.row(to_row), from.row(from_row));
            commands.push(match (target.storage.clone(), source.storage.clone()) {
                (Storage::Device, Storage::Block(range)) => Command::Upload(to_row, range, stream),
                (Storage::Block(range), Storage::Device) => {
                    Command::Download(range, from_row, stream)
                }
                (Storage::Device, _) => {
                    let snapshot = HostRange::whole(HostBlock::new(vec![0; from_row.len()]));
                    snapshot.with_bytes(|bytes| self.read(&source, bytes))?;
                    Command::Upload(to_row, snapshot, stream)
                }
                (_, Storage::Device) => {
                    let landing = HostRange::whole(HostBlock::new(vec![0; from_row.len()]));
                    landings.push((target, landing.clone()));
                    Command::Download(landing, from_row, stream)
                }
                _ => return Ok(Reply::when_idle(move |run| run.copy_at_once(&to, &from))),
            });
        }
        let waits = waits || !landings.is_empty();
        Ok(self.transfer(commands, waits, move |run| {
            landings
                .iter()
                .try_for_each(|(to, landing)| landing.with_bytes(|it| run.write(to, it)))
        }))
    }

    /// Queues a graded function's copies that have host memory at one end.
    pub(crate) fn transfer(
        &mut self,
        commands: Vec<Command>,
        waits: bool,
        sequel: impl FnOnce(&mut Self) -> Checked + 'a,
    ) -> Reply<'a> {
        if let Rules::Function {
            times_kernels_alone: true,
            ..
        } = self.rules
        {
            return Reply::when_idle(move |run| {
                for command in &commands {
                    run.judge_if_output(command)?;
                    run.device.issue(command)?;
                }
                run.device.synchronize()?;
                sequel(run)
            });
        }
        commands.into_iter().for_each(|command| self.push(command));
        if waits {
            Reply::when_idle(sequel)
        } else {
            Reply::DONE
        }
    }

    fn judge_if_output(&self, command: &Command) -> Checked {
        if let (Command::Download(to, from, _), Rules::Function { outputs, .. }) =
            (command, &self.rules)
            && outputs.iter().any(|output| Rc::ptr_eq(output, &to.block))
        {
            self.device.judge_output(*from)?;
        }
        Ok(())
    }

    /// Copies now, whatever is queued.
    pub(crate) fn copy_at_once(&self, to: &Span, from: &Span) -> Checked {
        let width = to.region.width as usize;
        let mut buffer = vec![0; width.min(CHUNK_BYTES)];
        for rows in to.region.slices().zip(from.region.slices()) {
            for start in (0..width).step_by(CHUNK_BYTES) {
                let part = |row: Slice<u8>| row.slice(start..start + CHUNK_BYTES);
                let bytes = &mut buffer[..part(rows.0).len()];
                self.read(&from.row(part(rows.1)), bytes)?;
                self.write(&to.row(part(rows.0)), bytes)?;
            }
        }
        Ok(())
    }

    pub(crate) fn cuda_memset(
        &mut self,
        to: Region,
        byte: u8,
        stream: u64,
        is_async: bool,
    ) -> Checked<Reply<'a>> {
        let stream = self.stream(stream)?;
        if to.bytes() == 0 {
            return Ok(Reply::DONE);
        }
        let [to, _] = compact([to; 2])?;
        let span = self.span(to, "a cudaMemset")?;
        if span.side == Side::Pageable {
            let message = format!(
                "cudaMemset is given {}, which is in host memory",
                self.describe(to.address)
            );
            return Err(Mistake::new(message).advise("use memset there").into());
        }
        let work = self.work("a cudaMemset", span.used(Mode::Write).into_iter().collect());
        let stamp = self.stamp(stream, work, Cost::Fill { bytes: to.bytes() });
        let waits = !is_async && span.side.is_shared();
        if waits {
            self.wait_for(stamp.clock);
        }
        let Storage::Device = span.storage else {
            let bytes = vec![byte; to.width as usize];
            return Ok(Reply::when_idle(move |run| {
                to.slices()
                    .try_for_each(|row| run.write(&span.row(row), &bytes))
            }));
        };
        self.push(Command::Fill(to, byte, stream));
        Ok(if waits {
            Reply::when_idle(|_| Ok(()))
        } else {
            Reply::DONE
        })
    }

    /// A card refuses only to take pageable memory for its own, so a program is just warned of the rest.
    fn check_direction(&mut self, to: u64, from: u64, kind: u32) -> Checked {
        let [to_side, from_side] =
            [to, from].map(|address| self.span(Region::row(address, 0), "a copy"));
        let (to_side, from_side) = (to_side?.side, from_side?.side);
        let Some(given) = KINDS.get(kind as usize) else {
            let mistake = Mistake::new(format!("{kind} is not a cudaMemcpyKind"))
                .giving(Code::InvalidMemcpyDirection);
            return if kind as usize == KINDS.len() {
                Ok(())
            } else {
                Err(mistake.into())
            };
        };
        let claims = [(to_side, kind & 1 != 0), (from_side, kind & 2 != 0)];
        let is_right = |&(side, is_device): &(Side, bool)| {
            side == Side::Managed || side.is_on_host() != is_device
        };
        if claims.iter().all(is_right) {
            return Ok(());
        }
        let name = |side: Side| if side.is_on_host() { "host" } else { "device" };
        let message = format!(
            "this copy says {given}, but goes from {} on the {} to {} on the {}",
            self.describe(from),
            name(from_side),
            self.describe(to),
            name(to_side)
        );
        let is_symbol = |address| matches!(self.caller.variable_at(address), Ok(Some(_)));
        let right =
            KINDS[usize::from(!to_side.is_on_host()) + 2 * usize::from(!from_side.is_on_host())];
        let mistake = Mistake::new(message).advise(match right == KINDS[0] {
            true if is_symbol(to) || is_symbol(from) => {
                "reach a __device__ variable with cudaMemcpyToSymbol or cudaMemcpyFromSymbol"
                    .to_owned()
            }
            true => format!(
                "the device's end must be memory from cudaMalloc, and a cudaArray has \
                     cudaMemcpy2DToArray; between two arrays on the host, write {right}"
            ),
            false => format!("the destination comes first; if it does here, write {right}"),
        });
        if self.gives_error_codes() && !claims.contains(&(Side::Pageable, true)) {
            self.warn(mistake);
            return Ok(());
        }
        Err(mistake.into())
    }
}

/// Checks the pitches, and makes one row of rows that have no gaps between them.
fn compact(ends: [Region; 2]) -> Checked<[Region; 2]> {
    if let Some(Region { pitch, width, .. }) =
        ends.iter().find(|it| it.rows > 1 && it.pitch < it.width)
    {
        let mistake = Mistake::new(format!(
            "a row of {width} bytes does not fit in a pitch of {pitch}"
        ));
        return Err(mistake
            .giving(Code::InvalidPitchValue)
            .advise("widths and pitches both count bytes")
            .into());
    }
    let is_dense = ends.iter().all(|it| it.pitch == it.width);
    Ok(if is_dense {
        ends.map(|it| Region::row(it.address, it.bytes()))
    } else {
        ends
    })
}
