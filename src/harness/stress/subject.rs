//! What `stress` tests: solvers in this process, or an outside program.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::puzzle::Rules;
use crate::report::{SolverTime, Verdict};

/// How a file failed.
#[derive(Clone, Debug)]
pub(crate) struct Symptom {
    pub solver: String,
    pub verdict: Verdict,
    pub signal: Option<i32>,
    pub reason: String,
    /// The first wrong case, or the last case if that cannot be told.
    pub suspect: usize,
    pub output: Vec<u8>,
    pub took: Duration,
}

impl Symptom {
    pub fn new(
        solver: &str,
        verdict: Verdict,
        reason: String,
        suspect: usize,
        output: Vec<u8>,
    ) -> Self {
        Self {
            solver: solver.to_owned(),
            verdict,
            signal: None,
            reason,
            suspect,
            output,
            took: Duration::ZERO,
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (&self.solver, self.verdict, self.signal) == (&other.solver, other.verdict, other.signal)
    }
}

/// What came of testing a batch of cases.
#[derive(Default)]
pub(crate) struct Exam {
    /// For each case that passed, from the first on, the length of its answer.
    pub lengths: Vec<Option<usize>>,
    pub times: Vec<SolverTime>,
    /// The part of the batch that fails, and how.
    pub failure: Option<(Range<usize>, Symptom)>,
}

/// A worker's link to whoever runs it.
pub(crate) struct Watch<'a> {
    /// Once this is true, the result is of no interest.
    pub cancelled: &'a dyn Fn() -> bool,
    /// After this, only a suspicion is followed up.
    pub deadline: Option<Instant>,
    pub pulse: &'a Pulse,
}

/// Which solver is on which case of its batch, for the watchdog: a thread cannot be killed.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Pulse {
    /// Counted from 1; 0 while none is at work.
    pub solver: AtomicUsize,
    pub case: AtomicUsize,
}

pub(crate) trait Subject<P: Rules>: Send + Sync {
    fn names(&self) -> Vec<String>;
    fn batch_cases(&self) -> usize;
    /// Whether it wants the cases of the judge's size first in each batch, to time them apart.
    fn times_judge_size(&self) -> bool;
    /// `text` is the batch as written, and `places` says where in it each case is.
    fn examine(
        &self,
        cases: &[P::Case],
        text: &[u8],
        places: &[Range<usize>],
        watch: &Watch,
    ) -> Result<Exam>;
    /// Tries one file for a failure like `original`. A `hasty` try may take slow for endless.
    fn retry(
        &self,
        cases: &[P::Case],
        original: &Symptom,
        hasty: bool,
        cancelled: &dyn Fn() -> bool,
    ) -> Option<Symptom>;
}
