//! What `bench` stores.

use serde::{Deserialize, Serialize};

use super::Question;
use crate::grid::geometry::Size;

/// The name in a report of our own `solve`, timed as a whole process.
pub(crate) const YARDSTICK: &str = "mazebench solve";
/// What `--solver` takes to leave out all of our own rows.
pub(crate) const NO_SOLVER: &str = "none";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Bench {
    pub seed: u64,
    pub simd: String,
    /// The programs, the input files and the other options, as they were typed.
    pub execs: Vec<String>,
    pub files: Vec<String>,
    pub options: Vec<String>,
    /// The user asked for solvers by name.
    pub names_solvers: bool,
    /// By what share of its time a row may slow down, if the user said.
    pub threshold: Option<f64>,
    pub rows: Vec<BenchRow>,
    /// For each puzzle, the fastest first.
    pub ranking: Vec<Rank>,
    pub growth: Vec<Growth>,
    /// Solvers that got a workload wrong, and so have no row for it.
    pub failures: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
    /// Workloads that were not measured, each with why.
    pub skipped: Vec<String>,
    /// The baseline's rows that should have been measured again, and were not.
    pub not_repeated: Vec<String>,
    /// How many of the baseline's rows the user's options left out.
    pub left_out: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BenchRow {
    pub puzzle: String,
    /// A family, or the name of the user's file.
    pub family: String,
    /// The longer side.
    pub size: usize,
    pub rows: usize,
    pub columns: usize,
    pub solver: String,
    /// It was timed as a whole process.
    pub is_program: bool,
    /// Per puzzle solved.
    pub median_ns: f64,
    pub fastest_ns: f64,
    /// The median CPU time per puzzle. Windows has no clock that is fine enough for a solver's.
    pub cpu_ns: Option<f64>,
    /// How much of `median_ns` went to starting processes.
    pub start_up_ns: Option<f64>,
    /// The interquartile range over the median.
    pub spread: f64,
    pub puzzles: usize,
    pub rounds: usize,
    pub memory_kib: Option<u64>,
    /// No reference checked its answers. They agree with those of the other programs.
    pub unchecked: bool,
    /// Among those that are ranked, on this workload alone.
    pub standing: Option<Standing>,
    pub baseline_ns: Option<f64>,
    pub regressed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    /// From 1. Those that cannot be told apart share a place.
    pub place: usize,
    /// Its time over the fastest's.
    pub ratio: f64,
    /// The 95% interval of the ratio. None after a single measurement.
    pub low: Option<f64>,
    pub high: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Rank {
    pub puzzle: String,
    pub solver: String,
    #[serde(flatten)]
    pub standing: Standing,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Growth {
    pub puzzle: String,
    pub family: String,
    pub solver: String,
    /// Time as a power of the cells.
    pub exponent: f64,
    pub points: Vec<GrowthPoint>,
}

impl Growth {
    /// It is reported from this many sizes on.
    pub const MIN_SIZES: usize = 3;
}

/// The time per case without that of starting, and its interval.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct GrowthPoint {
    pub cells: usize,
    pub ns: f64,
    pub low_ns: f64,
    pub high_ns: f64,
}

impl BenchRow {
    pub fn shown_size(&self) -> String {
        match (self.rows, self.columns) {
            _ if self.size == 0 => "-".to_owned(),
            (rows, columns) if rows == columns => self.size.to_string(),
            (rows, columns) => format!("{rows}x{columns}"),
        }
    }

    pub fn grid_size(&self) -> Size {
        Size::new(self.rows, self.columns)
    }

    /// Whether both are of one solver on one workload.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.solver == other.solver && self.shares_workload(other)
    }

    pub fn shares_workload(&self, other: &Self) -> bool {
        (&self.puzzle, &self.family, self.grid_size())
            == (&other.puzzle, &other.family, other.grid_size())
    }
}
