//! Where `solve --out` may write.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::system::files::{Existing, folder_of};
use crate::testset::{Entry, Test};

pub(super) struct Targets<'a> {
    folder: &'a Path,
    /// The real folders of the inputs and their answer files. Nothing in them is replaced.
    protected: HashSet<PathBuf>,
    /// The first input that wants each target.
    claims: HashMap<PathBuf, &'a Entry>,
}

impl<'a> Targets<'a> {
    pub fn new(folder: &'a Path, tests: &'a [Test]) -> Self {
        let entries =
            tests.iter().flat_map(|test| [Some(&test.input), test.answer.as_ref()]).flatten();
        // A linked file is protected both where the link is and where it leads.
        let homes = |path: &PathBuf| {
            [
                folder_of(path).canonicalize(),
                path.canonicalize().map(|real| folder_of(&real).to_owned()),
            ]
        };
        let protected =
            entries.filter_map(|entry| entry.source.path()).flat_map(homes).flatten().collect();
        let claims =
            tests.iter().rev().map(|test| (Self::relative(&test.input), &test.input)).collect();
        Self { folder, protected, claims }
    }

    fn relative(input: &Entry) -> PathBuf {
        input.relative.with_extension("out")
    }

    pub fn of(&self, input: &Entry) -> Result<(PathBuf, Existing)> {
        let path = self.folder.join(Self::relative(input));
        let first = self.claims[&Self::relative(input)];
        if !std::ptr::eq(first, input) {
            bail!("{} and {} would both be answered in {}", first.name, input.name, path.display());
        }
        if !folder_of(&path).canonicalize().is_ok_and(|real| self.protected.contains(&real)) {
            return Ok((path, Existing::Replace));
        }
        if path.symlink_metadata().is_ok() {
            bail!(
                "will not overwrite {}, which is among the tests; give --out another folder",
                path.display()
            );
        }
        Ok((path, Existing::Keep))
    }
}
