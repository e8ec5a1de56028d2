//! What a Kattis or Polygon package says about judging its tests.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::{Entry, kattis, polygon};
use crate::text::decoded;

#[derive(Default)]
pub(crate) struct Package {
    /// The name of the file that says all this.
    pub config: String,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub judging: Judging,
}

#[derive(Default)]
pub(crate) enum Judging {
    #[default]
    Unstated,
    /// By Kattis's default output validator, with each test's flags.
    KattisDefault,
    /// The files of one program, each with its path in that program's folder.
    KattisValidator(Vec<Entry>),
    /// The same, with the checker's source first.
    TestlibChecker(Vec<Entry>),
    /// With the reason.
    Unsupported(String),
}

/// The files under `folder`, each with its path in it.
pub(super) fn files_under(entries: &[Entry], folder: &Path) -> Vec<Entry> {
    let moved = |entry: &Entry| {
        let relative = entry.relative.strip_prefix(folder).ok()?.to_owned();
        Some(Entry { relative, ..entry.clone() })
    };
    entries.iter().filter_map(moved).collect()
}

pub(super) fn file_at<'a>(entries: &'a [Entry], path: &Path) -> Option<&'a Entry> {
    entries.iter().find(|entry| entry.relative == path)
}

pub(super) fn text_of(entry: &Entry) -> Result<String> {
    Ok(String::from_utf8_lossy(&decoded(&entry.load()?)).into_owned())
}

/// The package of whose tests `path` is a part.
pub(crate) fn package_around(path: &Path) -> Option<PathBuf> {
    let holds_the_tests = |folder: &&Path| {
        let has_beside = |name: &str| folder.with_file_name(name).is_file();
        folder.ends_with("data") && has_beside(kattis::CONFIG)
            || folder.ends_with("tests") && has_beside(polygon::CONFIG)
    };
    Some(std::path::absolute(path).ok()?.ancestors().find(holds_the_tests)?.parent()?.to_owned())
}
