//! Finds the tests under the paths that a user gives: files, directories and zips.

mod pairing;
mod pipe;
mod source;

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use self::pairing::{Role, classify, is_passed_over, pair, role_named};
use self::pipe::Pipe;
pub(crate) use self::source::Source;
use crate::system::files::folder_of;
use crate::text::Name;

/// What a zip may unpack to in all.
const MAX_UNPACKED: u64 = 4 << 30;
const ZIP_START: &[u8] = b"PK\x03\x04";
/// What a failure's folder holds besides its tests.
const BY_PRODUCTS: [&str; 6] =
    ["expected.out", "actual.out", "stderr.txt", "sanitizer.txt", "minimal.svg", "failure.json"];

#[derive(Clone)]
pub(crate) struct Entry {
    /// What to call it in messages.
    pub name: String,
    /// What to call it in a report, which escapes it when it is shown.
    pub label: String,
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
        let mut set = Self::find_inputs(paths, naming);
        set.find_outlying_answers();
        set
    }

    /// Looks under `paths` only, and so lists no folder for a file that is named outright.
    pub fn find_inputs(paths: &[PathBuf], naming: Naming) -> Self {
        let mut set = Self::default();
        for path in paths {
            let prefix =
                if naming == Naming::Short && paths.len() == 1 { Path::new("") } else { path };
            if let Err(error) = set.add_path(path, prefix, paths.len() == 1) {
                set.errors.push(error.context(format!("cannot read {}", path.shown())));
            }
        }
        set
    }

    fn add_path(&mut self, path: &Path, prefix: &Path, is_alone: bool) -> Result<()> {
        if path != Path::new("-") && fs::metadata(path)?.is_dir() {
            self.add_directory(path, prefix);
            return Ok(());
        }
        let input = Entry::named(path);
        match &input.source {
            // Looking into one of several pipes could wait for a writer who is busy with another.
            Source::Pipe(pipe)
                if is_zip(path) || is_alone && pipe.start(ZIP_START.len() as u64)? == ZIP_START =>
            {
                let mut file = tempfile::tempfile()?;
                io::copy(&mut pipe.stream()?, &mut file)?;
                file.rewind()?;
                self.add_zip(file, prefix)
            }
            _ if is_zip(path) => self.add_zip(File::open(path)?, prefix),
            // A file that is named outright is an input, whatever it is called.
            _ => {
                self.tests.push(Test { input, answer: None });
                Ok(())
            }
        }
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
        let slashed =
            |entry: &Entry| entry.relative.iter().map(Name::shown).collect::<Vec<_>>().join("/");
        let paths: Vec<String> = entries.iter().map(slashed).collect();
        let originals = entries.iter().filter(|entry| entry.relative.ends_with("original.in"));
        let failures: HashSet<&Path> = originals.map(|entry| folder_of(&entry.relative)).collect();
        let is_by_product = |path: &Path| {
            failures.contains(folder_of(path))
                && BY_PRODUCTS.iter().any(|name| path.ends_with(name))
        };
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
            let may_be_test =
                !is_package || in_data(&paths[*index]) || classify(&paths[*index]).is_some();
            may_be_test && !is_by_product(&entries[*index].relative)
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
                    entries.push(Entry::new(
                        &prefix.join(&relative),
                        relative,
                        Source::File(found.into_path()),
                    ));
                }
                Ok(_) => {}
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => self.add_unreadable(&error),
            }
        }
        self.add_entries(&entries);
    }

    /// A broken link is an error only if it has the name of a test.
    fn add_unreadable(&mut self, error: &walkdir::Error) {
        let path = error.path().unwrap_or(Path::new(""));
        if path.is_symlink() && !path.exists() && !is_named_as_test(path) {
            self.notes.push(format!("{}: it is a link that leads nowhere", path.shown()));
        } else {
            let why = error.io_error().map(ToString::to_string).unwrap_or_default();
            self.errors.push(anyhow::anyhow!("cannot read {}: {why}", path.shown()));
        }
    }

    fn add_zip(&mut self, file: File, prefix: &Path) -> Result<()> {
        let mut archive = zip::ZipArchive::new(file)?;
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
        let entry = |(index, relative): (usize, PathBuf)| {
            Entry::new(
                &prefix.join(&relative),
                relative,
                Source::Zipped(Arc::clone(&archive), index),
            )
        };
        self.add_entries(&found.into_iter().map(entry).collect::<Vec<_>>());
        Ok(())
    }
}

fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

/// Whether `path` would be taken for an input, an answer file or a zip of them.
pub(crate) fn is_named_as_test(path: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().shown();
    is_zip(path) || classify(&format!("{}/{}", name(folder_of(path)), name(path))).is_some()
}

/// The files in `folder` that are the answer to an input beside them.
pub(crate) fn answer_files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    answers_of(folder).into_values()
}

/// The answer file of each input in `folder`: beside it, or for `in/` in a folder like `out/`.
fn answers_of(folder: &Path) -> HashMap<OsString, PathBuf> {
    let listed = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    // Reading a FIFO would wait for ever.
    let is_file = |found: &fs::DirEntry| {
        found.file_type().is_ok_and(|kind| kind.is_file()) || found.path().is_file()
    };
    let name = |path: &Path| path.file_name().unwrap_or_default().shown();
    let mut folders = vec![folder.to_owned()];
    if role_named(&name(folder)) == Some(Role::Input) {
        folders.extend(
            listed(folder_of(folder))
                .map(|found| found.path())
                .filter(|other| role_named(&name(other)).is_some_and(|role| role != Role::Input)),
        );
    }
    let files: Vec<PathBuf> = folders
        .iter()
        .flat_map(|folder| listed(folder))
        .filter(is_file)
        .map(|found| found.path())
        .collect();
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
    fn new(name: &Path, relative: PathBuf, source: Source) -> Self {
        Self { name: name.shown(), label: name.spelled(), relative, source }
    }

    /// All of its bytes, or an error that names it.
    pub fn load(&self) -> Result<Vec<u8>> {
        self.source.load().with_context(|| format!("cannot read {}", self.name))
    }

    /// The file at `path`, or stdin for `-`.
    pub fn named(path: &Path) -> Self {
        if path == Path::new("-") {
            return Self::new(Path::new("<stdin>"), "stdin".into(), Source::Pipe(Pipe::at(None)));
        }
        let is_pipe = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
        let source = if is_pipe {
            Source::Pipe(Pipe::at(Some(path)))
        } else {
            Source::File(path.to_owned())
        };
        Self::new(path, path.file_name().unwrap_or_default().into(), source)
    }
}
