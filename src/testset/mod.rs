//! Finds the tests under the paths that a user gives: files, directories and zips.

mod class;
mod kattis;
mod listing;
mod package;
mod pairing;
mod pipe;
mod polygon;
mod program;
mod requirement;
mod scoring;
mod source;
mod unused;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

pub(crate) use self::class::{Class, Unclear};
use self::listing::Listing;
pub(crate) use self::package::{
    InputValidator, Judging, Margins, Package, is_package, package_around, text_of,
};
pub(crate) use self::pairing::natural_order;
use self::pairing::{Role, classify, folder_of_invalid_data, is_sample, pair, role_named};
use self::pipe::Pipe;
pub(crate) use self::program::{Layout, ListedProgram, ProgramFiles};
pub(crate) use self::requirement::{Requirement, Scope, Timing};
pub(crate) use self::scoring::Group;
pub(crate) use self::source::Source;
use crate::system::files::folder_of;
use crate::text::Name;

const ZIP_START: &[u8] = b"PK\x03\x04";
/// What a failure's folder holds besides its tests.
const BY_PRODUCTS: [&str; 7] = [
    "expected.out",
    "actual.out",
    "stderr.txt",
    "sanitizer.txt",
    "minimal.svg",
    "failure.json",
    "replay.sh",
];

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

#[derive(Clone)]
pub(crate) struct TestFiles {
    pub input: Entry,
    pub answer: Option<Entry>,
    /// Contestants are shown it.
    pub is_sample: bool,
    pub terms: Terms,
}

/// What a package says about one of its tests.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    /// Its path under `data`, without the extension.
    pub name: String,
    /// For the program.
    pub arguments: Vec<String>,
    /// They are put in the program's folder.
    pub files: Vec<Entry>,
    pub output_validator_flags: Vec<String>,
    /// By the validator's name, or under the empty name for all.
    pub input_validator_flags: BTreeMap<String, Vec<String>>,
    /// Polygon's, which its checker is told.
    pub group: Option<String>,
}

impl Terms {
    /// Gives those for the input validator that has this `name`.
    pub fn flags_of(&self, name: &str) -> Vec<String> {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let flags =
            [name, stem, ""].into_iter().find_map(|key| self.input_validator_flags.get(key));
        flags.into_iter().flatten().chain(&self.arguments).cloned().collect()
    }
}

impl TestFiles {
    pub fn new(input: Entry) -> Self {
        let is_sample = is_sample(&input.slashed());
        Self { input, answer: None, is_sample, terms: Terms::default() }
    }
}

/// For each test, the place of the first one that is the same: a link to one file, with the same
/// answer and terms.
pub(crate) fn originals(tests: &[TestFiles]) -> Vec<usize> {
    let is_same = |one: &TestFiles, other: &TestFiles| {
        let terms = |test: &'_ TestFiles| {
            let Terms { arguments, output_validator_flags, group, .. } = &test.terms;
            (arguments.clone(), output_validator_flags.clone(), group.clone())
        };
        let answer =
            |test: &TestFiles| test.answer.as_ref().map(|answer| answer.source.load().ok());
        [one, other].iter().all(|test| test.terms.files.is_empty())
            && terms(one) == terms(other)
            && answer(one) == answer(other)
    };
    let mut by_file: HashMap<_, Vec<usize>> = HashMap::new();
    let original = |(place, test): (usize, &TestFiles)| {
        let Some(file) = test.input.source.identity() else { return place };
        let earlier = by_file.entry(file).or_default();
        earlier.iter().copied().find(|&first| is_same(&tests[first], test)).unwrap_or_else(|| {
            earlier.push(place);
            place
        })
    };
    tests.iter().enumerate().map(original).collect()
}

#[derive(Default)]
pub(crate) struct TestSet {
    pub tests: Vec<TestFiles>,
    /// Files left unpaired or found ambiguous, each with why.
    pub notes: Vec<String>,
    /// Paths that could not be read.
    pub errors: Vec<anyhow::Error>,
    /// Those that tests were found in.
    pub packages: Vec<Package>,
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
            self.add_listing(Listing::of_folder(path, prefix));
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
                self.add_listing(Listing::of_zip(file, prefix)?);
            }
            _ if is_zip(path) => self.add_listing(Listing::of_zip(File::open(path)?, prefix)?),
            // A file that is named outright is an input, whatever it is called.
            _ => self.tests.push(TestFiles::new(input)),
        }
        Ok(())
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

    fn add_listing(&mut self, listing: Listing) {
        let Listing { mut entries, notes, errors } = listing;
        self.notes.extend(notes);
        self.errors.extend(errors);
        let first = self.tests.len();
        self.take_packages(&mut entries);
        let config = entries.iter().find(|entry| entry.relative.ends_with(kattis::CONFIG));
        let without_tests = config.map(|config| config.name.clone());
        let earlier_notes = self.notes.len();
        self.add_loose_files(entries);
        if let Some(config) = without_tests.filter(|_| self.tests.len() == first) {
            self.notes.truncate(earlier_notes);
            self.errors.push(anyhow!(
                "the package of {config} has no tests in data/sample or data/secret; generate them first"
            ));
        }
        self.tests[first..].sort_by(|a, b| natural_order(&a.input.slashed(), &b.input.slashed()));
    }

    pub fn sole_package(&self) -> Option<&Package> {
        if let [package] = &self.packages[..] { Some(package) } else { None }
    }

    fn take_packages(&mut self, entries: &mut Vec<Entry>) {
        for root in roots_with(entries, kattis::CONFIG) {
            kattis::take_package(self, entries, &root);
        }
        for root in roots_with(entries, polygon::CONFIG) {
            polygon::take_package(self, entries, &root);
        }
    }

    /// Files that belong to no package are paired by their names.
    fn add_loose_files(&mut self, mut entries: Vec<Entry>) {
        let mut skipped = BTreeSet::new();
        entries.retain(|entry| {
            let folder = folder_of_invalid_data(&entry.slashed());
            let is_test = folder.is_none();
            skipped.extend(folder);
            is_test && !entry.relative.ends_with(kattis::TIME_LIMIT)
        });
        let why = "skipped, since a folder of this name is for testing validators";
        self.notes.extend(skipped.iter().map(|folder| format!("{folder}: {why}")));

        let originals = entries.iter().filter(|entry| entry.relative.ends_with("original.in"));
        let failures: HashSet<&Path> = originals.map(|entry| folder_of(&entry.relative)).collect();
        let is_by_product = |path: &Path| {
            failures.contains(folder_of(path))
                && BY_PRODUCTS.iter().any(|name| path.ends_with(name))
        };
        // A Kattis package that lacks its problem.yaml still has much else beside `data`.
        let in_data = |entry: &Entry| {
            let path = entry.slashed().to_ascii_lowercase();
            ["data/sample/", "data/secret/"].iter().any(|folder| path.contains(folder))
        };
        let has_data = entries.iter().any(in_data);
        self.add_pairs(&entries, &|entry| {
            let may_be_test = !has_data || in_data(entry) || classify(&entry.slashed()).is_some();
            may_be_test && !is_by_product(&entry.relative)
        });
    }

    /// A file that is left over is noted if it `matters`.
    fn add_pairs(&mut self, entries: &[Entry], matters: &dyn Fn(&Entry) -> bool) {
        let paths: Vec<String> = entries.iter().map(Entry::slashed).collect();
        let pairs = pair(&paths.iter().map(String::as_str).collect::<Vec<_>>());
        for (input, answer) in pairs.tests {
            let answer = answer.map(|answer| entries[answer].clone());
            self.tests.push(TestFiles { answer, ..TestFiles::new(entries[input].clone()) });
        }
        for (index, why) in pairs.notes {
            if matters(&entries[index]) {
                self.notes.push(format!("{}: {why}", entries[index].name));
            }
        }
    }
}

/// The folders that hold a file called `name`.
fn roots_with(entries: &[Entry], name: &str) -> BTreeSet<PathBuf> {
    let configs = entries.iter().filter(|entry| entry.relative.ends_with(name));
    configs.filter_map(|entry| Some(entry.relative.parent()?.to_owned())).collect()
}

pub(crate) fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["zip", "kpp"].iter().any(|known| extension.eq_ignore_ascii_case(known))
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

/// The answer file of each input in `folder`, by the input's name.
fn answers_of(folder: &Path) -> HashMap<OsString, PathBuf> {
    let answered =
        |(input, answer): (PathBuf, _)| input.file_name().map(OsString::from).zip(answer);
    tests_right_in(folder).into_iter().filter_map(answered).collect()
}

/// The inputs in `folder` itself. The answer file is beside each, or for `in/` in a folder like `out/`.
pub(crate) fn tests_right_in(folder: &Path) -> Vec<(PathBuf, Option<PathBuf>)> {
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
    let file = |place: usize| files[place].clone();
    pairs.tests.into_iter().map(|(input, answer)| (file(input), answer.map(file))).collect()
}

impl Entry {
    fn new(name: &Path, relative: PathBuf, source: Source) -> Self {
        // Windows takes either separator, so a report can name a test alike on every system.
        let label = name.spelled().replace(std::path::MAIN_SEPARATOR, "/");
        Self { name: label.shown(), label, relative, source }
    }

    /// Its relative path, with `/` between the parts.
    fn slashed(&self) -> String {
        self.relative.iter().map(Name::shown).collect::<Vec<_>>().join("/")
    }

    fn file_name(&self) -> String {
        self.relative.file_name().unwrap_or_default().to_string_lossy().into_owned()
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
