//! Shows what a warp did, and why an element has its value.
//!
//! A launch is run again from the machine's history, and one block's doings go on a `tape`. A trace
//! reads that forwards (`walk`). A question of why reads it backwards (`slice`), and crosses into
//! other blocks and launches by asking who wrote what was read (`writes`).

mod answer;
mod asked;
mod effects;
mod fold;
mod map;
mod names;
mod question;
mod recorder;
mod slice;
mod tape;
mod walk;
mod why;
mod witness;
mod writes;

use std::collections::{BTreeMap, BTreeSet};

use diagnostic::{Diagnostic, Lead, Place, Thread};

pub use self::answer::*;
pub use self::fold::{Item, Round, fold, steps};
pub use self::question::{Question, ThreadName};
use crate::history::{History, Past, Replay};
use crate::module::Loaded;
use crate::registers::LANES;

/// Lines that ran are listed with this many on each side.
const CONTEXT_LINES: u32 = 4;

pub(crate) fn answer(
    question: &Question,
    history: &History,
    modules: &mut [Loaded],
    findings: &[Diagnostic],
    look_up: LookUp,
) -> Result<Answer, String> {
    let launches = history.launches().count() as u64;
    let mut answer = Answer {
        launches: kernels(history, modules),
        was_ended: history.has_ended_run,
        ..Answer::default()
    };
    if launches == 0 {
        return Ok(answer);
    }
    if let Some(number) = question.launch.filter(|&it| it > launches) {
        return Err(format!(
            "there is no launch {number}; give --launch a number from 1 to {launches}"
        ));
    }
    let why = question.element.as_ref();
    answer.why = why
        .map(|it| why::explain(it, question.launch, history, modules, look_up))
        .transpose()?;
    let trace = question.thread.map(|thread| {
        let replay = Replay::new(chosen(question, history, modules, look_up), modules)?;
        trace(
            &replay,
            thread.within(&replay)?,
            question,
            findings,
            look_up,
        )
    });
    answer.trace = trace.transpose()?;
    Ok(answer)
}

fn kernels(history: &History, modules: &[Loaded]) -> Vec<(String, u64)> {
    let all: Vec<_> = history
        .launches()
        .map(|(_, it)| (it.order.module, it.order.function))
        .collect();
    let each = all.chunk_by(|one, next| one == next).map(|run| {
        let (module, function) = run[0];
        (
            modules[module].module.function(function).source_name(),
            run.len() as u64,
        )
    });
    each.collect()
}

/// By default it is the first launch of a kernel that the user can read.
fn chosen<'a>(
    question: &Question,
    history: &'a History,
    modules: &[Loaded],
    look_up: LookUp,
) -> &'a Past {
    let is_readable = |past: &&Past| {
        let module = &modules[past.order.module].module;
        let location = module
            .function(past.order.function)
            .location
            .map(|id| module.location(id));
        location.is_some_and(|it| {
            !look_up(&module.files[it.file as usize], it.line)
                .text
                .is_empty()
        })
    };
    let wanted = || {
        history
            .launches()
            .map(|(_, past)| past)
            .filter(|it| question.launches().contains(&it.number))
    };
    let found = match question.launch {
        Some(number) => wanted().find(|it| it.number == number),
        None => wanted().find(is_readable).or(wanted().next()),
    };
    found.expect("the launch's number has been checked")
}

fn trace(
    replay: &Replay,
    thread: Thread,
    question: &Question,
    findings: &[Diagnostic],
    look_up: LookUp,
) -> Result<Trace, String> {
    let warp = |it: Thread| (it.block, it.index as usize / LANES);
    let own = findings.iter().filter_map(|finding| match finding.lead {
        Some(Lead::Thread {
            launch,
            thread,
            rival,
        }) if launch == replay.past.number => Some((finding, [Some(thread), rival])),
        _ => None,
    });
    let (findings, pairs): (Vec<_>, Vec<_>) = own.unzip();
    let rival = pairs.into_iter().find_map(|pair| match pair {
        [Some(one), Some(other)] | [Some(other), Some(one)]
            if warp(one) == warp(thread) && warp(other) != warp(thread) =>
        {
            Some(other)
        }
        _ => None,
    });
    let threads = [thread].into_iter().chain(rival.filter(|_| question.draws));
    let warps: Vec<_> = threads
        .map(|it| walk::follow(replay, it, question.draws, look_up))
        .collect();
    let lines = warps
        .iter()
        .flat_map(|it| steps(&it.items))
        .map(|it| &it.place);
    Ok(Trace {
        launch: Launched::of(replay),
        listing: if question.draws {
            listing(lines, look_up)
        } else {
            Vec::new()
        },
        findings: findings.into_iter().cloned().collect(),
        map: question.draws.then(|| access_map(replay)).flatten(),
        shared: replay
            .kernel
            .shared
            .iter()
            .map(|it| SharedArray {
                name: it.name.text.clone(),
                offset: it.offset,
                bytes: it.size.unwrap_or(replay.start.shape.shared_bytes),
            })
            .collect(),
        warps,
    })
}

fn access_map(replay: &Replay) -> Option<Vec<ArrayMap>> {
    let (blocks, threads) = (
        replay.start.shape.blocks(),
        replay.start.shape.block_threads(),
    );
    let census =
        (blocks * threads <= map::MAX_THREADS).then(|| map::Census::new(threads as u32))?;
    witness::count(replay, census)?.into_maps()
}

/// The lines that ran, and their surroundings.
fn listing<'a>(lines: impl Iterator<Item = &'a Place>, look_up: LookUp) -> Vec<Place> {
    let mut files: BTreeMap<&str, BTreeSet<u32>> = BTreeMap::new();
    for Place { file, line, .. } in lines {
        let near = line.saturating_sub(CONTEXT_LINES).max(1)..=line + CONTEXT_LINES;
        files.entry(file).or_default().extend(near);
    }
    let each = files.into_iter().flat_map(|(file, lines)| {
        let place = |line| Place {
            file: file.to_owned(),
            ..look_up(file, line)
        };
        let mut places: Vec<_> = lines.into_iter().map(place).collect();
        // The last few may be past the file's end.
        let end = places.iter().rposition(|it| !it.text.is_empty());
        places.truncate(end.map_or(places.len(), |last| last + 1));
        places
    });
    each.collect()
}
