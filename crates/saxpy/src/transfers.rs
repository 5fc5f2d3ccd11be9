//! Times saxpy as a caller with its data on the host would see it: upload, kernel, download.

use std::iter;
use std::ops::{Range, RangeInclusive};

use exercise::{Problem, Program, Timing, Trial};
use gpu_common::{Clock, Device, Error, HostMemory, HostSlice, Result};

use crate::problem::SAXPY_CUDA;
use crate::{Saxpy, SaxpyArgs, Vectors, reference};

/// How the arrays travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transfers {
    /// Whole, from ordinary memory, which the driver must first copy to pinned memory of its own.
    Pageable,
    /// Whole, from pinned memory.
    Pinned,
    /// In chunks from pinned memory, so that results come down while later inputs go up.
    Overlapped,
}

/// Whether the solution is run by a `saxpyCuda` of its own.
pub fn makes_own_transfers(program: &Program<Saxpy>) -> bool {
    program.module().host_function() == Some(SAXPY_CUDA)
}

/// Times the whole sequence, and checks what comes back. A solution with its own transfers is told
/// nothing but where its arrays are: whether its transfers overlap is up to it.
pub fn round_trip(
    card: &Device,
    program: &Program<Saxpy>,
    input: &Vectors,
    transfers: Transfers,
) -> Result<Timing> {
    let memory = match transfers {
        Transfers::Pageable => HostMemory::Pageable,
        Transfers::Pinned | Transfers::Overlapped => HostMemory::Pinned,
    };
    if makes_own_transfers(program) {
        return whole_call(card, program, input, memory);
    }
    let host_array = || card.host_buffer::<f32>(input.x.len(), memory);
    let (x, y, result) = (host_array()?, host_array()?, host_array()?);
    x.write(&input.x)?;
    y.write(&input.y)?;
    let host = HostArrays {
        x: &x,
        y: &y,
        result: &result,
    };

    let trial = Trial::new(&Saxpy, card, input)?;
    let args = trial.args();
    let run = || {
        program.module().reset()?;
        [args.x, args.y, args.result]
            .into_iter()
            .try_for_each(|array| card.poison(array))?;
        card.time(Clock::Host, || match transfers {
            Transfers::Pageable | Transfers::Pinned => in_sequence(program, args, &host),
            Transfers::Overlapped => overlapped(program, args, &host, CHUNK),
        })
    };
    let timing = Timing::repeat(RUNS, run)?;
    check(input, &result.read()?).map(|()| timing)
}

/// Times a solution's own `saxpyCuda`, which makes the transfers itself.
fn whole_call(
    card: &Device,
    program: &Program<Saxpy>,
    input: &Vectors,
    memory: HostMemory,
) -> Result<Timing> {
    let trial = Trial::new(&Saxpy, card, input)?;
    let (module, args) = (program.module(), trial.args());
    let timing = Timing::repeat(RUNS, || {
        module.reset()?;
        let run = module.start_host(args.call().with_host_memory(memory))?;
        card.time(Clock::Host, || run.finish())
    })?;
    check(input, &card.read(args.result)?).map(|()| timing)
}

fn check(input: &Vectors, result: &Vec<f32>) -> Result<()> {
    Saxpy::compare(input, &Saxpy::expected(input), result)
        .map_err(|mismatch| Error::Launch(format!("after the transfers, {}", mismatch.summary)))
}

const RUNS: usize = 5;

/// The elements in a chunk. Each copy has a fixed cost, but the last download overlaps nothing.
const CHUNK: RangeInclusive<usize> = 1 << 18..=1 << 23;

struct HostArrays<'a> {
    x: &'a HostSlice<f32>,
    y: &'a HostSlice<f32>,
    result: &'a HostSlice<f32>,
}

fn in_sequence(program: &Program<Saxpy>, args: &SaxpyArgs, host: &HostArrays<'_>) -> Result<()> {
    let launcher = program.module().launcher();
    launcher.upload(args.x, host.x)?;
    launcher.upload(args.y, host.y)?;
    program.launch(args)?;
    launcher.download(host.result, args.result)
}

/// The bus carries data both ways at once. So one stream uploads without a pause, while another
/// follows a chunk behind, computing and downloading. A host function cannot be put on a stream, so
/// the kernel gets the given launch. The tuned one then has threads to spare, which do nothing.
fn overlapped(
    program: &Program<Saxpy>,
    args: &SaxpyArgs,
    host: &HostArrays<'_>,
    chunk_len: RangeInclusive<usize>,
) -> Result<()> {
    let launcher = program.module().launcher();
    let (leader, follower) = (launcher.new_stream()?, launcher.new_stream()?);
    let uploaded = launcher.new_event()?;
    for range in chunks(args.result.len(), chunk_len) {
        let chunk = SaxpyArgs {
            alpha: args.alpha,
            x: args.x.slice(range.clone()),
            y: args.y.slice(range.clone()),
            result: args.result.slice(range.clone()),
        };
        leader.upload(chunk.x, &host.x.slice(range.clone()))?;
        leader.upload(chunk.y, &host.y.slice(range.clone()))?;
        leader.record(uploaded)?;
        follower.wait(uploaded)?;
        reference::saxpy(&follower, &chunk)?;
        follower.download(&host.result.slice(range), chunk.result)?;
    }
    Ok(())
}

/// Cuts `len` elements into chunks that halve towards the end. Twice as much goes up as comes down,
/// so each chunk's download still hides behind the next one's upload.
fn chunks(len: usize, chunk_len: RangeInclusive<usize>) -> impl Iterator<Item = Range<usize>> {
    // Every chunk starts on a multiple of 256 bytes, as a whole buffer does.
    const ALIGNMENT: usize = 64;

    let chunk_from = move |start: usize| {
        let size = ((len - start) / 2).clamp(*chunk_len.start(), *chunk_len.end());
        (start < len).then(|| start..len.min(start + size.next_multiple_of(ALIGNMENT)))
    };
    iter::successors(chunk_from(0), move |chunk| chunk_from(chunk.end))
}

#[cfg(test)]
mod tests {
    use exercise::{Exercise, TUNED};
    use gpu_common::Simulation;

    use super::*;

    #[test]
    fn chunks_halve_between_their_limits() {
        let ends = |len| {
            chunks(len, 128..=1024)
                .map(|chunk| chunk.end)
                .collect::<Vec<_>>()
        };
        assert_eq!(ends(4096), [1024, 2048, 3072, 3584, 3840, 3968, 4096]);
        assert_eq!(ends(130), [128, 130]);
        assert!(ends(0).is_empty());
    }

    #[test]
    fn chunks_cover_an_array_that_they_do_not_divide() -> Result<()> {
        let device = Device::simulator(Simulation::CHECKED);
        let program = Program::load(&Saxpy, &device, &(&Saxpy as &dyn Exercise).entry(TUNED)?)?;
        let input = Saxpy::input(&(2503, -0.7), 1);
        let host_array = || device.host_buffer::<f32>(input.x.len(), HostMemory::Pinned);
        let (x, y, result) = (host_array()?, host_array()?, host_array()?);
        x.write(&input.x)?;
        y.write(&input.y)?;
        let trial = Trial::new(&Saxpy, &device, &input)?;
        device.poison(trial.args().x)?;
        device.poison(trial.args().y)?;

        overlapped(
            &program,
            trial.args(),
            &HostArrays {
                x: &x,
                y: &y,
                result: &result,
            },
            100..=1000,
        )?;
        assert!(Saxpy::compare(&input, &Saxpy::expected(&input), &result.read()?).is_ok());
        assert!(device.take_findings()?.is_empty());
        Ok(())
    }
}
