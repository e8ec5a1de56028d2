//! Finds the user's input files, and reads each as the problem that it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::choose::{DESCRIPTION_FILE, has_description_here, note_description_here};
use super::registry::Recognised;
use super::{Choices, Setup};
use crate::exec::{Confinement, Origin};
use crate::jury::Jury;
use crate::problem::{Problem, file};
use crate::settings::Settings;
use crate::testset::{Entry, Naming, TestFiles, TestSet};
use crate::text::{Input, Name, ParseError, decoded};

const MAX_NOTES: usize = 20;

/// An input that has been read whole, and parses.
pub(crate) struct LoadedInput {
    pub problem: Arc<dyn Problem>,
    /// Decoded, and otherwise as it was saved.
    pub text: Vec<u8>,
    pub cases: usize,
    /// A hash of the file's bytes.
    pub saved_as: u64,
}

impl LoadedInput {
    /// A right program owes nothing to a file in UTF-16 or with a title, so it gets this form.
    pub fn into_clean_text(self) -> Result<Vec<u8>> {
        Ok(file::clean_copy(&*self.problem, &self.text)?)
    }

    /// The text as it is, which is quicker, unless the jury will hand it to a program.
    pub fn into_text_for(self, jury: &Jury) -> Result<Vec<u8>> {
        if jury.runs_programs() { self.into_clean_text() } else { Ok(self.text) }
    }
}

pub(crate) fn located(name: &str, error: &ParseError) -> String {
    format!("{name}:{error}")
}

impl Setup<'_> {
    /// The tests under `paths`, or stdin if there are none. Paths that cannot be read are reported.
    pub fn find_tests(&self, paths: &[PathBuf], naming: Naming) -> Result<TestSet> {
        if paths.is_empty() {
            return Ok(TestSet::find(&["-".into()], naming));
        }
        self.unless_empty(TestSet::find(paths, naming), paths)
    }

    /// The same, for a command that has no use for answer files. Several paths may name some.
    pub fn find_inputs(&self, paths: &[PathBuf]) -> Result<TestSet> {
        match paths {
            [_] => self.unless_empty(TestSet::find_inputs(paths, Naming::FullPath), paths),
            _ => self.find_tests(paths, Naming::FullPath),
        }
    }

    fn unless_empty(&self, mut set: TestSet, paths: &[PathBuf]) -> Result<TestSet> {
        let last_error = if set.tests.is_empty() { set.errors.pop() } else { None };
        for error in &set.errors {
            self.observer.error(error);
        }
        if !set.tests.is_empty() {
            return Ok(set);
        }
        for note in set.notes.iter().take(MAX_NOTES) {
            self.observer.warn(note);
        }
        let names: Vec<String> = paths.iter().map(|path| path.shown()).collect();
        let advice = "inputs have names like 1.in, input1.txt or in/1";
        Err(last_error
            .unwrap_or_else(|| anyhow!("found no tests in {}; {advice}", names.join(", "))))
    }

    pub fn recognise(&self, input: &mut Input) -> Result<Recognised, ParseError> {
        self.registry.recognise(input, self.chosen.as_ref())
    }

    /// Reads an input, and reports its warnings.
    pub fn load_input(&self, entry: &Entry) -> Result<LoadedInput> {
        let bytes =
            entry.source.load_input().with_context(|| format!("cannot read {}", entry.name))?;
        self.parse_input(&entry.name, &bytes)
    }

    pub fn parse_input(&self, name: &str, bytes: &[u8]) -> Result<LoadedInput> {
        let text = decoded(bytes);
        let recognised = self.recognise(&mut Input::from_text(&text));
        let recognised = recognised.map_err(|error| anyhow!(located(name, &error)))?;
        let (cases, warnings) = file::count(&*recognised.problem, &text)
            .map_err(|error| anyhow!(located(name, &recognised.explain(error))))?;
        for warning in &warnings {
            self.observer.warn(&located(name, warning));
        }
        Ok(LoadedInput { problem: recognised.problem, text, cases, saved_as: xxh3_64(bytes) })
    }

    /// Chooses `./problem.toml` if the user has chosen no problem, and the description `fits`.
    pub fn choose_description_here(&mut self, fits: &dyn Fn(&Setup) -> bool) -> Result<()> {
        let is_open = self.chosen.is_none() || self.choices.has_only_samples();
        if !is_open || !has_description_here() {
            return Ok(());
        }
        let choices = Choices { puzzle: Some(DESCRIPTION_FILE.into()), ..self.choices.clone() };
        let described = Self::new(choices, self.registry.clone(), self.observer)?;
        if fits(&described) {
            note_description_here(self.observer);
            *self = described;
            if self.choices.has_class {
                self.confine_programs_of_description()?;
            }
        }
        Ok(())
    }

    /// Treats the programs that `./problem.toml` names as other people's.
    fn confine_programs_of_description(&mut self) -> Result<()> {
        if self.limits.confinement == Confinement::Nobody {
            return Ok(());
        }
        // The programs that the flags name have no folder of their own.
        for exec in self.settings.programs_mut().filter(|exec| exec.folder.is_some()) {
            ensure!(
                exec.keeps_to(Path::new("."))?,
                "./{DESCRIPTION_FILE} may have come with the submissions, and would run {}; give `--puzzle {DESCRIPTION_FILE}` if you trust it, or `--puzzle none`",
                exec.name().shown()
            );
            exec.origin = Origin::AmongOthers;
        }
        self.add(Settings::default());
        Ok(())
    }

    /// Whether most of `tests` can be read as this problem. A few may be damaged.
    pub fn fits(&self, tests: &[TestFiles]) -> bool {
        const ENOUGH: usize = 15;
        let tried = tests.iter().step_by(tests.len().div_ceil(ENOUGH).max(1));
        let fits =
            |test: &&TestFiles| test.input.source.keep().is_ok() && self.is_puzzle(&test.input);
        2 * tried.clone().filter(fits).count() >= tried.count()
    }

    /// Reads `tests` as no puzzle if none was chosen and none of them parses as one. Says whether
    /// it came to that.
    pub fn fall_back_to_bare(&mut self, tests: &[TestFiles]) -> Result<bool> {
        if self.chosen.is_some() {
            return Ok(false);
        }
        for TestFiles { input: entry, .. } in tests {
            entry.source.keep().with_context(|| format!("cannot read {}", entry.name))?;
            if self.is_puzzle(entry) {
                return Ok(false);
            }
        }
        self.chosen = Some(self.bare_problem());
        Ok(true)
    }

    /// The same, only if the user has given a reference, a checker or the like.
    pub fn fall_back_to_own_jury(&mut self, tests: &[TestFiles]) -> Result<()> {
        if self.has_own_jury() {
            self.fall_back_to_bare(tests)?;
        }
        Ok(())
    }

    /// A file of one input, for a command that takes no more.
    pub fn single_input(&mut self, path: &Path) -> Result<Entry> {
        let tests = [TestFiles::new(Entry::named(path))];
        self.fall_back_to_own_jury(&tests)?;
        let [test] = tests;
        Ok(test.input)
    }

    fn is_puzzle(&self, entry: &Entry) -> bool {
        let Ok(mut opened) = entry.source.open() else { return false };
        let mut input = opened.input();
        let Ok(recognised) = self.recognise(&mut input) else { return false };
        // `0 0` alone is a robot file with no case, and an input of many other problems.
        let mut has_case = false;
        recognised.problem.read(input, &mut |_| has_case = true).is_ok() && has_case
    }
}
