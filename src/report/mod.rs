//! What the commands found, as stored in JSON. Saved reports must load in every later release:
//! add fields with `#[serde(default)]`, and a step in [`migrations`] where the default is wrong.
//! Raise [`FORMAT_VERSION`] if an earlier release would misread the result.

mod audit;
mod bench;
mod conclusion;
mod expectation;
mod fuzz;
mod judge;
mod merge;
pub(crate) mod migrations;
mod mutants;
pub(crate) mod render;
mod stress;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub(crate) use audit::{Audit, AuditedFault, AuditedLimit, AuditedProgram, AuditedPuzzle};
pub(crate) use bench::{
    Bench, BenchRow, Growth, GrowthPoint, NO_SOLVER, Rank, Standing, YARDSTICK,
};
pub(crate) use conclusion::Conclusion;
pub(crate) use expectation::Expectation;
pub(crate) use fuzz::{Fuzz, FuzzFinding, FuzzedPuzzle};
pub(crate) use judge::{
    Judge, JudgedFile, JudgedProgram, Points, ScoredGroup, SlowestTest, TimeLimitAdvice,
};
pub(crate) use merge::merge;
pub(crate) use mutants::{ChangedLine, Fix, Hole, MutantResults};
pub(crate) use stress::{
    Digest, Evidence, Failure, GridSize, Question, Shard, Shrink, SlowestInput, SlowestRun,
    SolverTime, Stress, StressedPuzzle,
};

pub(crate) use crate::problem::Verdict;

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
    /// Absent where a puzzle's own solver gave the answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<ProblemRecord>,
}

/// Which problem a report is about, for one whose answers do not come from this program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ProblemRecord {
    pub name: String,
    pub reference: Option<String>,
    /// A hash of the files of the reference, the generator, the validator and the checker.
    pub fingerprint: Digest,
    /// The whole `problem.toml`, so that a saved report can be drawn without it.
    pub description: Option<String>,
    /// The rules in it that are still marked as guesses.
    pub guesses: Vec<String>,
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

impl Body {
    pub fn questions(&self) -> Vec<&Question> {
        match self {
            Self::Stress(stress) => {
                stress.puzzles.iter().flat_map(|each| &each.questions).collect()
            }
            Self::Fuzz(fuzz) => fuzz.puzzles.iter().flat_map(|each| &each.questions).collect(),
            Self::Bench(Bench { questions, .. })
            | Self::Audit(Audit { questions, .. })
            | Self::Shrink(Shrink { questions, .. }) => questions.iter().collect(),
            // Its questions are rows, since each is about one test.
            Self::Judge(_) => Vec::new(),
        }
    }

    /// The first of `stress` or `shrink`.
    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Stress(stress) => stress.puzzles.iter().find_map(|each| each.failure.as_ref()),
            Self::Shrink(shrink) => shrink.failure.as_ref(),
            _ => None,
        }
    }

    /// Gives the folder and the replay of all that was saved.
    pub fn replays_mut(&mut self) -> Vec<(&String, &mut String)> {
        let has_failure = self.failure().is_some();
        match (self, has_failure) {
            (Self::Fuzz(fuzz), _) => {
                let findings = fuzz.puzzles.iter_mut().flat_map(|each| &mut each.findings);
                findings.map(|found| (&found.folder, &mut found.replay)).collect()
            }
            (Self::Stress(stress), false) => {
                let inputs = stress.puzzles.iter_mut().flat_map(|each| &mut each.slowest_input);
                inputs.map(|slowest| (&slowest.folder, &mut slowest.replay)).collect()
            }
            (other, _) => {
                let failures = other.failures_mut().into_iter();
                failures.map(|failure| (&failure.folder, &mut failure.replay)).collect()
            }
        }
    }

    /// Those of `stress` or `shrink`, the first one first.
    pub fn failures_mut(&mut self) -> Vec<&mut Failure> {
        match self {
            Self::Stress(stress) => {
                let puzzles = stress.puzzles.iter_mut();
                puzzles
                    .flat_map(|each| each.failure.iter_mut().chain(&mut each.other_failures))
                    .collect()
            }
            Self::Shrink(shrink) => shrink.failure.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}

impl Report {
    pub fn new(body: Body, interrupted: bool) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            body,
            interrupted,
            mazebench: env!("CARGO_PKG_VERSION").to_owned(),
            problem: None,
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
        let mut stored = serde_json::from_slice(json)?;
        migrations::upgrade_report(&mut stored);
        Ok(serde_json::from_value(stored.into())?)
    }
}
