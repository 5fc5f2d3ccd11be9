//! The flags that look inside a run: `--trace`, `--why`, and those that go with them.

use anyhow::Result;
use clap::{ArgGroup, Args};
use gpu_common::trace::{Answer, Question, ThreadName};

use crate::page::PageFlag;

#[derive(Args)]
#[command(
    next_help_heading = "Looking inside",
    group(ArgGroup::new("question").args(["trace", "why"]).multiple(true)),
    mut_arg("html", |flag| flag.requires("question").help("Also write a page that steps through the trace, such as trace.html")),
)]
pub(crate) struct QuestionFlags {
    /// Show this thread's warp line by line. Each number counts from 0, or is X,Y[,Z]
    #[arg(long, value_name = "BLOCK:THREAD")]
    trace: Option<ThreadName>,

    /// Show who stored this element, such as 'out[5]', and what its value was made of
    #[arg(long, value_name = "NAME[INDEX]")]
    why: Option<String>,

    /// The launch to trace, counted from 1 [default: the first]; --why looks at memory after it [default: the last]
    #[arg(long, value_name = "N", requires = "question", value_parser = launch_number)]
    launch: Option<u64>,

    #[command(flatten)]
    page: PageFlag,
}

impl QuestionFlags {
    /// Nothing if neither is asked.
    pub(crate) fn question(&self) -> Option<Question> {
        (self.trace.is_some() || self.why.is_some()).then(|| Question {
            thread: self.trace,
            element: self.why.clone(),
            launch: self.launch,
            draws: self.page.is_wanted(),
            may_end_run: false,
        })
    }

    /// Has the answer said, and writes its page if one is wanted.
    pub(crate) fn tell(&self, subject: &str, answer: &Answer, say: impl Fn(&str)) -> Result<()> {
        say(&format!("\n{}", inspect::trace::describe(answer)));
        self.page.write(say, || {
            inspect::trace::page(&format!("Inside {subject}"), answer)
        })
    }
}

fn launch_number(text: &str) -> Result<u64, &'static str> {
    text.parse()
        .ok()
        .filter(|&it| it > 0)
        .ok_or("launches are counted from 1")
}
