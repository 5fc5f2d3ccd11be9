//! Which compiler a source goes to, and the files that nvcc is then given.

use std::path::Path;

use super::{File, PUBLIC_HEADERS, Route, Source, TIMER, includes, libraries, normalize};

impl Source {
    /// Has nvcc compile it, and its host function run as a process of its own.
    ///
    /// The file that defines the host function may call `gpulab_setup_begin()` and
    /// `gpulab_setup_end()`. Between the two, nothing is timed but kernels.
    pub fn native(mut self) -> Self {
        self.route = Route::Native;
        self
    }

    /// As [`Self::native`], for a student's own host function, all of which is timed.
    pub fn through_nvcc(mut self) -> Self {
        if !self.is_native() {
            self.route = Route::Fallback;
        }
        self
    }

    /// Links in another translation unit, and makes the whole [native](Self::native). One of the
    /// units may have kernels and device variables, and any may define the host function.
    pub fn with_unit(mut self, unit: Self) -> Self {
        for (index, File { path, text, .. }) in unit.files.iter().cloned().enumerate() {
            let name = self.add(path, text);
            if index == 0 || unit.units.contains(&unit.files[index].name) {
                self.units.push(name);
            }
        }
        self.options.extend(unit.options);
        self.native()
    }

    /// Keeps nvcc and the host function from all files but their own, or fails to load.
    pub fn confined(mut self) -> Self {
        self.is_confined = true;
        self
    }

    /// Says that it was written for a card, and not for us. A call that a card would refuse then gives
    /// the host function an error code, and does not end it.
    pub fn lenient(mut self) -> Self {
        self.is_lenient = true;
        self
    }

    /// Names all the host functions that it will be loaded with, so that nvcc builds it only once.
    pub fn with_host_functions(mut self, signatures: &[&str]) -> Self {
        self.built_together = signatures.iter().map(ToString::to_string).collect();
        self
    }

    /// Whether it is [lenient](Self::lenient).
    pub fn is_lenient(&self) -> bool {
        self.is_lenient
    }

    /// Whether it goes through nvcc.
    pub fn is_native(&self) -> bool {
        self.route != Route::Interpreted
    }

    /// Whether it has been [confined](Self::confined).
    pub fn is_confined(&self) -> bool {
        self.is_confined
    }

    /// The same, with each `#include` leading to one of its files or to the system's headers.
    pub(crate) fn with_system_headers(&self) -> Self {
        let mut source = self.clone();
        for file in &mut source.files {
            let folder = file.path.parent().unwrap_or(Path::new(""));
            file.code = includes::rewrite_with(&file.text, |it| self.header(folder, it));
            // CS149's header has this macro, which breaks CUDA 13's Thrust. The C library has the type.
            file.code = file
                .code
                .replace("#define uint unsigned int", "#define uint uint");
        }
        source
    }

    fn header(&self, folder: &Path, wanted: &str) -> Result<String, String> {
        let mut path = normalize(&folder.join(wanted));
        if path.ends_with(TIMER) {
            return Ok(format!("\"../{TIMER}\""));
        }
        if let Some(public) = path.file_name().and_then(|it| PUBLIC_HEADERS.get_file(it)) {
            path = Path::new("kernels/include").join(public.path());
        }
        match self.files.iter().find(|file| file.path == path) {
            Some(file) => Ok(format!("\"{}\"", file.name)),
            None if libraries::is_tame(wanted) => Ok(format!("<{wanted}>")),
            None => Err("it is not one of the submission's files".to_owned()),
        }
    }
}
