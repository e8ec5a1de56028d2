//! Writing files so that no error or interruption leaves half of one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

use super::temporary::Temporary;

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
    let folder = folder_of(path);
    fs::create_dir_all(folder).with_context(cannot)?;
    let (temporary, mut file) = Temporary::file_in(folder).with_context(cannot)?;
    let value = fill(&mut file)?;
    let written = TempPath::try_from_path(temporary.path()).with_context(cannot)?;
    let renamed = match existing {
        Existing::Replace => written.persist(path),
        Existing::Keep => written.persist_noclobber(path),
    };
    renamed.map_err(|error| error.error).with_context(cannot)?;
    Ok(value)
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
        let name = safe_name(name);
        let mut path = parent.join(&name);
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

/// `name` as one part of a path, whatever it holds.
pub(crate) fn safe_name(name: &str) -> String {
    let is_safe = |character: char| character.is_alphanumeric() || "-_+".contains(character);
    name.chars()
        .take(100)
        .map(|character| if is_safe(character) { character } else { '_' })
        .collect()
}

/// Whether whoever reads our results has seen enough. Other pipes' errors come with a context.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let outermost = error.chain().next().and_then(|error| error.downcast_ref::<io::Error>());
    outermost.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
