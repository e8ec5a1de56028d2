//! What `audit` stores.

use serde::{Deserialize, Serialize};

use super::{Hole, MutantResults, Question, Verdict};
use crate::problem::Rejection;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Audit {
    /// Fault names; `puzzle/name` if the set has more than one puzzle.
    pub caught: Vec<String>,
    pub survived: Vec<String>,
    pub puzzles: Vec<AuditedPuzzle>,
    /// Those of `--wrong`, which are in `caught` and `survived` too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<AuditedProgram>,
    /// These are about wrong programs that the tests may or may not reject, which are in no list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
    /// Present if mutants of the reference were tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutants: Option<MutantResults>,
}

impl Audit {
    pub fn holes(&self) -> &[Hole] {
        self.mutants.as_ref().map_or(&[], |mutants| &mutants.holes)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AuditedProgram {
    pub name: String,
    /// AC if it passes every test.
    pub verdict: Verdict,
    /// The first test that rejects it.
    pub caught_by: Option<String>,
    pub reason: Option<String>,
}

impl AuditedProgram {
    /// A program that does not compile is `rejected` by no test.
    pub fn new(name: &str, rejected: Option<(Option<String>, Rejection)>) -> Self {
        let (caught_by, rejection) = rejected.unzip();
        Self {
            name: name.to_owned(),
            verdict: rejection.as_ref().map_or(Verdict::Accepted, |rejection| rejection.verdict),
            caught_by: caught_by.flatten(),
            reason: rejection.map(|rejection| rejection.reason),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AuditedPuzzle {
    pub puzzle: String,
    pub files: usize,
    pub cases: usize,
    pub solvable: usize,
    /// Nothing says which answers mean that there is no solution, so `solvable` is 0.
    pub solvable_unknown: bool,
    pub faults: Vec<AuditedFault>,
    pub limits: Vec<AuditedLimit>,
    /// The command that closes the gaps, if there are any.
    pub remedy: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AuditedFault {
    pub name: String,
    pub description: String,
    /// The first file that exposes it.
    pub caught_by: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AuditedLimit {
    pub name: String,
    pub reached: usize,
    pub limit: usize,
}
