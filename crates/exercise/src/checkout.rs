//! A checkout of Stanford CS149's third assignment, taken as a student's work.
//!
//! Nothing of that course's is kept here. A problem only says where its file lies in a checkout,
//! and brings a driver if the file has no host function of ours.

use std::path::{Path, PathBuf};

use gpu_common::{Diagnostic, Files, Result, Source};

use crate::{CS149, Entry, REFERENCE};

/// What the driver is called in messages. It stands beside the file, to share its headers.
const DRIVER_NAME: &str = "gpulab_driver.cu";

/// The file of a checkout that holds the work on a problem.
#[derive(Clone, Copy, Debug)]
pub struct CheckoutFile {
    /// Where it lies, from the top of the checkout.
    pub path: &'static str,
    /// A name that it has and a file of our own layout has not, if the two differ.
    pub sign: Option<&'static str>,
    /// The host functions of all the problems that it holds, if those are several.
    pub functions: &'static [&'static str],
    /// What the course's clock adds to every time, since it does not warm up as ours does.
    pub cold_start_ms: f64,
    /// What runs it, if it does not define the problem's host function.
    pub driver: Option<Driver>,
}

/// C++ of our own that runs a checkout's file. The problem's solution [`CS149`] names its function.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    /// Its source.
    pub text: &'static str,
    /// Whether it cannot put the case of this name to the file.
    pub skips: fn(&str) -> bool,
    /// Why not, as a clause.
    pub why_skipped: &'static str,
    /// Whether a finding is of the course's given code, and so no fault of a student's.
    pub excuses: fn(&Diagnostic) -> bool,
}

impl CheckoutFile {
    /// Whether `file`, one of `files`, is this one and could be none of ours.
    pub fn is(&self, file: &Path, files: &dyn Files) -> bool {
        let has = |sign| files.read(file).is_ok_and(|text| text.contains(sign));
        file.file_name() == Path::new(self.path).file_name() && self.sign.is_some_and(has)
    }

    /// Takes `file`, one of `files`, as this one.
    pub fn entry(&self, file: &Path, files: &dyn Files) -> Result<Entry> {
        let source = Source::gather(file, files)?
            .lenient()
            .with_host_functions(self.functions);
        let Some(Driver { text, .. }) = self.driver else {
            let launch = REFERENCE.to_owned();
            return Ok(Entry { launch, source });
        };
        let path = file.with_file_name(DRIVER_NAME);
        let driver = Source::gather(&path.clone(), &WithDriver { path, text, files })?;
        Ok(Entry {
            launch: CS149.to_owned(),
            source: source.with_unit(driver).native(),
        })
    }
}

/// A checkout's files, and a driver among them.
struct WithDriver<'a> {
    path: PathBuf,
    text: &'static str,
    files: &'a dyn Files,
}

impl Files for WithDriver<'_> {
    fn read(&self, path: &Path) -> Result<String, String> {
        match path == self.path {
            true => Ok(self.text.to_owned()),
            false => self.files.read(path),
        }
    }
}
