//! What was measured on one workload, round by round.

use std::time::Duration;

use super::statistics::{median, sorted};
use crate::grid::geometry::Size;
use crate::jury::Finding;
use crate::problem::Rejection;
use crate::report::{BenchRow, Question};

/// A workload gets no more rounds than this.
pub(super) const MAX_ROUNDS: usize = 21;

/// Says which workload something was measured on.
#[derive(Clone, Debug)]
pub(super) struct Title {
    pub puzzle: String,
    /// A family, or the name of the user's file.
    pub family: String,
    /// 0x0 if the cases have no grid.
    pub size: Size,
}

impl std::fmt::Display for Title {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.puzzle, self.family)?;
        if self.size.area() > 0 { write!(f, " {}", self.size) } else { Ok(()) }
    }
}

/// The times of one solver or program.
#[derive(Clone, Debug, Default)]
pub(super) struct Timings {
    pub solver: String,
    pub is_program: bool,
    pub cases: usize,
    /// Per case, for each round.
    pub nanoseconds: Vec<f64>,
    /// The same in CPU time, if that is known.
    pub cpu_nanoseconds: Vec<f64>,
    /// How much of each round went to starting processes, if that is known.
    pub start_up_nanoseconds: Vec<f64>,
    pub memory: Option<u64>,
    /// No reference could check its answers.
    pub is_unchecked: bool,
}

/// A solver or program that has no times, since it was wrong or passed a limit.
#[derive(Clone, Debug)]
pub(super) struct Disqualified {
    pub solver: String,
    pub rejection: Rejection,
}

#[derive(Default)]
pub(super) struct Measured {
    pub timings: Vec<Timings>,
    pub disqualified: Vec<Disqualified>,
    pub questions: Vec<Question>,
}

impl Measured {
    pub fn disqualify(&mut self, solver: &str, rejection: Rejection) {
        self.disqualified.push(Disqualified { solver: solver.to_owned(), rejection });
    }

    /// Notes a question, or disqualifies the `solver` for a verdict.
    pub fn take(&mut self, solver: &str, finding: Finding) {
        match finding.question() {
            Some(question) => {
                self.questions.push(Question { solver: solver.to_owned(), ..question })
            }
            None => self.disqualify(solver, finding.rejection),
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.timings.extend(other.timings);
        self.disqualified.extend(other.disqualified);
        self.questions.extend(other.questions);
    }
}

pub(super) fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

impl Timings {
    pub fn per_case(&self, took: Duration) -> f64 {
        // A time of zero would have no logarithm.
        took.as_nanos().max(1) as f64 / self.cases.max(1) as f64
    }

    /// Each round's time without that of starting processes.
    pub fn net_nanoseconds(&self) -> Vec<f64> {
        let start_ups = self.start_up_nanoseconds.iter().chain(std::iter::repeat(&0.0));
        self.nanoseconds.iter().zip(start_ups).map(|(whole, start_up)| whole - start_up).collect()
    }

    pub fn row(&self, title: &Title) -> BenchRow {
        let times = sorted(&self.nanoseconds);
        let quartile = |which: usize| times[((times.len() - 1) * which + 1) / 4];
        let start_ups = &self.start_up_nanoseconds;
        BenchRow {
            puzzle: title.puzzle.clone(),
            family: title.family.clone(),
            size: title.size.longer_side(),
            rows: title.size.rows,
            columns: title.size.cols,
            solver: self.solver.clone(),
            is_program: self.is_program,
            median_ns: rounded(quartile(2)),
            fastest_ns: rounded(quartile(0)),
            cpu_ns: (!self.cpu_nanoseconds.is_empty())
                .then(|| rounded(median(&self.cpu_nanoseconds))),
            spread: rounded((quartile(3) - quartile(1)) / quartile(2).max(1e-3)),
            rounds: times.len(),
            puzzles: self.cases,
            start_up_ns: (!start_ups.is_empty()).then(|| rounded(median(start_ups))),
            memory_kib: self.memory.map(|bytes| bytes >> 10),
            unchecked: self.is_unchecked,
            ..BenchRow::default()
        }
    }
}
