//! Unix. What Linux and macOS do not share is in their own files.

mod client;
mod launcher;
#[cfg(not(target_vendor = "apple"))]
mod linux;
#[cfg(target_vendor = "apple")]
mod macos;
mod sandbox;
mod server;
mod start;
mod system;
mod tree;
mod watch;

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

pub(in crate::exec) use self::client::Launcher;
pub(in crate::exec) use self::kernel::linker_flags;
pub(crate) use self::launcher::serve_if_launcher;
#[cfg(not(target_vendor = "apple"))]
use self::linux as kernel;
#[cfg(target_vendor = "apple")]
use self::macos as kernel;
pub(in crate::exec) use self::sandbox::{confinement_gap, system_paths};
pub(in crate::exec) use self::server::memory_file;
use super::Habits;

pub(in crate::exec) const HABITS: Habits = Habits {
    c_compilers: &["cc", "gcc", "clang"],
    cpp_compilers: &["c++", "g++", "clang++"],
    pythons: &["python3"],
    program_suffixes: &[],
    compiler_flags: &[],
    // A server finds its pipes, and the launcher its strays, under Linux's `/proc`.
    has_warm_starts: cfg!(target_os = "linux"),
};

pub(in crate::exec) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

pub(in crate::exec) fn link(original: &Path, twin: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, twin)
}

/// It may have come from the cache, which keeps no permissions, or from a confined linker, which
/// cannot set them. It is written anew, since this process may be a package's confined validator.
pub(in crate::exec) fn finish_executable(path: &Path, _stack: u64) -> io::Result<()> {
    if is_executable(path) {
        return Ok(());
    }
    let bytes = fs::read(path)?;
    fs::remove_file(path)?;
    File::options().write(true).create_new(true).mode(0o700).open(path)?.write_all(&bytes)
}
