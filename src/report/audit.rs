//! What `audit` stores.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Audit {
    /// Fault names; `puzzle/name` if the set has more than one puzzle.
    pub caught: Vec<String>,
    pub survived: Vec<String>,
    pub puzzles: Vec<AuditedPuzzle>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AuditedPuzzle {
    pub puzzle: String,
    pub files: usize,
    pub cases: usize,
    pub solvable: usize,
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
