//! What `fuzz` stores.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Fuzz {
    pub seed: u64,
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
    pub finding: Option<FuzzFinding>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FuzzFinding {
    pub index: u64,
    pub reason: String,
    /// Escaped.
    pub input: String,
    pub folder: String,
    pub replay: String,
}
