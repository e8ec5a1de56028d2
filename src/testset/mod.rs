//! Finds the tests under the paths that a user gives: files, directories and zips.

mod pairing;
mod source;

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use self::pairing::{Role, classify, is_passed_over, pair, role_named};
pub(crate) use self::source::Source;
use crate::system::files::folder_of;

/// What a zip may unpack to in all.
const MAX_UNPACKED: u64 = 4 << 30;

#[derive(Clone)]
pub(crate) struct Entry {
    /// What to call it in messages.
    pub name: String,
    /// Its path under the directory or zip that it was found in.
    pub relative: PathBuf,
    pub source: Source,
}

pub(crate) struct Test {
    pub input: Entry,
    pub answer: Option<Entry>,
}

#[derive(Default)]
pub(crate) struct TestSet {
    pub tests: Vec<Test>,
    /// Files left unpaired or found ambiguous, each with why.
    pub notes: Vec<String>,
    /// Paths that could not be read.
    pub errors: Vec<anyhow::Error>,
}

/// What to call a file found under a directory or zip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    FullPath,
    /// Its path under the directory, if only one was given.
    Short,
}

impl TestSet {
    pub fn find(paths: &[PathBuf], naming: Naming) -> Self {
        let mut set = Self::default();
        for path in paths {
            let prefix =
                if naming == Naming::Short && paths.len() == 1 { Path::new("") } else { path };
            let mut failure: Option<anyhow::Error> = None;
            match fs::metadata(path) {
                Err(error) if path.as_os_str() != "-" => failure = Some(error.into()),
                Ok(found) if found.is_dir() => set.add_directory(path, prefix),
                Ok(_)
                    if path
                        .extension()
                        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) =>
                {
                    failure = set.add_zip(path, prefix).err()
                }
                // A file that is named outright is an input, whatever it is called.
                _ => set.tests.push(Test { input: Entry::named(path), answer: None }),
            }
            set.errors.extend(
                failure.map(|error| error.context(format!("cannot read {}", path.display()))),
            );
        }
        set.find_outlying_answers();
        set
    }

    /// For inputs whose answer files are not under the paths given.
    fn find_outlying_answers(&mut self) {
        let (mut by_folder, mut taken) = (HashMap::new(), HashSet::new());
        for test in self.tests.iter_mut().filter(|test| test.answer.is_none()) {
            let Some(path) = test.input.source.path() else { continue };
            let answers = by_folder
                .entry(folder_of(path).to_owned())
                .or_insert_with_key(|folder| answers_of(folder));
            let answer = path.file_name().and_then(|name| answers.get(name));
            taken.extend(answer.and_then(|answer| std::path::absolute(answer).ok()));
            test.answer = answer.map(|answer| Entry::named(answer));
        }
        // `tests/*` names the answer files too.
        let is_taken =
            |path: &PathBuf| std::path::absolute(path).is_ok_and(|path| taken.contains(&path));
        self.tests.retain(|test| {
            test.answer.is_some() || !test.input.source.path().is_some_and(is_taken)
        });
    }

    fn add_entries(&mut self, entries: &[Entry]) {
        let slashed = |entry: &Entry| entry.relative.to_string_lossy().replace('\\', "/");
        let paths: Vec<String> = entries.iter().map(slashed).collect();
        // A Kattis package keeps its tests under `data`, and much else beside it.
        let in_data = |path: &String| {
            ["data/sample/", "data/secret/"]
                .iter()
                .any(|folder| path.to_ascii_lowercase().contains(folder))
        };
        let is_package = paths.iter().any(in_data);
        let pairs = pair(&paths.iter().map(String::as_str).collect::<Vec<_>>());
        let test = |(input, answer): (usize, Option<usize>)| Test {
            input: entries[input].clone(),
            answer: answer.map(|answer| entries[answer].clone()),
        };
        self.tests.extend(pairs.tests.into_iter().map(test));
        let matters = |index: &usize| {
            !is_package || in_data(&paths[*index]) || classify(&paths[*index]).is_some()
        };
        self.notes.extend(
            pairs
                .notes
                .iter()
                .filter(|(index, _)| matters(index))
                .map(|(index, why)| format!("{}: {why}", entries[*index].name)),
        );
    }

    fn add_directory(&mut self, root: &Path, prefix: &Path) {
        let wanted = |found: &walkdir::DirEntry| {
            found.depth() == 0
                || !is_passed_over(&found.file_name().to_string_lossy(), found.file_type().is_dir())
        };
        let mut entries = Vec::new();
        for found in WalkDir::new(root).follow_links(true).into_iter().filter_entry(wanted) {
            match found {
                Ok(found) if found.file_type().is_file() => {
                    let relative =
                        found.path().strip_prefix(root).unwrap_or(found.path()).to_owned();
                    entries.push(Entry {
                        name: prefix.join(&relative).display().to_string(),
                        relative,
                        source: Source::File(found.into_path()),
                    });
                }
                Err(error) if error.loop_ancestor().is_none() => {
                    self.errors.push(anyhow::anyhow!("{error}"))
                }
                _ => {}
            }
        }
        self.add_entries(&entries);
    }

    fn add_zip(&mut self, path: &Path, prefix: &Path) -> Result<()> {
        let mut archive = zip::ZipArchive::new(File::open(path)?)?;
        let (mut found, mut unpacked) = (Vec::new(), 0_u64);
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index)?;
            unpacked = unpacked.saturating_add(entry.size());
            let name = entry.name()?.replace('\\', "/");
            // Whatever a name says, it stays under the folder that `--out` names.
            let parts: Vec<&str> = name
                .split('/')
                .filter(|part| !["", ".", ".."].contains(part) && !part.ends_with(':'))
                .collect();
            let passed_over = parts
                .iter()
                .enumerate()
                .any(|(depth, part)| is_passed_over(part, depth + 1 < parts.len()));
            if !name.ends_with('/') && !passed_over && !parts.is_empty() {
                found.push((index, parts.iter().collect::<PathBuf>()));
            }
        }
        ensure!(
            unpacked <= MAX_UNPACKED,
            "it unpacks to more than the limit of {} GiB",
            MAX_UNPACKED >> 30
        );
        let archive = Arc::new(Mutex::new(archive));
        let entry = |(index, relative): (usize, PathBuf)| Entry {
            name: prefix.join(&relative).display().to_string(),
            relative,
            source: Source::Zipped(Arc::clone(&archive), index),
        };
        self.add_entries(&found.into_iter().map(entry).collect::<Vec<_>>());
        Ok(())
    }
}

/// The answer file of each input in `folder`: beside it, or for `in/` in a folder like `out/`.
fn answers_of(folder: &Path) -> HashMap<OsString, PathBuf> {
    let listed = |folder: &Path| {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|found| found.path())
    };
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut folders = vec![folder.to_owned()];
    if role_named(&name(folder)) == Some(Role::Input) {
        folders.extend(
            listed(folder_of(folder))
                .filter(|other| role_named(&name(other)).is_some_and(|role| role != Role::Input)),
        );
    }
    let files: Vec<PathBuf> = folders.iter().flat_map(|folder| listed(folder)).collect();
    let paths: Vec<String> =
        files.iter().map(|file| format!("{}/{}", name(folder_of(file)), name(file))).collect();
    let pairs = pair(&paths.iter().map(String::as_str).collect::<Vec<_>>());
    pairs
        .tests
        .into_iter()
        .filter_map(|(input, answer)| {
            Some((files[input].file_name()?.to_owned(), files[answer?].clone()))
        })
        .collect()
}

impl Entry {
    /// All of its bytes, or an error that names it.
    pub fn load(&self) -> Result<Vec<u8>> {
        self.source.load().with_context(|| format!("cannot read {}", self.name))
    }

    /// The file at `path`, or stdin for `-`.
    pub fn named(path: &Path) -> Self {
        if path.as_os_str() == "-" {
            return Self {
                name: "<stdin>".to_owned(),
                relative: "stdin".into(),
                source: Source::Stdin,
            };
        }
        Self {
            name: path.display().to_string(),
            relative: path.file_name().unwrap_or_default().into(),
            source: Source::File(path.to_owned()),
        }
    }
}
