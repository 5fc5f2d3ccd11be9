//! Calls NVRTC, NVIDIA's run-time compiler, which needs neither a driver nor a card.
//!
//! cudarc's own binding cannot load the library from a path of our choosing, and gives neither
//! machine code nor warnings, so the dozen calls are bound here.
#![expect(unsafe_code, reason = "calls a C library")]

mod environment;
mod fetch;
pub(crate) mod headers;
mod locate;
pub(crate) mod log;

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::{process, ptr};

use diagnostic::{Error, Result};
use libloading::Library;

use crate::output::Output;
use crate::runaway::within_limits;

type Handle = *mut c_void;
type Strings = *const *const c_char;
type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
type Create = unsafe extern "C" fn(
    *mut Handle,
    *const c_char,
    *const c_char,
    c_int,
    Strings,
    Strings,
) -> c_int;
type Compile = unsafe extern "C" fn(Handle, c_int, Strings) -> c_int;
type Destroy = unsafe extern "C" fn(*mut Handle) -> c_int;
type GetSize = unsafe extern "C" fn(Handle, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Handle, *mut u8) -> c_int;

const SUCCESS: c_int = 0;
const ERROR_COMPILATION: c_int = 6;

/// The loaded compiler.
pub struct Nvrtc {
    path: PathBuf,
    version: (c_int, c_int),
    create: Create,
    compile: Compile,
    destroy: Destroy,
    log: (GetSize, GetBytes),
    ptx: (GetSize, GetBytes),
    cubin: (GetSize, GetBytes),
    /// Keeps the functions above in memory.
    _libraries: (Option<Library>, Library),
}

impl Nvrtc {
    /// Whether NVIDIA offers one for this system and processor. It does not for macOS.
    pub(crate) fn is_made_for_this_platform() -> bool {
        fetch::NVRTC.is_offered()
    }

    /// Such as `12.9`.
    pub fn version(&self) -> String {
        format!("{}.{}", self.version.0, self.version.1)
    }

    /// The library's file.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    fn load(path: &Path, builtins: Option<&Path>) -> Result<Self, libloading::Error> {
        // SAFETY: these are NVIDIA's libraries, whose initialisers ask nothing of us. Each function
        // is given the type that nvrtc.h declares, and the libraries are kept beside the pointers.
        unsafe {
            // NVRTC opens its builtins by bare name, which works only if they are already loaded.
            let builtins = builtins.map(|path| Library::new(path)).transpose()?;
            let library = Library::new(path)?;
            let getter = |name: &str| -> Result<(GetSize, GetBytes), libloading::Error> {
                Ok((*library.get(format!("{name}Size"))?, *library.get(name)?))
            };
            let mut version = (0, 0);
            library.get::<Version>("nvrtcVersion")?(&mut version.0, &mut version.1);
            Ok(Self {
                path: path.to_owned(),
                version,
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                log: getter("nvrtcGetProgramLog")?,
                ptx: getter("nvrtcGetPTX")?,
                cubin: getter("nvrtcGetCUBIN")?,
                _libraries: (builtins, library),
            })
        }
    }

    /// Compiles the first of `files`, each a name and its text. The others are its headers.
    /// Errors in the program give an output with a log and nothing else.
    pub(crate) fn compile(
        &'static self,
        files: &[(&str, &str)],
        options: &[String],
    ) -> Result<Output> {
        let owned = |&(name, text): &(&str, &str)| (name.to_owned(), text.to_owned());
        let (files, options): (Vec<_>, _) = (files.iter().map(owned).collect(), options.to_vec());
        within_limits(process::id(), move || self.compile_here(&files, &options)).unwrap_or_else(Ok)
    }

    fn compile_here(&self, files: &[(String, String)], options: &[String]) -> Result<Output> {
        let program = Program::new(self, files)?;
        let options = CStrings::new(options.iter().map(String::as_str));
        // SAFETY: the program is live, and the options outlive the call.
        let status = unsafe {
            (self.compile)(
                program.handle,
                options.pointers.len() as c_int,
                options.pointers.as_ptr(),
            )
        };
        let log = program.text(self.log);
        match status {
            SUCCESS => Ok(Output {
                log,
                ptx: program.text(self.ptx),
                cubin: program.bytes(self.cubin),
            }),
            ERROR_COMPILATION => Ok(Output {
                log,
                ..Output::default()
            }),
            _ => Err(self.failure(status, &log)),
        }
    }

    fn failure(&self, status: c_int, log: &str) -> Error {
        Error::Setup(format!(
            "NVRTC {} at {} failed with code {status}: {}\n\
             If it is too old for this card, `gpulab doctor --fetch` installs a newer one.",
            self.version(),
            self.path.display(),
            log.trim()
        ))
    }
}

/// One compilation, destroyed when dropped.
struct Program<'a> {
    nvrtc: &'a Nvrtc,
    handle: Handle,
}

impl<'a> Program<'a> {
    fn new(nvrtc: &'a Nvrtc, files: &[(String, String)]) -> Result<Self> {
        let names = CStrings::new(files.iter().map(|file| file.0.as_str()));
        let texts = CStrings::new(files.iter().map(|file| file.1.as_str()));
        let (name, header_names) = (names.pointers[0], &names.pointers[1..]);
        let (text, headers) = (texts.pointers[0], &texts.pointers[1..]);
        let mut handle = ptr::null_mut();
        let count = headers.len() as c_int;
        // SAFETY: both arrays hold `count` C strings, which NVRTC copies during the call.
        let status = unsafe {
            (nvrtc.create)(
                &mut handle,
                text,
                name,
                count,
                headers.as_ptr(),
                header_names.as_ptr(),
            )
        };
        if status == SUCCESS {
            Ok(Self { nvrtc, handle })
        } else {
            Err(nvrtc.failure(status, ""))
        }
    }

    fn bytes(&self, (get_size, get): (GetSize, GetBytes)) -> Vec<u8> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer has the size that NVRTC asks for.
        unsafe {
            get_size(self.handle, &mut size);
            let mut bytes = vec![0; size];
            if size > 0 {
                get(self.handle, bytes.as_mut_ptr());
            }
            bytes
        }
    }

    fn text(&self, getter: (GetSize, GetBytes)) -> String {
        String::from_utf8_lossy(&self.bytes(getter)).replace('\0', "")
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is live, and is not used again.
        unsafe { (self.nvrtc.destroy)(&mut self.handle) };
    }
}

/// An array of C strings, as C takes it.
struct CStrings {
    pointers: Vec<*const c_char>,
    _owned: Vec<CString>,
}

impl CStrings {
    fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let owned: Vec<CString> = texts
            .map(|text| CString::new(text).unwrap_or_default())
            .collect();
        Self {
            pointers: owned.iter().map(|text| text.as_ptr()).collect(),
            _owned: owned,
        }
    }
}
