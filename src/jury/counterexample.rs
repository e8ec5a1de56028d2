//! A file on which a program or a solver fails.

use std::time::Duration;

use super::subject::Relation;
use crate::exec::Stderr;
use crate::problem::{Case, Problem, Rejection, Verdict, file};

#[derive(Clone, Debug)]
pub(crate) struct Counterexample {
    pub cases: Vec<Case>,
    /// The program or solver that fails.
    pub solver: String,
    pub rejection: Rejection,
    /// None if the oracle could not answer.
    pub expected: Option<Vec<u8>>,
    pub output: Vec<u8>,
    pub stderr: Stderr,
    /// The bytes that the program got, if they were not the cases as a judge writes them.
    pub raw_input: Option<Vec<u8>>,
    pub took: Duration,
    /// A solver is still at it, so trying it again would only hang another thread.
    pub is_hung: bool,
    /// Present if the program contradicts itself, and not an expected answer.
    pub twin: Option<Twin>,
}

/// The file whose answer should have agreed. It is empty for a relation that needs none.
#[derive(Clone, Debug)]
pub(crate) struct Twin {
    pub relation: Relation,
    pub cases: Vec<Case>,
    pub input: Vec<u8>,
    pub output: Vec<u8>,
}

impl Counterexample {
    pub fn new(cases: &[Case], solver: &str, rejection: Rejection) -> Self {
        Self {
            cases: cases.to_vec(),
            solver: solver.to_owned(),
            rejection,
            expected: None,
            output: Vec::new(),
            stderr: Stderr::default(),
            raw_input: None,
            took: Duration::ZERO,
            is_hung: false,
            twin: None,
        }
    }

    /// For a solver that has stayed on `case` for all of `patience`.
    pub fn hung(case: &Case, solver: &str, patience: Duration) -> Self {
        let rejection =
            Rejection::new(Verdict::TimeLimit, format!("it gave no answer in {patience:.1?}"));
        Self { is_hung: true, ..Self::new(std::slice::from_ref(case), solver, rejection) }
    }

    pub fn input(&self, problem: &dyn Problem) -> Vec<u8> {
        self.raw_input.clone().unwrap_or_else(|| file::write(problem, &self.cases))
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
