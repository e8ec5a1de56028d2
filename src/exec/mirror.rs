//! Lets a command line run in a private folder, where what it writes reaches no file of the user's.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::command::find_on_path;
use super::platform::{is_executable, link};
use super::{FileIo, is_source};

/// A folder with more in it than this is mirrored in part, from the top down.
const MAX_ENTRIES: usize = 2000;
const MAX_COPIED_BYTES: u64 = 32 << 20;
const MAX_COPIED_FILE_BYTES: u64 = 4 << 20;

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found == *extension))
}

fn is_test(path: &Path) -> bool {
    has_extension(path, &["in", "out", "ans"]) && !path.ends_with("a.out")
}

/// Programs read these and do not write them, so a link is safe.
fn is_code(path: &Path) -> bool {
    is_source(path)
        || has_extension(path, &["class", "jar", "so", "dll"])
        || is_executable(path)
            && (path.extension().is_none() || has_extension(path, &["out", "exe", "sh"]))
}

/// Fills `home` with what a command might name in `folder`, as `java Main` and `sh -c ./sol` do:
/// links to code, and copies of other small files. Tests are left out.
pub(super) fn mirror(folder: &Path, home: &Path, files: &FileIo) -> io::Result<()> {
    let is_io_file =
        |name: &Path| files.input.iter().chain(&files.output).any(|file| name == Path::new(file));
    let mut waiting = VecDeque::from([PathBuf::new()]);
    let mut entries = 0;
    let mut copied = 0;
    while let Some(inner) = waiting.pop_front() {
        for entry in fs::read_dir(folder.join(&inner)).into_iter().flatten().flatten() {
            let name = inner.join(entry.file_name());
            let (original, destination) = (entry.path(), home.join(&name));
            let Ok(found) = original.metadata() else { continue };
            if is_io_file(&name) || found.is_file() && is_test(&name) {
                continue;
            }
            entries += 1;
            if entries > MAX_ENTRIES && inner != Path::new("") {
                return Ok(());
            }
            if found.is_dir() {
                fs::create_dir(destination)?;
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                // The temporary folder may be inside the user's.
                if !is_hidden && !home.starts_with(&original) {
                    waiting.push_back(name);
                }
            } else if is_code(&original) {
                link(&original, &destination)?;
            } else if found.is_file()
                && found.len() <= MAX_COPIED_FILE_BYTES.min(MAX_COPIED_BYTES - copied)
                && fs::copy(&original, &destination).is_ok()
            {
                copied += found.len();
            } else if is_executable(&original) {
                link(&original, &destination)?;
            }
        }
    }
    Ok(())
}

/// The words of a command, with the paths in them made to lead from anywhere to `folder`.
pub(super) fn anchored(words: &[OsString], folder: &Path) -> Vec<OsString> {
    let anchor = |(index, word): (usize, &OsString)| {
        let path = folder.join(word);
        let has_folder = word.to_string_lossy().contains(std::path::is_separator);
        let is_read = index == 0
            || path.is_dir()
            || is_code(&path)
            || word.as_encoded_bytes().starts_with(b"..");
        let exists = path.exists() || index == 0 && find_on_path(path.as_os_str()).is_some();
        if has_folder && is_read && exists { path.into() } else { word.clone() }
    };
    words.iter().enumerate().map(anchor).collect()
}
