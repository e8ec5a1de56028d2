//! Writing files so that no error or interruption leaves half of one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// Files being written, for an abrupt exit to remove.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every unfinished file and ends the process.
#[cfg(unix)]
pub(crate) fn abandon_and_exit(status: i32) -> ! {
    // The lock stays held, so that no other thread starts another file.
    let paths = unfinished();
    paths.iter().for_each(|path| drop(fs::remove_file(path)));
    std::process::exit(status)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Existing {
    Replace,
    Keep,
}

/// Lets `fill` write a temporary file beside `path`, and renames it if that succeeds.
pub(crate) fn write_with<T>(
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&mut fs::File) -> Result<T>,
) -> Result<T> {
    let cannot = || format!("cannot write {}", path.display());
    // Renaming onto a device or pipe, such as /dev/stdout, would replace it.
    if existing == Existing::Replace
        && fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
    {
        return fill(&mut fs::OpenOptions::new().write(true).open(path).with_context(cannot)?);
    }
    let mut file = start_beside(path).with_context(cannot)?;
    let temporary = file.path().to_owned();
    let outcome = fill(file.as_file_mut()).and_then(|value| {
        let renamed = if existing == Existing::Replace {
            file.persist(path)
        } else {
            file.persist_noclobber(path)
        };
        renamed.map(|_| value).map_err(|error| error.error).with_context(cannot)
    });
    unfinished().retain(|path| *path != temporary);
    outcome
}

fn start_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    let mut paths = unfinished();
    // Opened by hand, to get the usual permissions and not a temporary file's private ones.
    let file = tempfile::Builder::new()
        .prefix(".mazebench-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    paths.push(file.path().to_owned());
    Ok(file)
}

pub(crate) fn write(path: &Path, existing: Existing, bytes: &[u8]) -> Result<()> {
    write_with(path, existing, |file| {
        file.write_all(bytes).with_context(|| format!("cannot write {}", path.display()))
    })
}

pub(crate) fn is_same(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A folder for one failure. It is new, so nothing in it is ever overwritten.
pub(crate) struct FailureFolder(PathBuf);

impl FailureFolder {
    pub fn create(parent: &Path, name: &str) -> Result<Self> {
        let cannot = || format!("cannot create a folder in {}", parent.display());
        fs::create_dir_all(parent).with_context(cannot)?;
        let mut path = parent.join(name);
        for attempt in 2_u64.. {
            match fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    path = parent.join(format!("{name}-{attempt}"))
                }
                outcome => return outcome.map(|()| Self(path)).with_context(cannot),
            }
        }
        unreachable!("no folder holds 2^64 entries")
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn save(&self, name: &str, bytes: &[u8]) -> Result<()> {
        write(&self.0.join(name), Existing::Keep, bytes)
    }
}
