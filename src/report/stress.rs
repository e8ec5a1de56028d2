//! What `stress` and `shrink` store.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Fix;
use crate::grid::geometry::Size;
use crate::problem::{Rejection, Verdict};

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
    /// The run looked for the slowest input, in place of the campaign.
    pub slowest: bool,
    pub exec: Option<String>,
    /// The other options that decide a verdict, as they would be typed.
    pub options: Vec<String>,
    /// That of the program, if one was tested.
    pub time_limit_ms: Option<f64>,
    /// Per puzzle, over all shards.
    pub planned_cases: Option<u64>,
    pub shard: Option<Shard>,
    pub puzzles: Vec<StressedPuzzle>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StressedPuzzle {
    pub puzzle: String,
    /// Those that were run, checked or not.
    pub cases: u64,
    /// Those that were run for crashes and limits only.
    pub unchecked: u64,
    /// Those that were made and not used: they were not valid, or the reference failed on them.
    pub discarded: u64,
    /// The reason for the first of them.
    pub why_discarded: Option<String>,
    /// How many of the planned places in the campaign were finished.
    pub drawn: u64,
    /// What `--pace` takes to give the same cases again.
    pub pace: Option<String>,
    pub solvable: u64,
    pub digest: Digest,
    pub most_rows: usize,
    pub most_columns: usize,
    /// The grid with the most cells.
    pub largest: Option<GridSize>,
    /// How many different inputs a generator program gave. Of shards, the most that any one had.
    pub distinct: Option<u64>,
    pub longest_answer: usize,
    /// Cases of the greatest size that the judge allows.
    pub judge_size_cases: u64,
    pub seconds: f64,
    pub solvers: Vec<SolverTime>,
    /// The most CPU time that the program took for one file.
    pub slowest_ms: Option<f64>,
    pub slowest: Option<SlowestRun>,
    /// What `--slowest` found.
    pub slowest_input: Option<SlowestInput>,
    /// How many inputs saved by earlier runs now pass. They are in no other count.
    pub saved_passed: u64,
    /// Always 0 now. It is above that only in a report of an earlier release.
    pub saved_not_run: u64,
    /// The cases that ran before the seeded campaign. They are in no other count.
    pub opening_cases: u64,
    /// With no reference, so many samples were answered as their own answers say.
    pub samples_passed: u64,
    pub failure: Option<Failure>,
    /// Those of other kinds that were met after it.
    pub other_failures: Vec<Failure>,
    pub questions: Vec<Question>,
}

/// A difference that is a bug only if something holds that was not given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Question {
    /// This names the program.
    #[serde(default)]
    pub solver: String,
    /// What keeps it from being a verdict.
    pub guess: String,
    /// How the input breaks the guess, as in "has no wall around it". None if that is about answers.
    pub breach: Option<String>,
    /// It may depend on these sentences of the statement, which were not read.
    #[serde(default)]
    pub unread: Vec<String>,
    /// The input whose answer should have agreed, if the program contradicts itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twin: Option<Evidence>,
    /// What it would be.
    pub verdict: Verdict,
    pub reason: String,
    #[serde(flatten)]
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct GridSize {
    pub rows: usize,
    pub columns: usize,
}

impl GridSize {
    pub fn larger(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        one.into_iter()
            .chain(other)
            .max_by_key(|size| (size.rows.saturating_mul(size.columns), size.rows))
    }
}

impl From<Size> for GridSize {
    fn from(size: Size) -> Self {
        Self { rows: size.rows, columns: size.cols }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SlowestRun {
    /// That of the file's first case.
    pub index: u64,
    pub cases: usize,
    /// Of its largest grid.
    pub size: Option<String>,
    /// What the file is, if it is not of the campaign.
    pub origin: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SlowestInput {
    /// Both are None if the program passed a limit, or the run was interrupted.
    pub cpu_ms: Option<f64>,
    pub memory_kib: Option<u64>,
    pub memory_limit_kib: u64,
    /// The time on the slowest input that a family gave, if that is another.
    pub generated_ms: Option<f64>,
    pub cases: usize,
    /// Of its largest grid.
    pub size: Option<String>,
    /// It came from an input of this family, by so many changes.
    pub family: String,
    pub mutations: usize,
    /// The program's answer to it was checked.
    pub checked: bool,
    /// Cut short here, and whole in the folder.
    pub input: String,
    pub folder: String,
    pub replay: String,
}

impl StressedPuzzle {
    /// Takes in other cases of the same campaign. The failure with the lower index stays.
    pub fn absorb(&mut self, other: Self) {
        self.cases = self.cases.saturating_add(other.cases);
        self.unchecked = self.unchecked.saturating_add(other.unchecked);
        self.discarded = self.discarded.saturating_add(other.discarded);
        self.why_discarded = self.why_discarded.take().or(other.why_discarded);
        // Every shard has the same opening.
        self.saved_passed = self.saved_passed.max(other.saved_passed);
        self.samples_passed = self.samples_passed.max(other.samples_passed);
        self.opening_cases = self.opening_cases.max(other.opening_cases);
        self.drawn = self.drawn.saturating_add(other.drawn);
        if other.slowest_ms > self.slowest_ms {
            self.slowest_ms = other.slowest_ms;
            self.slowest = other.slowest;
        }
        self.solvable = self.solvable.saturating_add(other.solvable);
        self.judge_size_cases = self.judge_size_cases.saturating_add(other.judge_size_cases);
        self.digest.0 = self.digest.0.wrapping_add(other.digest.0);
        self.most_rows = self.most_rows.max(other.most_rows);
        self.most_columns = self.most_columns.max(other.most_columns);
        self.largest = GridSize::larger(self.largest, other.largest);
        self.distinct = self.distinct.max(other.distinct);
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
        self.other_failures.extend(other.other_failures);
        self.questions.extend(other.questions);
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
    /// This says why the program's output could not be checked, if it could not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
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
    /// No second solver could confirm the expected answer.
    #[serde(default)]
    pub unconfirmed: bool,
    /// What the failing file was, if it was not of the campaign.
    #[serde(default)]
    pub origin: Option<String>,
    /// The sample on which it failed, as it is, if `input` is a shrunk form of one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<Box<Evidence>>,
    /// The input whose answer should have agreed, if the program contradicts itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twin: Option<Box<Evidence>>,
    /// The telling lines of it.
    #[serde(default)]
    pub stderr: String,
    /// What the sanitizers say of a C or C++ program on the same input.
    #[serde(default)]
    pub sanitizer: Option<String>,
    /// It passed when it was run again on the same input.
    #[serde(default)]
    pub flaky: bool,
    /// The failing case passes when it comes alone.
    #[serde(default)]
    pub leaks_state: bool,
    /// `--fix` could be tried on it.
    #[serde(default)]
    pub editable: bool,
    /// The best first. Present if they were looked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fixes: Option<Vec<Fix>>,
    /// How many edits that compile were tried for those.
    #[serde(default)]
    pub edits_tried: usize,
    /// The input with nothing cut, for what is done with a failure once it is printed.
    #[serde(skip)]
    pub whole_input: Vec<u8>,
    /// The `folder` as a path, for the same.
    #[serde(skip)]
    pub saved_in: Option<PathBuf>,
}

impl Failure {
    /// With no input yet.
    pub fn new(solver: &str, rejection: Rejection) -> Self {
        Self {
            index: 0,
            solver: solver.to_owned(),
            verdict: rejection.verdict,
            reason: rejection.reason,
            original_cells: 0,
            minimal_cells: 0,
            evidence: Evidence::default(),
            folder: String::new(),
            replay: String::new(),
            unconfirmed: false,
            origin: None,
            sample: None,
            twin: None,
            stderr: String::new(),
            sanitizer: None,
            flaky: false,
            leaks_state: false,
            editable: false,
            fixes: None,
            edits_tried: 0,
            whole_input: Vec::new(),
            saved_in: None,
        }
    }

    /// None if it could not be saved.
    pub fn minimal_input(&self) -> Option<PathBuf> {
        self.saved_in.as_ref().map(|folder| folder.join("minimal.in"))
    }
}

/// An input with what was, and what should have been, printed for it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub input: String,
    pub expected: String,
    pub actual: String,
    /// The first wrong case, counted from 0, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<usize>,
}

impl Evidence {
    const MAX_TEXT: usize = 32 << 10;

    pub fn new(input: &[u8], expected: &[u8], actual: &[u8]) -> Self {
        let text = |bytes: &[u8]| {
            let more = if bytes.len() > Self::MAX_TEXT { "…" } else { "" };
            String::from_utf8_lossy(&bytes[..bytes.len().min(Self::MAX_TEXT)]).into_owned() + more
        };
        Self { input: text(input), expected: text(expected), actual: text(actual), case: None }
    }

    /// One of the texts, unless it is empty or was cut short.
    pub fn whole(text: &str) -> Option<&[u8]> {
        (!text.is_empty() && !text.ends_with('…')).then_some(text.as_bytes())
    }
}
