//! From a finding as the jury made it to a small one in a folder of its own.

pub(crate) mod diagnosis;
pub(crate) mod illustration;
mod reducer;
pub(crate) mod saved;
pub(crate) mod shrinker;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use self::reducer::Reducer;
use self::saved::{FailureFolder, Record};
use crate::jury::Finding;
use crate::problem::{Verdict, total_cells};
use crate::report::{Evidence, Failure};
use crate::text::Name;

/// What the user has said about failures.
#[derive(Clone, Debug, Default)]
pub(crate) struct ShrinkPlan {
    /// Each failure gets a new folder in this one.
    pub failures: PathBuf,
    pub time: Duration,
}

/// Says where a finding is saved, and as what.
pub(crate) struct Destination<'a> {
    pub parent: &'a Path,
    pub name: String,
    pub record: Option<Record>,
    /// This is saved as the original input, in place of the bytes that the subject got.
    pub original: Option<&'a [u8]>,
}

impl Reducer<'_> {
    /// Saves the original at once, and the rest when shrinking is over. The replay is left for the
    /// caller.
    pub fn reduce_and_save(&self, original: &Finding, destination: &Destination) -> Failure {
        let folder = FailureFolder::with_original(destination, original);
        let reduced = self.reduce(original);
        let mut minimal = reduced.finding.clone();
        // A reference program has been asked already, if it is quick enough.
        if minimal.expected.is_none() && self.jury.is_built_in() {
            minimal.expected = self.jury.solve(&minimal.input).ok().map(|answers| answers.text);
        }
        let folder = folder.with_minimal(&self.jury.problem, &minimal).finish(self.observer);
        let can_be_repeated = !minimal.is_hung && minimal.judge_error().is_none();
        let flaky = can_be_repeated && self.or_warn(self.is_flaky(&reduced)).unwrap_or(false);
        Failure {
            index: destination.record.as_ref().map_or(0, |record| record.index),
            original_cells: total_cells(&original.cases),
            minimal_cells: total_cells(&minimal.cases),
            evidence: Evidence { case: minimal.rejection.case, ..minimal.evidence() },
            folder: folder.as_ref().map(Name::spelled).unwrap_or_default(),
            twin: minimal.follow_up_evidence().map(Box::new),
            unconfirmed: minimal.verdict() == Verdict::WrongAnswer
                && self.jury.oracle.is_some()
                && !self.jury.has_second_opinion(),
            stderr: minimal.stderr.telling_lines(),
            whole_input: minimal.bytes().to_vec(),
            saved_in: folder,
            flaky,
            leaks_state: can_be_repeated
                && !flaky
                && self.or_warn(self.leaks_state(&reduced.finding)).unwrap_or(false),
            ..Failure::new(&minimal.subject, minimal.rejection.clone())
        }
    }
}
