//! Folds what the lanes of a warp hold into a few words: `7`, `in[0…31]`, `0…62 by 2`.

/// Larger whole numbers do not all fit an `f64`, and could seem to count up when they do not.
const LARGEST_EXACT: f64 = 9e15;
const SHORTEST_RUN: usize = 3;

/// The lanes of a mask, lowest first.
pub(super) fn of(mask: u32) -> impl Iterator<Item = usize> {
    (0..32).filter(move |lane| mask >> lane & 1 != 0)
}

/// Such as `0…15` or `1…31 by 2`.
pub(super) fn list(mask: u32) -> String {
    let numbers: Vec<_> = of(mask).map(|lane| lane.to_string()).collect();
    runs(&numbers).join(", ")
}

/// Each lane's text, in about `width` characters at most.
pub(super) fn fold(texts: &[String], width: usize) -> String {
    if let [first, rest @ ..] = texts
        && rest.iter().all(|it| it == first)
    {
        return first.clone();
    }
    let (mut line, mut runs) = (String::new(), runs(texts).into_iter());
    line.extend(runs.next());
    for run in runs {
        if line.len() + run.len() > width {
            return line + ", …";
        }
        line += &format!(", {run}");
    }
    line
}

fn runs(mut texts: &[String]) -> Vec<String> {
    let mut runs = Vec::new();
    while let Some(first) = texts.first() {
        let step = texts.get(1).and_then(|second| steps(first, second));
        let follows = |pair: &&[String]| step.is_some() && steps(&pair[0], &pair[1]) == step;
        let length = 1 + texts.windows(2).take_while(follows).count();
        let run = step.filter(|_| length >= SHORTEST_RUN);
        runs.push(
            run.as_ref()
                .map_or_else(|| first.clone(), |step| span(&texts[..length], step)),
        );
        texts = &texts[if run.is_some() { length } else { 1 }..];
    }
    runs
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['[', ']'])
}

/// A piece's number and what follows it.
fn number(piece: &str) -> Option<(f64, &str)> {
    let digits = piece.trim_end_matches(']');
    let number = digits
        .parse()
        .ok()
        .filter(|it: &f64| it.abs() < LARGEST_EXACT)?;
    Some((number, &piece[digits.len()..]))
}

/// How much each piece grows from one text to the next, if they differ in numbers alone.
fn steps(one: &str, next: &str) -> Option<Vec<f64>> {
    let step = |(one, next): (&str, &str)| match one == next {
        true => Some(0.0),
        false => Some(number(next)?.0 - number(one)?.0).filter(|&it| it != 0.0),
    };
    (pieces(one).count() == pieces(next).count())
        .then(|| pieces(one).zip(pieces(next)).map(step).collect())?
}

fn span(run: &[String], steps: &[f64]) -> String {
    let (first, last) = (&run[0], &run[run.len() - 1]);
    if first == last {
        return format!("{first} ×{}", run.len());
    }
    let each = pieces(first)
        .zip(pieces(last))
        .zip(steps)
        .map(|((first, last), &step)| {
            let (start, end, close) = match number(last) {
                Some((_, close)) if step != 0.0 => (
                    first.trim_end_matches(']'),
                    last.trim_end_matches(']'),
                    close,
                ),
                _ => return first.to_owned(),
            };
            let by = if step.abs() == 1.0 {
                String::new()
            } else {
                format!(" by {}", step.abs())
            };
            format!("{start}…{end}{by}{close}")
        });
    each.collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn folded(text: impl Fn(usize) -> String) -> String {
        fold(&(0..32).map(text).collect::<Vec<_>>(), 60)
    }

    #[test]
    fn lanes_that_agree_or_count_are_folded() {
        assert_eq!(folded(|_| "2.5".into()), "2.5");
        assert_eq!(folded(|lane| format!("in[{}]", 64 + lane)), "in[64…95]");
        assert_eq!(
            folded(|lane| format!("{:?}", 8.0 - 0.5 * lane as f32)),
            "8.0…-7.5 by 0.5"
        );
        assert_eq!(
            folded(|lane| format!("t[{}][{}].x", lane / 16, lane % 16)),
            "t[0][0…15].x, t[1][0…15].x"
        );
        assert_eq!(
            folded(|lane| (lane < 2).to_string()),
            "true, true, false ×30"
        );
        assert!(folded(|lane| (lane * lane).to_string()).ends_with(", …"));
        assert_eq!(list(0xAAAA_AAAA), "1…31 by 2");
    }

    fn unfolded(run: &str) -> Vec<i32> {
        if let Some((value, count)) = run.split_once(" ×") {
            return vec![value.parse().unwrap(); count.parse().unwrap()];
        }
        let (span, by) = run.split_once(" by ").unwrap_or((run, "1"));
        let (first, last) = span.split_once('…').unwrap_or((span, span));
        let [first, last, by] = [first, last, by].map(|it| it.parse::<i32>().unwrap());
        (0..=(last - first).abs() / by)
            .map(|it| first + it * by * (last - first).signum())
            .collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn folding_loses_nothing(values in prop::collection::vec(-3..4, 1..=32)) {
            let texts: Vec<_> = values.iter().map(i32::to_string).collect();
            prop_assert_eq!(runs(&texts).iter().flat_map(|it| unfolded(it)).collect::<Vec<_>>(), values);
        }
    }
}
