//! What is tested: a user's program, or solvers in this process.

mod program;
mod self_check;
mod solvers;

use std::time::{Duration, Instant};

use anyhow::Result;

pub(crate) use self::program::ProgramSubject;
pub(crate) use self::self_check::{Relation, SelfCheck, least_number};
pub(crate) use self::solvers::SolverSubject;
use super::counterexample::Counterexample;
use super::{Care, Discards};
use crate::exec::Program;
use crate::problem::file::{FileLimits, Written};
use crate::problem::steering::{Corpus, Signature};
use crate::problem::{Case, Problem};
use crate::report::{SlowestRun, SolverTime};
use crate::system::interrupt::StopToken;
use crate::system::watchdog::Heartbeat;

/// What came of one case that did not fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// With the length of the answer, if the case has a solution and the oracle can tell.
    Checked { length: Option<usize> },
    /// It was run for crashes and limits only.
    Unchecked,
    /// The reference failed on it.
    Discarded,
}

/// The longest run of a program.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slowest {
    pub cpu: Duration,
    /// The places of its cases in the batch.
    pub cases: std::ops::Range<usize>,
}

impl Slowest {
    pub fn milliseconds(&self) -> f64 {
        self.cpu.as_micros() as f64 / 1e3
    }

    /// Where the `batch` came from is left for the caller.
    pub fn described(&self, problem: &dyn Problem, batch: &[Case]) -> SlowestRun {
        let largest =
            batch[self.cases.clone()].iter().map(Case::size).max_by_key(|size| size.area());
        let size = largest.filter(|size| problem.largest().is_some() && size.area() > 0);
        SlowestRun {
            cases: self.cases.len(),
            size: size.map(|size| size.to_string()),
            ..SlowestRun::default()
        }
    }
}

/// What came of testing a batch of cases.
#[derive(Default)]
pub(crate) struct BatchResult {
    /// From the first case on, up to a failure or until time ran out.
    pub outcomes: Vec<Outcome>,
    pub discards: Discards,
    pub times: Vec<SolverTime>,
    pub slowest: Option<Slowest>,
    /// Cases to steer by, with the kind of their answer.
    pub kept: Vec<(Signature, Case)>,
    /// With the place of its first case in the batch.
    pub failure: Option<(usize, Counterexample)>,
}

/// A worker's link to whoever runs it.
pub(crate) struct Watch<'a> {
    /// Once this is true, the result is of no interest.
    pub stop: StopToken<'a>,
    /// After this, only a suspicion is followed up.
    pub deadline: Option<Instant>,
    pub heartbeat: &'a Heartbeat,
    /// None unless the run is steered.
    pub corpus: Option<&'a Corpus>,
    /// The cases are known to be too large for the reference.
    pub skips_reference: bool,
}

impl Watch<'_> {
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

pub(crate) trait Subject: Send + Sync {
    /// The name of the solver that a heartbeat numbers so.
    fn name(&self, solver: usize) -> &str;

    fn batch_limits(&self) -> FileLimits;

    /// Whether it wants the cases of the judge's size first in each batch, to time them apart.
    fn puts_full_size_first(&self) -> bool {
        false
    }

    /// Tells it which batches this thread will have it examine next, each with its text.
    fn prefetch(&self, _batches: &[(&[Case], &Written)], _: &Watch) {}

    /// `written` is the text of `cases`.
    fn examine(&self, cases: &[Case], written: &Written, watch: &Watch) -> Result<BatchResult>;

    /// Tries one file again, after `original` has failed.
    fn retry(
        &self,
        cases: &[Case],
        original: &Counterexample,
        care: Care,
        stop: StopToken,
    ) -> Result<Option<Counterexample>>;

    /// Whether it fails once more, in any way, on the same file.
    fn fails_again(&self, found: &Counterexample) -> Result<bool> {
        Ok(self.retry(&found.cases, found, Care::Full, StopToken::INTERRUPT)?.is_some())
    }

    /// None for solvers in this process.
    fn program(&self) -> Option<&Program> {
        None
    }
}
