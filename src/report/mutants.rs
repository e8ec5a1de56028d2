//! What is stored of mutants: the holes in a test set, and the fixes for a failure.

use serde::{Deserialize, Serialize};

use super::Verdict;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ChangedLine {
    /// Counted from 1.
    pub line: usize,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MutantResults {
    /// The program that they were made of.
    pub source: String,
    /// Those that compile, and were killed by the tests or given other inputs.
    pub tried: usize,
    /// By the tests.
    pub killed: usize,
    pub holes: Vec<Hole>,
    /// Those that there was no time to run on the tests, or that passed those and got no other input.
    pub undecided: usize,
    /// Why none could be tried, if that is so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// A mutant that passes the tests and is wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hole {
    #[serde(flatten)]
    pub change: ChangedLine,
    /// A valid one on which it fails. It is never cut short.
    pub input: String,
    pub verdict: Verdict,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fix {
    #[serde(flatten)]
    pub change: ChangedLine,
    /// The further lines that it changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_lines: Vec<ChangedLine>,
    /// How many it passed in a fresh search.
    pub cases: u64,
    /// It cures the wrong answers, and exceeds a limit on some input on which the original does too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub still_exceeds_limit: bool,
}
