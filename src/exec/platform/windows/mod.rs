//! Windows. A job object holds all that a run starts, and ends it even if mazebench is killed. A
//! child's peak memory is its own here, so no second process is needed to launch it.

mod job;
mod launcher;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub(in crate::exec) use self::launcher::Launcher;
use super::Habits;

pub(in crate::exec) const HABITS: Habits = Habits {
    c_compilers: &["gcc", "cc", "clang"],
    cpp_compilers: &["g++", "c++", "clang++"],
    // Where Python is not installed, `python` is a stub that opens the Store.
    pythons: &["py", "python", "python3"],
    program_suffixes: &[".exe", ".com", ".cmd", ".bat"],
    // Otherwise the program loads whichever copy of MinGW's libraries is first on the PATH.
    compiler_flags: &["-static"],
    has_warm_starts: false,
};

pub(crate) fn serve_if_launcher(_arguments: &[OsString]) -> Option<ExitCode> {
    None
}

pub(in crate::exec) fn confinement_gap() -> anyhow::Result<Option<&'static str>> {
    anyhow::bail!("that needs Linux or macOS")
}

pub(in crate::exec) fn system_paths() -> &'static [PathBuf] {
    &[]
}

pub(in crate::exec) fn is_executable(path: &Path) -> bool {
    let name = path.as_os_str().to_string_lossy().to_ascii_lowercase();
    HABITS.program_suffixes.iter().any(|suffix| name.ends_with(suffix)) && path.is_file()
}

/// A symbolic link would need an administrator, and a hard one works within a drive only.
pub(in crate::exec) fn link(original: &Path, twin: &Path) -> io::Result<()> {
    fs::hard_link(original, twin).or_else(|_| fs::copy(original, twin).map(drop))
}

pub(in crate::exec) fn memory_file() -> io::Result<(File, PathBuf)> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Each linker has a flag of its own, so [`finish_executable`] sets the stack.
pub(in crate::exec) fn linker_flags(_stack: u64) -> Vec<OsString> {
    Vec::new()
}

/// Writes the size of the stack into the executable's header, as `editbin /STACK` does.
pub(in crate::exec) fn finish_executable(path: &Path, stack: u64) -> io::Result<()> {
    /// Where a file says where its PE header is.
    const HEADER_POINTER: u64 = 0x3C;
    /// These two are counted from that header.
    const MAGIC: u64 = 24;
    const STACK_RESERVE: u64 = 96;
    const MAGIC_64_BITS: u32 = 0x20B;
    /// Every thread reserves as much, and a 32-bit program has 2 GiB in all.
    const MOST_FOR_32_BITS: u64 = 512 << 20;

    let mut file = File::options().read(true).write(true).open(path)?;
    let mut number_at = |offset: u64| {
        let mut bytes = [0; 4];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes).map(|()| u32::from_le_bytes(bytes))
    };
    let header = u64::from(number_at(HEADER_POINTER)?);
    if number_at(header)?.to_le_bytes() != *b"PE\0\0" {
        return Err(io::Error::other("it is no Windows executable"));
    }
    let is_64_bits = number_at(header + MAGIC)? & 0xFFFF == MAGIC_64_BITS;
    file.seek(SeekFrom::Start(header + STACK_RESERVE))?;
    match is_64_bits {
        true => file.write_all(&stack.to_le_bytes()),
        false => file.write_all(&(stack.min(MOST_FOR_32_BITS) as u32).to_le_bytes()),
    }
}
