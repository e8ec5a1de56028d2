//! What the commands found, as stored in JSON. Saved reports must load in every later release:
//! add fields with `#[serde(default)]`, and raise [`FORMAT_VERSION`] for anything else.

mod audit;
mod bench;
mod fuzz;
mod judge;
mod merge;
pub(crate) mod render;
mod stress;

use std::fmt;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub(crate) use audit::{Audit, AuditedFault, AuditedLimit, AuditedPuzzle};
pub(crate) use bench::{Bench, BenchRow};
pub(crate) use fuzz::{Fuzz, FuzzFinding, FuzzedPuzzle};
pub(crate) use judge::{Judge, JudgedFile};
pub(crate) use merge::merge;
pub(crate) use stress::{Evidence, Failure, Shard, Shrink, SolverTime, Stress, StressedPuzzle};

pub(crate) const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    pub format_version: u32,
    #[serde(flatten)]
    pub body: Body,
    #[serde(default)]
    pub interrupted: bool,
    /// The release that wrote it.
    #[serde(default)]
    pub mazebench: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
pub(crate) enum Body {
    Stress(Stress),
    Judge(Judge),
    Bench(Bench),
    Fuzz(Fuzz),
    Audit(Audit),
    Shrink(Shrink),
}

impl Report {
    pub fn new(body: Body, interrupted: bool) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            body,
            interrupted,
            mazebench: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }

    pub fn from_json(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        let Versioned { format_version } = serde_json::from_slice(json)?;
        if !(1..=FORMAT_VERSION).contains(&format_version) {
            bail!(
                "its format version is {format_version}, and this release reads up to {FORMAT_VERSION}"
            );
        }
        Ok(serde_json::from_slice(json)?)
    }

    /// Whether it holds anything that makes the exit status 1.
    pub fn found_something(&self) -> bool {
        match &self.body {
            Body::Stress(stress) => stress.puzzles.iter().any(|puzzle| puzzle.failure.is_some()),
            Body::Judge(judge) => judge.files.iter().any(|file| file.verdict != Verdict::Accepted),
            Body::Bench(bench) => {
                bench.rows.iter().any(|row| row.regressed) || !bench.failures.is_empty()
            }
            Body::Fuzz(fuzz) => fuzz.findings > 0,
            Body::Audit(audit) => !audit.survived.is_empty(),
            Body::Shrink(shrink) => shrink.failure.is_some(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Verdict {
    #[serde(rename = "AC")]
    Accepted,
    #[serde(rename = "WA")]
    WrongAnswer,
    #[serde(rename = "PE")]
    Presentation,
    #[serde(rename = "TLE")]
    TimeLimit,
    #[serde(rename = "MLE")]
    MemoryLimit,
    #[serde(rename = "OLE")]
    OutputLimit,
    #[serde(rename = "RE")]
    RuntimeError,
    #[serde(rename = "CE")]
    CompileError,
    /// The answer file or our own solver is wrong.
    #[serde(rename = "JE")]
    JudgeError,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
