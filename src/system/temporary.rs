//! Temporary files and folders, which are removed however the process ends.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

const FOLDER_PREFIX: &str = "mazebench-";

/// Every temporary path that exists, for an abrupt exit to remove.
static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file or folder that is removed when this is dropped, unless it has been renamed by then.
pub(crate) struct Temporary(PathBuf);

impl Temporary {
    /// A new, private folder in the system's temporary folder.
    pub fn folder() -> Result<Self> {
        Self::folder_in(&std::env::temp_dir())
    }

    pub fn folder_in(parent: &Path) -> Result<Self> {
        let mut live = live();
        let folder = tempfile::Builder::new().prefix(FOLDER_PREFIX).tempdir_in(parent);
        let path = std::path::absolute(folder.context("cannot create a temporary folder")?.keep())?;
        live.push(path.clone());
        Ok(Self(path))
    }

    /// A new file in `folder`, with the usual permissions and not a temporary file's private ones.
    pub fn file_in(folder: &Path) -> io::Result<(Self, fs::File)> {
        let mut live = live();
        let mut builder = tempfile::Builder::new();
        let file =
            builder.prefix(".mazebench-").make_in(folder, |path| fs::File::create_new(path))?;
        let (file, path) = file.keep()?;
        live.push(path.clone());
        Ok((Self(path), file))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        remove(&self.0);
        live().retain(|path| *path != self.0);
    }
}

fn remove(path: &Path) {
    // What cannot be removed is no reason to fail a command that has done its work.
    let _ = match path.is_dir() {
        true => with_access(path, || fs::remove_dir_all(path)),
        false => fs::remove_file(path),
    };
}

/// Does `work` on what a program has left at `path`. If that is refused, it gives the owner every
/// right there and tries again, since a program may have made a file or a folder with any mode.
pub(crate) fn with_access<T>(path: &Path, work: impl Fn() -> io::Result<T>) -> io::Result<T> {
    work().or_else(|error| {
        if error.kind() != io::ErrorKind::PermissionDenied {
            return Err(error);
        }
        let mut left = vec![path.to_owned()];
        while let Some(next) = left.pop() {
            // A file in a folder needs no right to be removed, and may be a link to one of the user's.
            let is_root = next == path;
            let path = next;
            if path
                .symlink_metadata()
                .is_ok_and(|found| found.is_dir() || is_root && found.is_file())
            {
                #[cfg(unix)]
                let _ =
                    fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700));
                left.extend(fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path()));
            }
        }
        work()
    })
}

/// Removes a temporary folder of a mazebench that was killed.
#[cfg(unix)]
pub(crate) fn remove_abandoned(folder: &Path) {
    let name = folder.file_name().unwrap_or_default();
    if name.as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes()) {
        remove(folder);
    }
}

/// Removes what abandoned threads still hold.
pub(crate) fn remove_all() {
    live().drain(..).for_each(|path| remove(&path));
}

pub(crate) fn remove_all_and_exit(status: i32) -> ! {
    // The lock stays held, so that no other thread makes another.
    let live = live();
    live.iter().for_each(|path| remove(path));
    std::process::exit(status)
}
