//! A file on which a program or a solver fails.

use std::time::Duration;

use crate::problems::Case;
use crate::puzzle::Rejection;

#[derive(Clone, Debug)]
pub(crate) struct Counterexample {
    pub cases: Vec<Case>,
    /// The program or solver that fails.
    pub solver: String,
    pub rejection: Rejection,
    /// None if the oracle could not answer.
    pub expected: Option<Vec<u8>>,
    pub output: Vec<u8>,
    pub stderr: Vec<u8>,
    pub took: Duration,
    /// A solver is still at it, so trying it again would only hang another thread.
    pub is_hung: bool,
}

impl Counterexample {
    pub fn new(cases: &[Case], solver: &str, rejection: Rejection) -> Self {
        Self {
            cases: cases.to_vec(),
            solver: solver.to_owned(),
            rejection,
            expected: None,
            output: Vec::new(),
            stderr: Vec::new(),
            took: Duration::ZERO,
            is_hung: false,
        }
    }

    /// The first wrong case, or the last case if that cannot be told.
    pub fn suspect(&self) -> usize {
        let last = self.cases.len().saturating_sub(1);
        self.rejection.case.map_or(last, |case| case.min(last))
    }

    pub fn fails_like(&self, other: &Self) -> bool {
        self.solver == other.solver
            && self.rejection.verdict == other.rejection.verdict
            && self.rejection.signal == other.rejection.signal
    }
}
