//! Opens the driver, owns its handles, and puts its error codes into words.

use std::cell::RefCell;
use std::sync::Arc;

use cuda_runtime::Stream;
use cudarc::driver::sys::{CUdevice_attribute as Attribute, CUresult as Code};
use cudarc::driver::{CudaContext, DriverError, result as cuda, sys};

use crate::occupancy::Sm;
use crate::{Card, Diagnostic, Error, Event, Properties, Result};

const OLDEST_CAPABILITY: u32 = 75;
const OLDEST_DRIVER: i32 = 12_000;
const RESET: &str = "the driver reset the card";

/// The first card's context, current on this thread. Streams and events are made on first use.
pub(super) struct Context {
    pub(super) properties: Properties,
    streams: RefCell<Vec<sys::CUstream>>,
    events: RefCell<Vec<sys::CUevent>>,
    _primary: Arc<CudaContext>,
}

impl Context {
    pub(super) fn open() -> Result<Self> {
        require_driver()?;
        let primary = CudaContext::new(0).map_err(cannot_open)?;
        let properties = properties(&primary).map_err(cannot_open)?;
        if properties.capability < OLDEST_CAPABILITY {
            return Err(Error::NoCard(format!(
                "the {} is older than compute capability 7.5; use a newer card, or --device sim",
                properties.name
            )));
        }
        let streams = RefCell::new(vec![cuda::stream::null()]);
        Ok(Self {
            properties,
            streams,
            events: RefCell::default(),
            _primary: primary,
        })
    }

    pub(super) fn stream(&self, Stream(index): Stream) -> Result<sys::CUstream> {
        nth(&self.streams, index, || {
            cuda::stream::create(cuda::stream::StreamKind::Default)
        })
    }

    pub(super) fn event(&self, Event(index): Event) -> Result<sys::CUevent> {
        nth(&self.events, index, || {
            cuda::event::create(sys::CUevent_flags::CU_EVENT_DEFAULT)
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: each handle was made by `nth`, and is destroyed once, before the context goes.
        unsafe {
            self.streams
                .get_mut()
                .drain(1..)
                .for_each(|stream| _ = cuda::stream::destroy(stream));
            self.events
                .get_mut()
                .drain(..)
                .for_each(|event| _ = cuda::event::destroy(event));
        }
    }
}

fn nth<T: Copy>(
    handles: &RefCell<Vec<T>>,
    index: usize,
    create: impl Fn() -> Result<T, DriverError>,
) -> Result<T> {
    let mut handles = handles.borrow_mut();
    while handles.len() <= index {
        handles.push(create().explain()?);
    }
    Ok(handles[index])
}

/// cudarc opens the driver by its bare name, which also finds a library that is already loaded.
/// That helps where WSL2 has not put its own folder on the library path.
fn load_wsl_driver() -> bool {
    // SAFETY: this is NVIDIA's driver library, whose initialisers ask nothing of us.
    let library = unsafe { libloading::Library::new("/usr/lib/wsl/lib/libcuda.so.1") };
    library.map(std::mem::forget).is_ok()
}

/// cudarc panics on a missing library or function, so both are ruled out before it is used.
fn require_driver() -> Result<()> {
    // SAFETY: this only tries to load NVIDIA's driver library.
    let is_present = || unsafe { sys::is_culib_present() };
    if !(is_present() || load_wsl_driver() && is_present()) {
        return Err(no_driver());
    }
    let mut version = 0;
    // SAFETY: every driver has this function, and it writes one int.
    unsafe { sys::cuDriverGetVersion(&mut version) }
        .result()
        .map_err(cannot_open)?;
    if version < OLDEST_DRIVER {
        return Err(Error::NoCard(
            "the NVIDIA driver is older than CUDA 12; update it to 525 or later, or use --device sim"
                .to_owned(),
        ));
    }
    Ok(())
}

/// A driver that fails is an error of set-up, which is not the same as having no card.
fn cannot_open(DriverError(code): DriverError) -> Error {
    match code {
        Code::CUDA_ERROR_NO_DEVICE => Error::NoCard(
            "the NVIDIA driver sees no card; check `nvidia-smi` and CUDA_VISIBLE_DEVICES, \
             or use --device sim"
                .to_owned(),
        ),
        Code::CUDA_ERROR_STUB_LIBRARY => no_driver(),
        Code::CUDA_ERROR_OUT_OF_MEMORY => Error::Setup(
            "the card's memory is full; close other programs that use it, or use --device sim"
                .to_owned(),
        ),
        _ => Error::Setup(format!(
            "the NVIDIA driver does not start ({code:?}); check `nvidia-smi`, or use --device sim"
        )),
    }
}

fn no_driver() -> Error {
    Error::NoCard("there is no NVIDIA driver here; install one, or use --device sim".to_owned())
}

fn properties(context: &CudaContext) -> Result<Properties, DriverError> {
    let get = |attribute| context.attribute(attribute).map(|value| value as u32);
    let (major, minor) = context.compute_capability()?;
    let capability = (10 * major + minor) as u32;
    let sm = Sm::new(
        capability,
        get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)? / Card::WARP_SIZE,
        get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)?,
        get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
    );
    let card = Card {
        capability,
        multiprocessors: get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        sm,
        l2_bytes: get(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?.into(),
        clock_khz: get(Attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?,
        memory_clock_khz: get(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)?,
        bus_bits: get(Attribute::CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)?,
    };
    Ok(Properties::new(
        context.name()?,
        card,
        cuda::mem_get_info()?.1 as u64,
    ))
}

/// Turns a driver's error into ours.
pub(super) trait Explain<T> {
    fn explain(self) -> Result<T>;
}

impl<T> Explain<T> for Result<T, DriverError> {
    fn explain(self) -> Result<T> {
        self.map_err(|DriverError(code)| explain(code))
    }
}

/// Whether this error says that the card was reset. Another program may have caused that.
pub fn is_reset(error: &Diagnostic) -> bool {
    error.message.starts_with(RESET)
}

fn explain(code: Code) -> Error {
    let crashed = |what: &str| {
        Error::Crashed(format!(
            "{what} on the card; the simulator can show where (--device sim)"
        ))
    };
    match code {
        Code::CUDA_ERROR_ILLEGAL_ADDRESS | Code::CUDA_ERROR_INVALID_ADDRESS_SPACE => {
            crashed("a kernel used an illegal address")
        }
        Code::CUDA_ERROR_MISALIGNED_ADDRESS => crashed("a kernel used a misaligned address"),
        Code::CUDA_ERROR_ASSERT => crashed("an assertion failed"),
        // A reset may be reported as any of these.
        Code::CUDA_ERROR_LAUNCH_TIMEOUT | Code::CUDA_ERROR_UNKNOWN | Code::CUDA_ERROR_NOT_READY => {
            Error::Crashed(format!(
                "{RESET} ({code:?}), as a display's watchdog does to a kernel that takes seconds; \
                 make it faster, or use a card that drives no display"
            ))
        }
        Code::CUDA_ERROR_HARDWARE_STACK_ERROR => crashed("a kernel overran its stack"),
        Code::CUDA_ERROR_LAUNCH_FAILED
        | Code::CUDA_ERROR_ILLEGAL_INSTRUCTION
        | Code::CUDA_ERROR_INVALID_PC => crashed("a kernel crashed"),
        Code::CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES => Error::Launch(
            "a block needs more registers than the card has; use fewer threads in a block, \
             or give the kernel __launch_bounds__"
                .to_owned(),
        ),
        Code::CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE => Error::Launch(
            "the kernel waits for its whole grid, but not all of its blocks fit on the card at once; \
             launch fewer, and give each a loop over the work"
                .to_owned(),
        ),
        Code::CUDA_ERROR_OUT_OF_MEMORY => Error::Launch(
            "the card has no room for the kernel's variables and local arrays; make them smaller"
                .to_owned(),
        ),
        Code::CUDA_ERROR_INVALID_IMAGE
        | Code::CUDA_ERROR_NO_BINARY_FOR_GPU
        | Code::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => Error::Setup(format!(
            "the driver is too old for this compiler's code ({code:?}); update the driver, \
             or run `gpulab doctor --fetch` for a compiler that suits it"
        )),
        _ => Error::Setup(format!(
            "the NVIDIA driver failed ({code:?}); check `nvidia-smi`"
        )),
    }
}
