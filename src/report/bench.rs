//! What `bench` stores.

use serde::{Deserialize, Serialize};

use crate::grid::geometry::Size;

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
    pub fn grid_size(&self) -> Size {
        if self.rows == 0 { Size::square(self.size) } else { Size::new(self.rows, self.columns) }
    }

    pub fn shares_workload(&self, other: &Self) -> bool {
        (&self.puzzle, &self.family, self.size) == (&other.puzzle, &other.family, other.size)
            && (self.rows == 0
                || other.rows == 0
                || (self.rows, self.columns) == (other.rows, other.columns))
    }
}
