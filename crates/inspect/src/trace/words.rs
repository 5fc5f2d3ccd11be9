//! The phrases that the terminal and the page have in common.

use gpu_common::trace::{Action, Answer, Effect, Item, Launched, Round, Step, WarpTrace, steps};
use gpu_common::{Card, Dim3, Thread, text};

use super::lanes;
use crate::figures::kernel_name;

/// The characters for the names of an effect, and as many again for its values.
const WIDTH: usize = 48;
const MAX_KERNELS: usize = 12;

/// A step, or a remark between steps.
pub(super) enum Beat<'a> {
    Step(&'a Step),
    /// A round begins, inside these others. Each is such as `round 2 of 8`.
    Rounds(Vec<String>),
    /// Something is left out.
    Gap(String),
}

/// A path from start to end.
pub(super) fn beats(items: &[Item<Step>]) -> Vec<Beat<'_>> {
    let mut beats = Vec::new();
    add_beats(items, &[], &mut beats);
    beats
}

fn add_beats<'a>(items: &'a [Item<Step>], around: &[String], beats: &mut Vec<Beat<'a>>) {
    for item in items {
        match item {
            Item::Step(step) => beats.push(Beat::Step(step)),
            Item::Gap(steps) => beats.push(Beat::Gap(format!(
                "{} more steps are left out",
                text::count(*steps as u64)
            ))),
            Item::Loop(rounds, count) => {
                let mut next = 1;
                for Round { number, items } in
                    rounds.iter().filter(|it| !steps(&it.items).is_empty())
                {
                    beats.extend(left_out(next, number - 1));
                    let inner = [around, &[format!("round {number} of {count}")]].concat();
                    beats.push(Beat::Rounds(inner.clone()));
                    add_beats(items, &inner, beats);
                    next = number + 1;
                }
                beats.extend(left_out(next, *count));
                beats.push(Beat::Rounds(around.to_vec()));
            }
        }
    }
}

fn left_out(first: usize, last: usize) -> Option<Beat<'static>> {
    (first <= last).then(|| {
        Beat::Gap(match first == last {
            true => format!("round {first} is left out"),
            false => format!("rounds {first} to {last} are left out"),
        })
    })
}

/// Such as `Launch 2: scan<<<(4,1,1), (256,1,1)>>>`.
pub(super) fn launch(launch: &Launched) -> String {
    let (grid, block) = (Dim3(launch.shape.grid), Dim3(launch.shape.block));
    format!(
        "Launch {}: {}<<<{grid}, {block}>>>",
        launch.number,
        kernel_name(&launch.kernel)
    )
}

/// What `--launch` chooses from, unless there is only one.
pub(super) fn launches(answer: &Answer) -> Option<String> {
    let mut last = 0;
    let each = answer
        .launches
        .iter()
        .take(MAX_KERNELS)
        .map(|(kernel, count)| {
            let kernel = kernel_name(kernel);
            last += count;
            match count {
                1 => format!("{last} is {kernel}"),
                _ => format!("{} to {last} are {kernel}", last + 1 - count),
            }
        });
    let more =
        (answer.was_ended || answer.launches.len() > MAX_KERNELS).then(|| "more follow".to_owned());
    let all: Vec<_> = each.chain(more).collect();
    (last > 1 || answer.was_ended).then(|| format!("For --launch N: {}.", all.join("; ")))
}

/// Such as `thread 37 of block 2`, with coordinates where there is more than one dimension.
pub(super) fn thread(thread: Thread, launch: &Launched) -> String {
    let position = |index: u32, [width, height, depth]: [u32; 3]| match (height, depth) {
        (1, 1) => index.to_string(),
        (_, 1) => format!("({},{})", index % width, index / width),
        _ => format!(
            "({},{},{})",
            index % width,
            index / width % height,
            index / width / height
        ),
    };
    format!(
        "thread {} of block {}",
        position(thread.index, launch.shape.block),
        position(thread.block, launch.shape.grid)
    )
}

pub(super) fn lane(warp: &WarpTrace) -> usize {
    (warp.thread.index % Card::WARP_SIZE) as usize
}

/// Such as `Warp 1, in which thread 37 of block 2 is lane 5`.
pub(super) fn warp(warp: &WarpTrace, launch: &Launched) -> String {
    let number = warp.thread.index / Card::WARP_SIZE;
    format!(
        "Warp {number}, in which {} is lane {}",
        thread(warp.thread, launch),
        lane(warp)
    )
}

/// A word for what is done, or none for an assignment.
pub(super) fn verb(action: &Action) -> String {
    match action {
        Action::Set(_) => "",
        Action::Load => "load",
        Action::Store => "store",
        Action::Atomic(op) => return format!("atomic{op}"),
        Action::Found => "found",
        Action::Shuffle => "shuffle",
        Action::Barrier => "wait for the block",
        Action::Exit => "exit",
    }
    .to_owned()
}

/// Such as `load in[0…31] = 7, 3, 9, …`.
pub(super) fn effect(effect: &Effect) -> String {
    let [names, values] = [&effect.names, &effect.values].map(|it| lanes::fold(it, WIDTH));
    let said = format!(
        "{} {}",
        verb(&effect.action),
        joined(&effect.action, &names, &values)
    );
    match effect.passes {
        0 | 1 => said.trim().to_owned(),
        passes => format!("{said} (bank conflicts: {passes} passes)"),
    }
}

/// One lane's part in an effect, unless all lanes' parts are the same.
pub(super) fn lanes_part(effect: &Effect, lane: usize) -> Option<String> {
    let rank = lanes::of(effect.lanes).position(|it| it == lane)?;
    let differs = |texts: &[String]| texts.iter().any(|it| *it != texts[0]);
    let value = effect.values.get(rank)?;
    match differs(&effect.names) {
        true => Some(joined(&effect.action, &effect.names[rank], value)),
        false => differs(&effect.values).then(|| value.clone()),
    }
}

fn joined(action: &Action, names: &str, values: &str) -> String {
    match action {
        Action::Barrier | Action::Exit => String::new(),
        Action::Shuffle => format!("from lanes {values}"),
        Action::Atomic(_) => format!("{names} with {values}"),
        _ => format!("{names} = {values}"),
    }
}
