//! The `--html` flag.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use gpu_common::atomic;

#[derive(Args)]
pub(crate) struct PageFlag {
    /// Also write the results as one self-contained page, such as report.html
    #[arg(long, value_name = "FILE", value_parser = page_file)]
    html: Option<PathBuf>,
}

impl PageFlag {
    pub(crate) fn is_wanted(&self) -> bool {
        self.html.is_some()
    }

    /// Makes the page and writes it, if it is wanted.
    pub(crate) fn write(&self, say: impl Fn(&str), page: impl FnOnce() -> String) -> Result<()> {
        if let Some(file) = &self.html {
            atomic::write(file, page().as_bytes())?;
            say(&format!("Page: {}", file.display()));
        }
        Ok(())
    }
}

/// Refuses at once what would fail after the work is done, or would overwrite a kernel.
fn page_file(name: &str) -> Result<PathBuf, String> {
    let file = PathBuf::from(name);
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    if extension != "html" && extension != "htm" {
        return Err("give a name that ends in .html".to_owned());
    }
    match file
        .parent()
        .filter(|it| !it.as_os_str().is_empty() && !it.is_dir())
    {
        Some(folder) => Err(format!(
            "there is no folder {}; make it first",
            folder.display()
        )),
        None => Ok(file),
    }
}
