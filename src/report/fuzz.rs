//! What `fuzz` stores.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Question;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Fuzz {
    pub seed: u64,
    /// The program, if it was one that was fuzzed.
    pub exec: Option<String>,
    /// What `--skip` turned off.
    pub skipped: Vec<String>,
    pub inputs: u64,
    pub rejected: u64,
    pub findings: u64,
    pub puzzles: Vec<FuzzedPuzzle>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FuzzedPuzzle {
    pub puzzle: String,
    pub inputs: u64,
    pub rejected: u64,
    /// How often each kind of parse error was met.
    pub error_kinds: BTreeMap<String, u64>,
    /// Findings of earlier runs that are mended.
    pub saved_passed: u64,
    /// The first of `findings`, for scripts that expect one.
    pub finding: Option<FuzzFinding>,
    pub findings: Vec<FuzzFinding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
}

impl FuzzedPuzzle {
    pub fn with_findings(self, findings: Vec<FuzzFinding>) -> Self {
        Self { finding: findings.first().cloned(), findings, ..self }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FuzzFinding {
    pub index: u64,
    pub reason: String,
    /// Escaped.
    pub input: String,
    pub folder: String,
    pub replay: String,
    /// The rest is for a program only. This is what happened to it, such as `signal`.
    pub kind: Option<String>,
    /// What the input is, such as `damaged` or `crlf`.
    pub form: Option<String>,
    /// The line where it crashed.
    pub place: Option<String>,
    /// How many inputs showed it.
    pub times: u64,
    /// The input was not made in this run.
    pub was_saved: bool,
    pub original_bytes: usize,
    pub minimal_bytes: usize,
    pub stderr: String,
    /// The outputs for the clean file and for its respelling, if they differ. Escaped.
    pub expected: Option<String>,
    pub actual: Option<String>,
}
