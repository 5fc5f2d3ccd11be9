//! What to ask of `--trace` or `--why`, to have a diagnostic explained.

use serde::{Deserialize, Serialize};

/// One thread of a launch. Both numbers count with x fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Thread {
    /// Its block's number in the grid.
    pub block: u32,
    /// Its own in the block.
    pub index: u32,
}

/// Where the cause of a [`Diagnostic`](crate::Diagnostic) is to be seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lead {
    /// In how this element, such as `out[5]`, came by its value.
    Element(String),
    /// In what a thread did.
    Thread {
        /// Counted from 1.
        launch: u64,
        /// The thread at fault.
        thread: Thread,
        /// The one that it races with.
        rival: Option<Thread>,
    },
}

impl Lead {
    /// The flags that follow it, word by word.
    pub fn flags(&self) -> Vec<String> {
        match *self {
            Self::Element(ref element) => vec!["--why".to_owned(), element.clone()],
            Self::Thread {
                launch,
                thread,
                rival,
            } => {
                let mut words = vec![
                    "--trace".to_owned(),
                    format!("{}:{}", thread.block, thread.index),
                ];
                if launch > 1 {
                    words.extend(["--launch".to_owned(), launch.to_string()]);
                }
                if rival.is_some() {
                    words.extend(["--html", "race.html"].map(str::to_owned));
                }
                words
            }
        }
    }
}
