//! Holds a program to its [`Access`](crate::exec::confinement::Access). Each system has:
//!
//! - `confinement_gap`, which fails if nothing can be confined, and else names what stays open;
//! - `system_paths`, which every confined program may read;
//! - `Sandbox`, whose `wrapper` gives the words that go before a program's own, and whose `gate`
//!   gives what a new process passes through before it becomes the program.

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_vendor = "apple")]
mod seatbelt;
#[cfg(target_os = "linux")]
mod seccomp;
#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
mod unsupported;

#[cfg(target_os = "linux")]
use self::landlock as native;
#[cfg(target_vendor = "apple")]
use self::seatbelt as native;
#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
use self::unsupported as native;
pub(super) use native::Sandbox;
pub(in crate::exec) use native::{confinement_gap, system_paths};

/// Confines the process that calls it.
pub(super) type Gate = Box<dyn FnOnce() -> std::io::Result<()> + Send + Sync>;
