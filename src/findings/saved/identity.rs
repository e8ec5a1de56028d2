//! Which problem a saved failure is of.
//!
//! Another problem's input could accuse a right program. An input of a puzzle or a description is
//! validated again before it is used, so a likely match is enough. Nothing validates the input of
//! a bare problem, so there the generator must be the very same.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::run_options::RunOptions;
use crate::config::Setup;
use crate::described::bare;
use crate::exec::Exec;
use crate::problem::Problem;
use crate::report::Digest;
use crate::system::files;

/// In place of a puzzle's name, for the damaged inputs that `fuzz` saves.
pub(super) const FUZZ: &str = "fuzz";

/// A program, by hashes of where its files are and of what they hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mark {
    place: Digest,
    contents: Digest,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ProblemIdentity {
    pub puzzle: String,
    /// The whole `problem.toml`, so that `judge` needs nothing but the folder.
    pub description: Option<String>,
    description_place: Option<Digest>,
    pub tolerance: Option<f64>,
    pub ignore_case: bool,
    pub has_checker: bool,
    pub terms: RunOptions,
    program: Option<Mark>,
    reference: Option<Mark>,
    generator: Option<Mark>,
    validator: Option<Mark>,
}

fn place_of(path: &Path) -> Digest {
    Digest(xxh3_64(files::resolved(path).as_os_str().as_encoded_bytes()))
}

impl Mark {
    fn of(exec: &Exec) -> Self {
        let mut place = Xxh3::new();
        let mut contents = Xxh3::new();
        let files = exec.files();
        for file in &files {
            place.update(&place_of(file).0.to_le_bytes());
            contents.update(&std::fs::read(file).unwrap_or_default());
        }
        if files.is_empty() {
            place.update(&place_of(Path::new(".")).0.to_le_bytes());
            place.update(exec.line.as_encoded_bytes());
        }
        // Arguments can make one program generate for, or solve, another problem.
        if !exec.is_one_file() {
            contents.update(exec.line.as_encoded_bytes());
        }
        Self { place: Digest(place.digest()), contents: Digest(contents.digest()) }
    }

    /// Whether they are the same program, which may have been edited or moved.
    fn is_like(one: Option<Self>, other: Option<Self>) -> bool {
        one.zip(other)
            .is_some_and(|(one, other)| one.place == other.place || one.contents == other.contents)
    }

    fn is_unchanged(one: Option<Self>, other: Option<Self>) -> bool {
        one.zip(other).is_some_and(|(one, other)| one.contents == other.contents)
    }
}

impl ProblemIdentity {
    pub(super) fn of_puzzle(name: &str) -> Self {
        Self { puzzle: name.to_owned(), ..Self::default() }
    }

    pub fn of_run(setup: &Setup, problem: &dyn Problem, program: Option<&Exec>) -> Self {
        let settings = &setup.settings;
        let description = setup.description.as_ref();
        Self {
            puzzle: problem.name().to_owned(),
            description: description.map(|source| source.text.clone()),
            description_place: description.and_then(|source| source.path.as_deref()).map(place_of),
            tolerance: settings.tolerance,
            ignore_case: settings.ignore_case,
            has_checker: settings.has_checker(),
            terms: RunOptions::of(&setup.choices.flags),
            program: program.map(Mark::of),
            reference: settings.reference.as_ref().map(Mark::of),
            generator: settings.generator.as_ref().map(Mark::of),
            validator: settings.validator.as_ref().map(Mark::of),
        }
    }

    pub(super) fn is_bare(&self) -> bool {
        self.description.is_none() && self.puzzle == bare::NAME
    }

    pub(super) fn is_of_program(&self, program: &Exec) -> bool {
        self.program.is_some_and(|mark| mark.place == Mark::of(program).place)
    }

    pub(super) fn has_reference(&self, reference: &Exec) -> bool {
        Mark::is_like(self.reference, Some(Mark::of(reference)))
    }

    /// Whether the saved answers are from another reference than this one as it is now.
    pub(super) fn has_other_reference(&self, reference: &Exec) -> bool {
        self.reference.is_some() && !Mark::is_unchanged(self.reference, Some(Mark::of(reference)))
    }

    pub(super) fn has_same_reference(&self, other: &Self) -> bool {
        self.puzzle == other.puzzle && Mark::is_unchanged(self.reference, other.reference)
    }

    /// Whether an input that was `saved` is one of this run's problem.
    pub fn owns(&self, saved: &Self) -> bool {
        let has_same_jury = match (self.reference, saved.reference) {
            (None, None) => Mark::is_like(self.program, saved.program),
            (ours, theirs) => Mark::is_like(ours, theirs),
        };
        if self.description.is_some() || saved.description.is_some() {
            let is_in_same_place = self.description_place.is_some()
                && self.description_place == saved.description_place;
            let has_same_reference = Mark::is_unchanged(self.reference, saved.reference);
            let is_described_alike = self.description == saved.description;
            let are_both_described = self.description.is_some() && saved.description.is_some();
            return is_in_same_place
                || is_described_alike && has_same_jury
                || are_both_described && has_same_reference;
        }
        if !self.is_bare() || !saved.is_bare() {
            return self.puzzle == saved.puzzle;
        }
        let is_still_valid = match saved.generator {
            Some(_) => Mark::is_unchanged(self.generator, saved.generator),
            // It came from `shrink`.
            None => Mark::is_unchanged(self.reference, saved.reference),
        };
        has_same_jury && (is_still_valid || Mark::is_like(self.validator, saved.validator))
    }
}
