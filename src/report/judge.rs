//! What `judge` stores.

use serde::{Deserialize, Serialize};

use super::{Evidence, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Judge {
    pub exec: Option<String>,
    pub files: Vec<JudgedFile>,
    /// Files that were left unpaired or found ambiguous, each with why.
    pub unpaired: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JudgedFile {
    pub name: String,
    pub verdict: Verdict,
    pub puzzle: Option<String>,
    pub reason: Option<String>,
    pub cpu_ms: Option<f64>,
    pub memory_kib: Option<u64>,
    /// There was none to check, so a program was judged against our solver alone.
    #[serde(default)]
    pub answer_file_missing: bool,
    /// For a wrong answer to a small input.
    pub evidence: Option<Evidence>,
    /// The telling lines of it, for a run that failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// The program got the test in the judge's exact format, and not as it was saved.
    #[serde(default)]
    pub cleaned: bool,
    /// A saved failure with no known answer, which was run for crashes and limits only.
    #[serde(default)]
    pub unchecked: bool,
    /// The wrong case passes when it comes alone.
    #[serde(default)]
    pub leaks_state: bool,
}
