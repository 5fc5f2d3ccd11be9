//! Tells a warp's path in the terminal, line by line.

use gpu_common::Place;
use gpu_common::trace::{Step, Trace, WarpTrace, fold, steps};

use super::lanes;
use super::words::{self, Beat};

const MAX_STEPS: usize = 80;
const MAX_EFFECTS: usize = 12;

pub(super) fn describe(trace: &Trace) -> String {
    let warp = &trace.warps[0];
    let mut lines = vec![
        words::launch(&trace.launch),
        words::warp(warp, &trace.launch),
        String::new(),
    ];
    let mut items = warp.items.clone();
    fold(&mut items, MAX_STEPS);
    let gutter = steps(&items)
        .iter()
        .map(|it| it.place.line.to_string().len())
        .fold(2, usize::max);

    let (mut last, mut rounds) = (None::<&Place>, None);
    for beat in words::beats(&items) {
        match beat {
            Beat::Rounds(all) => rounds = Some(all),
            Beat::Gap(what) => lines.push(format!("{:gutter$} : {what}", "")),
            // A line with `?:` or `&&` in it parts the lanes many times, to no effect.
            Beat::Step(step) if step.effects.is_empty() && last == Some(&step.place) => {}
            Beat::Step(step) => {
                lines.extend(rounds.take().map(|all| match all.is_empty() {
                    true => format!("{:gutter$} + after the loop", ""),
                    false => format!("{:gutter$} + {}", "", all.join(", ")),
                }));
                if last
                    .replace(&step.place)
                    .is_none_or(|it| it.file != step.place.file)
                {
                    lines.push(format!("{:gutter$}--> {}", "", step.place.file));
                }
                lines.push(format!(
                    "{:gutter$} | {}{}",
                    step.place.line,
                    step.place.text.trim(),
                    active(step.lanes, warp.lanes)
                ));
                lines.extend(effects(step, warp).map(|it| format!("{:gutter$} |     {it}", "")));
            }
        }
    }
    if warp.is_cut_short {
        lines.push("The warp goes on for longer than a trace can follow.".to_owned());
    } else if items.is_empty() {
        lines.push("This warp ran no line of your code.".to_owned());
    }
    lines.join("\n")
}

/// Names the lanes, unless they are all that there could be.
fn active(mask: u32, all: u32) -> String {
    match mask.count_ones() {
        _ if mask == all => String::new(),
        1 => format!("    [only lane {}]", lanes::list(mask)),
        _ => format!("    [only lanes {}]", lanes::list(mask)),
    }
}

fn effects(step: &Step, warp: &WarpTrace) -> impl Iterator<Item = String> {
    let (lane, more) = (words::lane(warp), step.effects.len() > MAX_EFFECTS);
    let each = step.effects.iter().take(MAX_EFFECTS).map(move |effect| {
        let own = words::lanes_part(effect, lane).map(|it| format!("    [lane {lane}: {it}]"));
        format!(
            "{}{}{}",
            words::effect(effect),
            active(effect.lanes, step.lanes),
            own.unwrap_or_default()
        )
    });
    each.chain(more.then(|| "and more".to_owned()))
}
