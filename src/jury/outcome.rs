//! What the jury makes of one test.

use std::time::Duration;

use super::{Expected, Finding};
use crate::problem::{JudgeError, Verdict};
use crate::report::SolverTime;

pub(crate) enum Outcome {
    Pass,
    /// Nothing was shown to be wrong, and nothing says that the output is right.
    Unchecked(Unchecked),
    /// The reference fails on an input that we made, so the input may be illegal.
    Discard(JudgeError),
    /// It would be a failure if the finding's guess were known to be false.
    Question(Box<Finding>),
    Fail(Box<Finding>),
    /// The jury has been shown wrong.
    JudgeError(Box<Finding>),
}

/// Says why an output was not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unchecked {
    /// No right answer was asked for, or nothing can give one.
    NoAnswer,
    TooLargeForReference,
    /// The subject passed a limit on a file of more cases than a judge need send.
    Overfull,
}

/// An outcome, with what was measured on the way to it.
pub(crate) struct Evaluation {
    pub outcome: Outcome,
    /// This is None if the subject ended well, whatever it printed.
    pub ending: Option<Verdict>,
    pub output: Vec<u8>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    /// This is what the reference said, if it was asked.
    pub expected: Expected,
    pub solver_times: Vec<SolverTime>,
}

impl From<Finding> for Outcome {
    fn from(finding: Finding) -> Self {
        match (finding.rejection.verdict, &finding.guess) {
            (Verdict::JudgeError, _) => Self::JudgeError(Box::new(finding)),
            (_, Some(_)) => Self::Question(Box::new(finding)),
            (_, None) => Self::Fail(Box::new(finding)),
        }
    }
}

impl Outcome {
    pub fn finding(&self) -> Option<&Finding> {
        match self {
            Self::Pass | Self::Unchecked(_) | Self::Discard(_) => None,
            Self::Question(found) | Self::Fail(found) | Self::JudgeError(found) => Some(found),
        }
    }

    pub fn into_finding(self) -> Option<Finding> {
        match self {
            Self::Pass | Self::Unchecked(_) | Self::Discard(_) => None,
            Self::Question(found) | Self::Fail(found) | Self::JudgeError(found) => Some(*found),
        }
    }
}

impl Evaluation {
    /// Makes one for a subject in this process, of which nothing is measured.
    pub(super) fn of(outcome: Outcome) -> Self {
        Self {
            outcome,
            ending: None,
            output: Vec::new(),
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory: 0,
            expected: Expected::Unasked,
            solver_times: Vec::new(),
        }
    }

    pub fn finding(self) -> Option<Finding> {
        self.outcome.into_finding()
    }

    pub fn is_pass(&self) -> bool {
        matches!(self.outcome, Outcome::Pass)
    }

    pub fn timed_out(&self) -> bool {
        self.ending == Some(Verdict::TimeLimit)
    }

    pub fn cpu_milliseconds(&self) -> f64 {
        self.cpu.as_micros() as f64 / 1e3
    }
}
