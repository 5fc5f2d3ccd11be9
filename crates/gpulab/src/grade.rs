//! `gpulab grade`: the score tables.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use exercise::Exercise;
use exercise::cli::WRONG;
use grader::report::{Report, fraction, html, score_tables, with_tilde};
use grader::{Assignment, Examiner, Outcome};

use crate::options::{Options, next_step};
use crate::page::PageFlag;
use crate::{card_profile, checkout, onwards};

#[derive(Args)]
pub(crate) struct Command {
    #[command(flatten)]
    options: Options,

    /// Exit with 1 if the score is under this share of the points
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_score: Option<f64>,

    /// With no card, estimate times for the one that `calibrate` wrote this file on [default: an H100]
    #[arg(long, value_name = "FILE")]
    card_profile: Option<PathBuf>,

    #[command(flatten)]
    page: PageFlag,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let Self {
            options,
            min_score,
            card_profile,
            page,
        } = self;
        let assignments = options.assignments()?;
        let card_profile = card_profile::read(card_profile.as_deref())?;
        let mut examiner = options.examiner()?;
        examiner.card_profile = card_profile;
        examiner.illustrates = page.is_wanted();
        // Scripts that ask for JSON in either form get nothing else on standard output.
        let token = env::var("GRADING_TOKEN")
            .ok()
            .filter(|token| !token.is_empty());
        let mut flags = options.flags.clone();
        flags.json |= token.is_some();
        flags.say(options.heading(&examiner));

        let say_table = |graded: &[Outcome]| {
            graded
                .iter()
                .flat_map(|outcome| options.explain(outcome, examiner.seed))
                .for_each(|text| flags.say(text));
            if token.is_none() {
                score_tables(graded)
                    .iter()
                    .for_each(|table| flags.say(table));
            }
            graded
                .iter()
                .flat_map(|outcome| &outcome.notes)
                .for_each(|note| flags.say(format!("Note: {note}.")));
            flags.say("");
        };
        let mut tables = assignments.chunk_by(|a, b| a.layout == b.layout).peekable();
        let (mut outcomes, mut graded) = (Vec::new(), Vec::new());
        let grade = |examiner: &Examiner, it: &Assignment| examiner.grade(it, options.select(it));
        examiner.side_by_side(&assignments, grade, |outcome| {
            graded.push(outcome);
            if tables.next_if(|it| it.len() == graded.len()).is_some() {
                say_table(&graded);
                outcomes.append(&mut graded);
            }
        })?;

        let report = Report::new(examiner.device_name(), examiner.seed, &outcomes);
        let in_checkout = outcomes.iter().filter(|_| options.cs149.is_some());
        summary(&report, &examiner.card_profile.name)
            .into_iter()
            .chain(in_checkout.filter_map(checkout::total))
            .chain(onwards::lines(options, &examiner, &assignments, &outcomes))
            .chain(next_step(&outcomes))
            .for_each(|line| flags.say(line));
        if options.flags.json {
            anstream::println!("{}", serde_json::to_string(&report)?);
        } else if let Some(token) = token {
            let counted = [scan::Scan.info().name, scan::FindRepeats.info().name];
            anstream::println!("{token}{}", report.course_json(&counted));
        }
        let title = format!("Grade: {}", flags.solution);
        page.write(
            |it| flags.say(it),
            || html::grade_page(&title, &examiner, &outcomes, &options.replay(examiner.seed)),
        )?;
        exit_code(&report, *min_score)
    }
}

fn summary(report: &Report, estimated_card: &str) -> Vec<String> {
    let mut lines = Vec::new();
    if report.rows.iter().any(|row| row.ms.is_some()) {
        lines.push("Times are in ms. The last two columns are your time over the tuned solution's, and over the floor.".to_owned());
    }
    if report.rows.iter().any(|row| row.estimated) {
        let card = gpu_common::text::printable(estimated_card);
        lines.push(format!("A figure with a ~ is the simulator's estimate for this card: {card}. See docs/student/estimates.md."));
    }
    let overall = with_tilde(
        report.is_estimated(),
        fraction(report.score, report.max_score),
    );
    lines.push(match report.score {
        Some(_) => format!("Overall: {overall}"),
        None => {
            "There is no overall score, since the rows with a dash need an NVIDIA card.".to_owned()
        }
    });
    lines
}

fn exit_code(report: &Report, min_score: Option<f64>) -> Result<ExitCode> {
    let Some(percent) = min_score else {
        return Ok(ExitCode::SUCCESS);
    };
    let Some((score, max_score)) = report.score.zip(report.max_score) else {
        bail!("--min-score needs a score, and some of this code can only be scored on a card");
    };
    Ok(if 100.0 * score < percent * max_score {
        WRONG.into()
    } else {
        ExitCode::SUCCESS
    })
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("give a number from 0 to 100")
}
