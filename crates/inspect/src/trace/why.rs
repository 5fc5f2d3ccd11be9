//! Tells how an element came by its value, as numbered causes that refer to one another.

use gpu_common::trace::{Act, Cause, Deed, Input, Origin, Why};
use gpu_common::{Lead, Place, Thread, text};

use super::words;
use crate::figures::kernel_name;

pub(super) fn describe(why: &Why) -> String {
    let Input { name, origin, .. } = &why.asked;
    let mut opening = match *origin {
        Origin::Cause(index) => format!("Why {}:", equation(name, &why.causes[index].value)),
        Origin::Unfollowed => {
            format!("`{name}` was written too far back to follow; use a smaller input.")
        }
        _ => format!(
            "This value is no kernel's work: {}.",
            input(&why.asked, None)
        ),
    };
    if let Some(twin) = &why.twin {
        opening = format!(
            "The host wrote {name} after the last launch, which had written an array of the same size.\nThere, it is {}.",
            input(twin, None)
        );
    }
    if let Some((name, launch, thread)) = &why.nearest {
        opening += &format!(
            "\nThe nearest element that a kernel wrote is {name}. To watch its thread: {}",
            flags_to_watch(*launch, *thread)
        );
    }
    let causes = (1..)
        .zip(&why.causes)
        .map(|(number, it)| cause(number, it, why));
    let first = why.causes.iter().find_map(|it| it.deed.as_ref());
    let next = first.map(|it| {
        format!(
            "To watch {}: {}",
            words::thread(it.thread, &it.launch),
            flags_to_watch(it.launch.number, it.thread)
        )
    });
    [opening]
        .into_iter()
        .chain(causes)
        .chain(next)
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn flags_to_watch(launch: u64, thread: Thread) -> String {
    let lead = Lead::Thread {
        launch,
        thread,
        rival: None,
    };
    lead.flags().join(" ")
}

fn cause(number: usize, cause: &Cause, why: &Why) -> String {
    let launch = |it: &Cause| it.deed.as_ref().map(|it| it.launch.number);
    let is_new_launch = number == 1 || launch(cause) != launch(&why.causes[number - 2]);
    let how = cause
        .deed
        .as_ref()
        .map_or("copied within the device by the host".to_owned(), |it| {
            deed(it, is_new_launch)
        });
    let place = cause
        .deed
        .as_ref()
        .map(|it| &it.place)
        .filter(|it| it.line > 0);
    let mut lines = vec![format!(
        "{number:2}. {}, {how}",
        equation(&cause.name, &cause.value)
    )];
    lines.extend(place.map(|it| format!("    {}:{} | {}", it.file, it.line, it.text.trim())));
    if !cause.indices.is_empty() {
        let indices: Vec<_> = cause
            .indices
            .iter()
            .map(|(name, value)| format!("{name} = {value}"))
            .collect();
        lines.push(format!("    where {}", indices.join(", ")));
    }
    let mut inputs: Vec<_> = cause.inputs.iter().map(|it| input(it, place)).collect();
    if cause.omitted > 0 {
        inputs.insert(
            inputs.len() / 2,
            format!("… {} more …", text::count(cause.omitted as u64)),
        );
    }
    let words = ["from"].into_iter().chain(std::iter::repeat("and"));
    lines.extend(
        words
            .zip(inputs)
            .map(|(word, input)| format!("    {word:>5} {input}")),
    );
    lines.join("\n")
}

fn deed(deed: &Deed, names_launch: bool) -> String {
    let (verb, remark) = match deed.act {
        Act::Set(1) => ("set", String::new()),
        Act::Set(rounds) => (
            "set",
            format!(", over {} rounds of this line", text::count(rounds)),
        ),
        Act::Stored(1) => ("stored", String::new()),
        Act::Stored(count) => (
            "stored",
            format!(", the last of {} stores to it", text::count(count)),
        ),
        Act::Updated(1) => ("updated", ", by one atomic".to_owned()),
        Act::Updated(count) => (
            "updated",
            format!(", the last of {} atomics on it", text::count(count)),
        ),
    };
    let launch = names_launch.then(|| {
        format!(
            " in launch {} ({})",
            deed.launch.number,
            kernel_name(&deed.launch.kernel)
        )
    });
    format!(
        "{verb} by {}{}{remark}",
        words::thread(deed.thread, &deed.launch),
        launch.unwrap_or_default()
    )
}

/// `reader` is the line that uses it.
fn input(input: &Input, reader: Option<&Place>) -> String {
    let origin = match &input.origin {
        Origin::Cause(index) => format!("see {}", index + 1),
        Origin::Line(it) if reader.is_some_and(|reader| reader.file == it.file) => {
            format!("set on line {}", it.line)
        }
        Origin::Line(it) => format!("set at {}:{}", it.file, it.line),
        Origin::Host => "from the host".to_owned(),
        Origin::Filled => "as it was set up".to_owned(),
        Origin::Unwritten => "NEVER WRITTEN".to_owned(),
        Origin::Refused => "OUT OF BOUNDS".to_owned(),
        Origin::Unfollowed => "not followed".to_owned(),
    };
    let holder = input.holder.map(|thread| format!(" in thread {thread}"));
    format!(
        "{}{} ({origin})",
        equation(&input.name, &input.value),
        holder.unwrap_or_default()
    )
}

fn equation(name: &str, value: &Option<String>) -> String {
    value
        .as_ref()
        .map_or_else(|| name.to_owned(), |value| format!("{name} = {value}"))
}
