//! What the commands found, as stored in JSON. Saved reports must load in every later release:
//! add fields with `#[serde(default)]`, and raise [`FORMAT_VERSION`] for anything else.

mod merge;

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub(crate) use merge::merge;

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

/// A hash of a set of cases: the sum of theirs, so that order and sharding do not matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Digest(pub u64);

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        format!("{:016x}", digest.0)
    }
}

impl TryFrom<String> for Digest {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&hex, 16).map(Self)
    }
}

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub index: u64,
    pub count: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Stress {
    pub seed: u64,
    pub family: Option<String>,
    pub max_size: Option<usize>,
    pub loose: bool,
    pub exec: Option<String>,
    /// The other options that decide a verdict, as they would be typed.
    pub options: Vec<String>,
    /// Per puzzle, over all shards.
    pub planned_cases: Option<u64>,
    pub shard: Option<Shard>,
    pub puzzles: Vec<StressedPuzzle>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StressedPuzzle {
    pub puzzle: String,
    pub cases: u64,
    pub solvable: u64,
    pub digest: Digest,
    pub most_rows: usize,
    pub most_columns: usize,
    pub longest_answer: usize,
    /// Cases of the greatest size that the judge allows.
    pub judge_size_cases: u64,
    pub seconds: f64,
    pub solvers: Vec<SolverTime>,
    pub failure: Option<Failure>,
}

impl StressedPuzzle {
    /// Takes in other cases of the same campaign. The failure with the lower index stays.
    pub fn absorb(&mut self, other: Self) {
        self.cases = self.cases.saturating_add(other.cases);
        self.solvable = self.solvable.saturating_add(other.solvable);
        self.judge_size_cases = self.judge_size_cases.saturating_add(other.judge_size_cases);
        self.digest.0 = self.digest.0.wrapping_add(other.digest.0);
        self.most_rows = self.most_rows.max(other.most_rows);
        self.most_columns = self.most_columns.max(other.most_columns);
        self.longest_answer = self.longest_answer.max(other.longest_answer);
        self.seconds = self.seconds.max(other.seconds);
        for time in other.solvers {
            match self.solvers.iter_mut().find(|known| known.solver == time.solver) {
                Some(known) => {
                    known.total_ns = known.total_ns.saturating_add(time.total_ns);
                    known.judge_size_ns = known.judge_size_ns.saturating_add(time.judge_size_ns);
                }
                None => self.solvers.push(time),
            }
        }
        self.failure = self
            .failure
            .take()
            .into_iter()
            .chain(other.failure)
            .min_by_key(|failure| failure.index);
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SolverTime {
    pub solver: String,
    pub total_ns: u64,
    pub judge_size_ns: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shrink {
    pub puzzle: String,
    pub file: String,
    pub failure: Option<Failure>,
}

/// A failure, shrunk. Long texts are cut short here and whole in the folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    /// Which generated case, counted from 0.
    pub index: u64,
    pub solver: String,
    pub verdict: Verdict,
    pub reason: String,
    pub original_cells: usize,
    pub minimal_cells: usize,
    #[serde(flatten)]
    pub evidence: Evidence,
    pub folder: String,
    pub replay: String,
}

impl Failure {
    pub fn of_compiling(exec: &str, reason: String) -> Self {
        let (evidence, folder, replay) = Default::default();
        let (solver, verdict) = (exec.to_owned(), Verdict::CompileError);
        Self {
            index: 0,
            solver,
            verdict,
            reason,
            original_cells: 0,
            minimal_cells: 0,
            evidence,
            folder,
            replay,
        }
    }
}

/// An input with what was, and what should have been, printed for it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub input: String,
    pub expected: String,
    pub actual: String,
}

impl Evidence {
    const MAX_TEXT: usize = 32 << 10;

    pub fn new(input: &[u8], expected: &[u8], actual: &[u8]) -> Self {
        let text = |bytes: &[u8]| {
            let more = if bytes.len() > Self::MAX_TEXT { "…" } else { "" };
            String::from_utf8_lossy(&bytes[..bytes.len().min(Self::MAX_TEXT)]).into_owned() + more
        };
        Self { input: text(input), expected: text(expected), actual: text(actual) }
    }
}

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
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Bench {
    pub seed: u64,
    pub simd: String,
    pub rows: Vec<BenchRow>,
    /// Solvers that got a workload wrong, and so have no row for it.
    pub failures: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BenchRow {
    pub puzzle: String,
    pub family: String,
    /// The longer side.
    pub size: usize,
    pub rows: usize,
    pub columns: usize,
    pub solver: String,
    /// Per puzzle solved.
    pub median_ns: f64,
    pub fastest_ns: f64,
    /// The interquartile range over the median.
    pub spread: f64,
    pub puzzles: usize,
    pub baseline_ns: Option<f64>,
    pub regressed: bool,
}

impl BenchRow {
    pub fn shares_workload(&self, other: &Self) -> bool {
        (&self.puzzle, &self.family, self.size) == (&other.puzzle, &other.family, other.size)
            && (self.rows == 0
                || other.rows == 0
                || (self.rows, self.columns) == (other.rows, other.columns))
    }
}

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
