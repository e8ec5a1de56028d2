//! What a Kattis or Polygon package says about judging its tests.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::unused::Unused;
use super::{Entry, Group, ListedProgram, ProgramFiles, is_zip, kattis, polygon};
use crate::text::decoded;

#[derive(Default)]
pub(crate) struct Package {
    /// Why no program can be judged on it.
    pub unsupported: Option<String>,
    pub unused: Unused,
    /// In TeX or Markdown, and in a language that we read if there is a choice.
    pub statement: Option<Entry>,
    pub time_limit: Option<Duration>,
    pub margins: Margins,
    pub memory_limit: Option<u64>,
    pub output_limit: Option<u64>,
    pub code_limit: Option<u64>,
    pub validation_time: Option<Duration>,
    pub validation_memory: Option<u64>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// Kattis's codes of those that are allowed. All are if it is empty.
    pub languages: Vec<String>,
    /// They go with each program, by a first folder that is a language's code or `default`.
    pub included: Vec<Entry>,
    pub judging: Judging,
    pub input_validators: Vec<InputValidator>,
    /// Its tests may have been written out for Windows after its validators had passed them.
    pub allows_crlf: bool,
    /// How the verdicts on the tests make one verdict and one score.
    pub groups: Option<Group>,
    pub is_scored: bool,
    pub submissions: Vec<ListedProgram>,
}

impl Package {
    /// Those of its programs, and those that it includes.
    pub(super) fn files(&self) -> impl Iterator<Item = &Entry> {
        let checker = match &self.judging {
            Judging::KattisValidator(program) | Judging::TestlibChecker { program, .. } => {
                Some(program)
            }
            Judging::Unstated | Judging::KattisDefault => None,
        };
        let validators = self.input_validators.iter().map(|validator| &validator.program);
        let submissions = self.submissions.iter().map(|listed| &listed.program);
        let programs = validators.chain(submissions).chain(checker);
        programs.flat_map(|program| &program.files).chain(&self.included)
    }

    /// Whether what a checker says of a right output matters.
    pub fn wants_feedback(&self) -> bool {
        let mut requirements =
            self.submissions.iter().flat_map(|each| each.requirements.iter().flatten());
        self.is_scored || requirements.any(|requirement| requirement.message.is_some())
    }
}

/// How a time limit follows from the times of the jury's programs.
#[derive(Clone, Copy)]
pub(crate) struct Margins {
    /// The limit is at least this many times the slowest accepted run.
    pub above_accepted: f64,
    /// A program that is too slow needs at least this many times the limit.
    pub below_too_slow: f64,
    /// The limit is a multiple of it.
    pub resolution: Duration,
}

impl Default for Margins {
    fn default() -> Self {
        Self { above_accepted: 2.0, below_too_slow: 1.5, resolution: Duration::from_secs(1) }
    }
}

#[derive(Default)]
pub(crate) enum Judging {
    #[default]
    Unstated,
    /// By Kattis's default output validator, with each test's flags.
    KattisDefault,
    KattisValidator(ProgramFiles),
    /// An old testlib would take `--group` for the name of a file.
    TestlibChecker {
        program: ProgramFiles,
        takes_group: bool,
    },
}

pub(crate) struct InputValidator {
    pub program: ProgramFiles,
    /// The exit status that says that an input is valid.
    pub valid_status: i32,
}

/// Whether `path` is a package, or a zip that may be one.
pub(crate) fn is_package(path: &Path) -> bool {
    is_zip(path) || [kattis::CONFIG, polygon::CONFIG].iter().any(|name| path.join(name).is_file())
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

pub(crate) fn text_of(entry: &Entry) -> Result<String> {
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
