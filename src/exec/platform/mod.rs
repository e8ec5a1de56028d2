//! All that differs between systems in building and running a program. Each system has:
//!
//! - `Launcher`, which runs one [`Order`](super::protocol::Order) at a time under its limits, and
//!   leaves no process behind; and `serve_if_launcher`, for a system on which that is a process;
//! - `confinement_gap` and `system_paths`, which say what a launcher can keep a program from;
//! - `HABITS`, the facts in [`Habits`];
//! - `is_executable`, `link` and `memory_file`, for files;
//! - `linker_flags` and `finish_executable`, which give a built program its stack.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use self::unix as native;
#[cfg(windows)]
use self::windows as native;
pub(crate) use native::serve_if_launcher;
pub(super) use native::{
    HABITS, Launcher, confinement_gap, finish_executable, is_executable, link, linker_flags,
    memory_file, system_paths,
};

pub(super) struct Habits {
    /// The usual names of each tool. The first that is installed is used.
    pub c_compilers: &'static [&'static str],
    pub cpp_compilers: &'static [&'static str],
    pub pythons: &'static [&'static str],
    /// What may be left off the end of a program's name.
    pub program_suffixes: &'static [&'static str],
    /// For C and C++, besides those for the stack.
    pub compiler_flags: &'static [&'static str],
    pub has_warm_starts: bool,
}
