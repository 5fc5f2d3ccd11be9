//! Builds whole programs with NVIDIA's nvcc, to run as processes of their own.
//!
//! nvcc itself drives each build, from a folder of ours in which its headers also offer what old
//! programs use. For the simulator, two of its steps are replaced so that an object carries PTX
//! where it would carry machine code, and the program is linked with a stand-in for libcudart.

mod arguments;
mod assembler;
mod code;
mod confinement;
mod driver;
mod folders;
mod function;
mod headers;
mod home;
mod kernels;
mod object;
mod project;
mod refusals;
mod releases;
mod store;
mod toolkit;
mod wrapper;

pub use code::DeviceCode;
pub use confinement::Confinement;
#[cfg(target_os = "linux")]
pub use confinement::lower_limits;
pub use function::{Built, Executable};
pub use project::Project;
pub use toolkit::{Destination, Toolkit};
pub use wrapper::SUBCOMMAND;
