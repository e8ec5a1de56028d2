//! Keeps builds from run to run. Nothing that goes wrong here is an error: the file is built again.
//!
//! An entry is named by a hash of the source file, the compiler and its arguments. It holds a hash
//! of all else that the compiler read, and is used only if that is still the same.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::Hash;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

use super::recipe::{BuildCommand, Reads, Recipe, Site};
use super::toolchain::Toolchain;
use crate::system::files::{self, Existing};

/// Names another folder, or is `off`.
const VARIABLE: &str = "MAZEBENCH_CACHE";
pub(super) const EXTENSION: &str = "mazebench-build";
/// GCC looks for a precompiled header under a name that ends so.
pub(super) const HEADER_ENDING: &str = "mazebench-header.gch";
const MAX_ENTRIES: usize = 200;
/// A precompiled `bits/stdc++.h` takes about 130 MB.
const MAX_BYTES: u64 = 1 << 30;
const MAX_ENTRY_BYTES: usize = 32 << 20;

pub(super) struct Cache<'a> {
    folder: PathBuf,
    site: &'a Site<'a>,
    /// A hash of the source file and the toolchain.
    base: Xxh3,
}

pub(super) struct Entry<'a> {
    path: PathBuf,
    site: &'a Site<'a>,
    /// A hash of what the compiler would read now, besides the source file and installed headers.
    inputs: u64,
    /// The build lists the installed headers here, if `inputs` does not cover them.
    makefile: Option<PathBuf>,
}

/// The first line of an entry. The contents of the files follow it.
#[derive(Serialize, Deserialize)]
struct Header {
    inputs: u64,
    installed: Vec<String>,
    stamps: u64,
    contents: u64,
    /// With their lengths.
    files: Vec<(PathBuf, usize)>,
}

fn add(hash: &mut Xxh3, bytes: &[u8]) {
    hash.update(&bytes.len().to_le_bytes());
    hash.update(bytes);
}

/// None if the cache is off.
pub(super) fn folder() -> Option<PathBuf> {
    match std::env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
        Some(value) if value == "off" => None,
        Some(value) => Some(PathBuf::from(value)),
        None => dirs::cache_dir().map(|folder| folder.join("mazebench")),
    }
}

/// A text that changes when an installed file does.
pub(super) fn stamp(path: &Path) -> Result<String> {
    let found = path.metadata()?;
    Ok(format!("{:?} {} {:?}", dunce::canonicalize(path)?, found.len(), found.modified().ok()))
}

/// Gives a hash that changes when one of these installed files does.
pub(super) fn hash_of_stamps(files: impl IntoIterator<Item = impl AsRef<Path>>) -> u64 {
    let mut hash = Xxh3::new();
    for file in files {
        let stamp = file.as_ref().metadata().map(|found| (found.len(), found.modified().ok()));
        stamp.ok().hash(&mut hash);
    }
    hash.digest()
}

/// Each file has a rule of its own, with nothing after the colon.
fn listed_files(rules: &str) -> impl Iterator<Item = String> {
    rules.lines().filter_map(|line| line.strip_suffix(':')).map(|file| file.replace("\\ ", " "))
}

/// Gives the headers that a compiler has listed in `makefile`, other than the site's own.
pub(super) fn installed_headers(makefile: &Path, site: &Site) -> Option<Vec<String>> {
    let rules = fs::read_to_string(makefile).ok()?;
    Some(listed_files(&rules).filter(|file| !Path::new(file).starts_with(&site.scratch)).collect())
}

/// Marks an entry as used, since those that have gone unused the longest are removed first. Says
/// whether it is there.
pub(super) fn touch(entry: &Path) -> bool {
    let file = File::options().append(true).open(entry);
    let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
    entry.is_file()
}

/// Says whether a `probe` of a tool succeeds. That it once did is kept while the tool, and what
/// its `version` command prints, stay the same.
pub(super) fn succeeds(
    probe: &[OsString],
    version: &[OsString],
    toolchain: &mut Toolchain,
) -> Result<bool> {
    let tool = (toolchain.ask(version)?, stamp(&toolchain.find(&probe[0])?)?);
    let key = xxh3_128(format!("{probe:?} {tool:?}").as_bytes());
    let entry = folder().map(|folder| folder.join(format!("{key:032x}.{EXTENSION}")));
    if entry.as_deref().is_some_and(touch) {
        return Ok(true);
    }
    let has_succeeded = toolchain.ask(probe)?.is_some();
    if let Some(entry) = entry.filter(|_| has_succeeded) {
        let _ = files::write(&entry, Existing::Replace, b"");
    }
    Ok(has_succeeded)
}

impl<'a> Cache<'a> {
    pub fn open(
        recipe: &Recipe,
        site: &'a Site,
        toolchain: &mut Toolchain,
    ) -> Result<Option<Self>> {
        let can_be_kept = recipe.attempts.iter().any(|each| !matches!(each.reads, Reads::Unknown));
        let is_wanted = can_be_kept && site.variation.is_none();
        let Some(folder) = folder().filter(|_| is_wanted) else { return Ok(None) };
        let mut base = Xxh3::new();
        add(&mut base, env!("CARGO_PKG_VERSION").as_bytes());
        add(&mut base, &site.text);
        for companion in &site.companions {
            add(&mut base, &fs::read(companion)?);
        }
        add(&mut base, &toolchain.ask(&recipe.version)?.unwrap_or_default());
        // The compiler may be a script, which can change while the version stays.
        add(&mut base, stamp(&toolchain.find(&recipe.attempts[0].words[0])?)?.as_bytes());
        Ok(Some(Self { folder, site, base }))
    }

    fn path_of(&self, attempt: &BuildCommand) -> PathBuf {
        let mut hash = self.base.clone();
        for word in &attempt.words {
            let lasting = self
                .site
                .temporary_folders()
                .find_map(|folder| Path::new(word).strip_prefix(folder).ok());
            let lasting = lasting.unwrap_or(word.as_ref());
            add(&mut hash, lasting.as_os_str().as_encoded_bytes());
        }
        self.folder.join(format!("{:032x}.{EXTENSION}", hash.digest128()))
    }

    pub fn may_have(&self, attempt: &BuildCommand) -> bool {
        self.path_of(attempt).is_file()
    }

    /// The names of temporary folders are left out, since they are new each time.
    fn hash_of_preprocessed(&self, text: &[u8]) -> u64 {
        let names: Vec<_> =
            self.site.temporary_folders().filter_map(|folder| folder.file_name()).collect();
        let mut places: Vec<Range<usize>> = Vec::new();
        for name in names.iter().map(|name| name.as_encoded_bytes()) {
            places.extend(memchr::memmem::find_iter(text, name).map(|at| at..at + name.len()));
        }
        places.sort_by_key(|place| place.start);
        let (mut hash, mut at) = (Xxh3::new(), 0);
        for place in places {
            add(&mut hash, &text[at.min(place.start)..place.start]);
            at = place.end;
        }
        add(&mut hash, &text[at..]);
        hash.digest()
    }

    /// None if what the attempt reads cannot be told.
    pub fn entry(
        &self,
        attempt: &BuildCommand,
        toolchain: &mut Toolchain,
    ) -> Result<Option<Entry<'a>>> {
        let mut printed_by = |words| -> Result<Option<Vec<u8>>> {
            let ran = toolchain.run(words)?;
            Ok((ran.succeeded && !ran.stdout.is_empty()).then_some(ran.stdout))
        };
        let inputs = match &attempt.reads {
            Reads::NothingElse | Reads::Installed(_) => Some(0),
            Reads::Preprocessed(words) => {
                // The assembler reads these files, and the preprocessor does not see them.
                let names_a_file = |text: &[u8]| {
                    [".incbin", ".include "]
                        .iter()
                        .any(|word| memchr::memmem::find(text, word.as_bytes()).is_some())
                };
                printed_by(words)?
                    .filter(|text| !names_a_file(text))
                    .map(|text| self.hash_of_preprocessed(&text))
            }
            Reads::Listed(words) => printed_by(words)?.and_then(|rules| hash_of_listed(&rules)),
            Reads::Unknown => None,
        };
        let makefile =
            if let Reads::Installed(path) = &attempt.reads { Some(path.clone()) } else { None };
        Ok(inputs.map(|inputs| Entry {
            path: self.path_of(attempt),
            site: self.site,
            inputs,
            makefile,
        }))
    }
}

/// Comments name the environment variables that were read.
fn hash_of_listed(rules: &[u8]) -> Option<u64> {
    let (rules, mut hash) = (std::str::from_utf8(rules).ok()?, Xxh3::new());
    for comment in rules.lines().filter(|line| line.starts_with('#')) {
        add(&mut hash, comment.as_bytes());
    }
    for file in listed_files(rules) {
        add(&mut hash, &fs::read(file).ok()?);
    }
    Some(hash.digest())
}

impl Entry<'_> {
    /// Says whether the build is now in `output`.
    pub fn restore(&self, output: &Path) -> bool {
        self.try_to_restore(output).is_some()
    }

    fn try_to_restore(&self, output: &Path) -> Option<()> {
        let bytes = fs::read(&self.path).ok()?;
        let (header, mut contents) = bytes.split_at(memchr::memchr(b'\n', &bytes)? + 1);
        let header: Header = serde_json::from_slice(header).ok()?;
        let is_current =
            header.inputs == self.inputs && header.stamps == hash_of_stamps(&header.installed);
        if !is_current || header.contents != xxh3_64(contents) {
            return None;
        }
        for (name, length) in header.files {
            let path = output.join(name);
            fs::create_dir_all(path.parent()?).ok()?;
            fs::write(&path, contents.split_off(..length)?).ok()?;
        }
        touch(&self.path);
        Some(())
    }

    pub fn store(&self, output: &Path) {
        // The user may have saved the file again while it was being built.
        let is_unchanged = fs::read(&self.site.source).is_ok_and(|text| text == self.site.text);
        if is_unchanged && self.try_to_store(output).is_ok() {
            prune(files::folder_of(&self.path));
        }
    }

    fn try_to_store(&self, output: &Path) -> Result<()> {
        let mut contents = Vec::new();
        let mut files = Vec::new();
        for found in WalkDir::new(output) {
            let found = found?;
            if found.file_type().is_file() {
                let bytes = fs::read(found.path())?;
                files.push((found.path().strip_prefix(output)?.to_owned(), bytes.len()));
                contents.extend(bytes);
            }
        }
        anyhow::ensure!(contents.len() <= MAX_ENTRY_BYTES);
        let installed = match &self.makefile {
            Some(makefile) => {
                installed_headers(makefile, self.site).context("nothing is listed")?
            }
            None => Vec::new(),
        };
        let stamps = hash_of_stamps(&installed);
        let header =
            Header { inputs: self.inputs, installed, stamps, contents: xxh3_64(&contents), files };
        let bytes = [serde_json::to_vec(&header)?, vec![b'\n'], contents].concat();
        files::write(&self.path, Existing::Replace, &bytes)
    }
}

pub(super) fn prune(folder: &Path) {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_ours = |path: &PathBuf| {
        let name = path.file_name().and_then(|name| name.to_str()?.split_once('.'));
        matches!(name, Some((_, EXTENSION | HEADER_ENDING)))
    };
    let mut bytes = 0;
    for (place, path) in files::newest_first(paths.filter(is_ours).collect()).iter().enumerate() {
        bytes += path.metadata().map_or(0, |found| found.len());
        if place >= MAX_ENTRIES || bytes > MAX_BYTES {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_oldest_entries_go_when_the_cache_is_too_large_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let names = [
            format!("new.{HEADER_ENDING}"),
            format!("old.{HEADER_ENDING}"),
            "own.h.gch".to_owned(),
        ];
        for (age, name) in (0..).zip(&names) {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(MAX_BYTES / 2 + 1).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(60 * age)).unwrap();
        }
        prune(folder.path());
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, false, true]);
    }
}
