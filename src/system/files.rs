//! Writing files so that no error or interruption leaves half of one.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::TempPath;

use super::temporary::Temporary;
use crate::text::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Existing {
    Replace,
    Keep,
}

/// Lets `fill` write a temporary file beside `path`, and renames it if that succeeds. A link
/// stays a link, and the file that it leads to is replaced.
pub(crate) fn write_with<T>(
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&mut fs::File) -> Result<T>,
) -> Result<T> {
    let cannot = || format!("cannot write {}", path.shown());
    if existing == Existing::Replace && is_stream(path) {
        return fill(&mut open_stream(path).with_context(cannot)?);
    }
    let path = &if existing == Existing::Replace { resolved(path) } else { path.to_owned() };
    let folder = folder_of(path);
    fs::create_dir_all(folder).with_context(cannot)?;
    let (temporary, mut file) = Temporary::file_in(folder).with_context(cannot)?;
    if let Ok(old) = fs::metadata(path)
        && old.is_file()
    {
        ensure!(!old.permissions().readonly(), "{}: it is read-only", cannot());
        // Not every file system keeps permissions.
        let _ = file.set_permissions(old.permissions());
    }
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
        file.write_all(bytes).with_context(|| format!("cannot write {}", path.shown()))
    })
}

/// Lets whoever may read the file run it.
#[cfg(unix)]
pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = fs::metadata(path)?.permissions().mode();
    fs::set_permissions(path, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))
}

/// Windows goes by a file's name.
#[cfg(windows)]
pub(crate) fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// Whether `path` is a device, a pipe or an open descriptor, which is written to and not replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    if cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("nul") {
        return true;
    }
    let is_descriptor = |hop: PathBuf| {
        let folder = dunce::canonicalize(folder_of(&hop)).unwrap_or_default();
        folder.starts_with("/proc") || folder == Path::new("/dev/fd")
    };
    fs::metadata(path)
        .is_ok_and(|found| !found.is_dir() && (!found.is_file() || hops(path).any(is_descriptor)))
}

fn open_stream(path: &Path) -> io::Result<fs::File> {
    // Opened anew, a file would have a position of its own, and our other output would overwrite it.
    let handle = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let ours = [Handle::stdout(), Handle::stderr()];
    match ours.iter().flatten().find(|&stream| Some(stream) == handle.as_ref()) {
        Some(stream) => stream.as_file().try_clone(),
        None => fs::OpenOptions::new().append(true).open(path),
    }
}

/// `path`, and then where each link leads.
fn hops(path: &Path) -> impl Iterator<Item = PathBuf> {
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS)
}

/// Where `path` really is, or will be once its folders have been made.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let last = hops(path).last().unwrap_or_default();
    let mut real = PathBuf::new();
    for part in std::path::absolute(&last).unwrap_or(last).components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = dunce::canonicalize(&real).unwrap_or(real);
        }
    }
    real
}

/// Whether two paths lead to one file, which need not exist yet.
pub(crate) fn is_same(a: &Path, b: &Path) -> bool {
    resolved(a) == resolved(b)
}

pub(crate) fn newest_first(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let modified = |path: &Path| path.metadata().and_then(|found| found.modified()).ok();
    paths.sort_by_cached_key(|path| Reverse((modified(path), path.clone())));
    paths
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes a folder that was not there before, called `name` or else `name-2` and so on.
pub(crate) fn new_folder(parent: &Path, name: &str) -> Result<PathBuf> {
    let cannot = || format!("cannot create a folder in {}", parent.shown());
    fs::create_dir_all(parent).with_context(cannot)?;
    let name = safe_name(name);
    let mut path = parent.join(&name);
    for attempt in 2_u64.. {
        match fs::create_dir(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                path = parent.join(format!("{name}-{attempt}"))
            }
            outcome => return outcome.map(|()| path).with_context(cannot),
        }
    }
    unreachable!("no folder holds 2^64 entries")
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

/// `path` relative to `folder`, which need not exist yet. It is absolute if they are far apart.
pub(crate) fn seen_from(folder: &Path, path: &Path) -> String {
    const MAX_STEPS_UP: usize = 4;
    let real = |path: &Path| {
        dunce::canonicalize(path)
            .or_else(|_| std::path::absolute(path))
            .unwrap_or_else(|_| path.to_owned())
    };
    let folder = real(folder);
    let path = real(folder_of(path)).join(path.file_name().unwrap_or_default());
    let mut steps_up = PathBuf::new();
    for ancestor in folder.ancestors().take(MAX_STEPS_UP + 1) {
        // Only the root is shared by folders that have nothing to do with each other.
        if let (Ok(rest), Some(_)) = (path.strip_prefix(ancestor), ancestor.parent()) {
            // So written, it leads there on every system.
            return steps_up.join(rest).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        }
        steps_up.push("..");
    }
    path.to_string_lossy().into_owned()
}
