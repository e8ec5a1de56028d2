//! Where `solve --out` may write.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

use crate::system::files::{Existing, folder_of, resolved};
use crate::testset::{Entry, TestFiles, answer_files_in};
use crate::text::Name;

pub(super) struct Targets<'a> {
    folder: &'a Path,
    /// The real folders of the inputs and their answer files. Nothing in them is replaced.
    protected: HashSet<PathBuf>,
    /// The first input that wants each target.
    claims: HashMap<PathBuf, &'a Entry>,
    /// The answer files in each folder that has been looked at.
    answers: Mutex<HashMap<PathBuf, HashSet<PathBuf>>>,
}

impl<'a> Targets<'a> {
    pub fn new(folder: &'a Path, tests: &'a [TestFiles]) -> Self {
        let entries =
            tests.iter().flat_map(|test| [Some(&test.input), test.answer.as_ref()]).flatten();
        // A linked file is protected both where the link is and where it leads.
        let homes = |path: &PathBuf| {
            [
                dunce::canonicalize(folder_of(path)),
                dunce::canonicalize(path).map(|real| folder_of(&real).to_owned()),
            ]
        };
        let protected =
            entries.filter_map(|entry| entry.source.path()).flat_map(homes).flatten().collect();
        let claims =
            tests.iter().rev().map(|test| (Self::relative(&test.input), &test.input)).collect();
        Self { folder, protected, claims, answers: Mutex::default() }
    }

    fn relative(input: &Entry) -> PathBuf {
        input.relative.with_extension("out")
    }

    pub fn of(&self, input: &Entry) -> Result<(PathBuf, Existing)> {
        let path = self.folder.join(Self::relative(input));
        let first = self.claims[&Self::relative(input)];
        if !std::ptr::eq(first, input) {
            bail!("{} and {} would both be answered in {}", first.name, input.name, path.shown());
        }
        // The target may itself be a link into the tests.
        let real_folder = resolved(folder_of(&path));
        let in_real_folder = real_folder.join(path.file_name().unwrap_or_default());
        let real = resolved(&in_real_folder);
        let is_among_tests = self.protected.contains(&real_folder)
            || self.protected.contains(folder_of(&real))
            || real.exists() && self.is_another_answer(&real);
        if !is_among_tests {
            return Ok((path, Existing::Replace));
        }
        if in_real_folder.symlink_metadata().is_ok() {
            bail!(
                "will not overwrite {}, which is among the tests; give --out another folder",
                path.shown()
            );
        }
        Ok((in_real_folder, Existing::Keep))
    }

    /// Whether `path` is the answer file of a test that this run was not given.
    fn is_another_answer(&self, path: &Path) -> bool {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = folder_of(path);
        answers
            .entry(folder.to_owned())
            .or_insert_with(|| answer_files_in(folder).collect())
            .contains(path)
    }
}
