//! Comparing a run with a saved one.

use std::path::Path;

use anyhow::{Result, bail};

use super::Request;
use super::timings::Title;
use crate::commands::report as reports;
use crate::config::Setup;
use crate::report::{Bench, BenchRow, Body, YARDSTICK};

/// Two runs of the same code on a busy machine differ by up to this much.
const NOISE: f64 = 0.25;

pub(crate) fn load_baseline(path: &Path) -> Result<Bench> {
    match reports::load(path)?.body {
        Body::Bench(bench) => Ok(bench),
        _ => bail!("the baseline is not a report of `bench`"),
    }
}

impl Request {
    fn old_rows(&self) -> &[BenchRow] {
        self.baseline.as_ref().map_or(&[], |baseline| &baseline.rows)
    }

    /// How many cases the baseline's solvers had in a workload, and how many its programs had.
    pub(super) fn old_counts(&self, title: &Title) -> [Option<usize>; 2] {
        let workload = BenchRow {
            puzzle: title.puzzle.clone(),
            family: title.family.clone(),
            rows: title.size.rows,
            columns: title.size.cols,
            ..BenchRow::default()
        };
        let rows = || self.old_rows().iter().filter(|old| old.shares_workload(&workload));
        [true, false].map(|wanted| {
            let row = rows().find(|old| old.is_program != wanted && old.puzzles > 0)?;
            Some(row.puzzles)
        })
    }

    /// A row has regressed if even its fastest round is slower than the baseline by more than the
    /// threshold and the baseline's own spread.
    pub(super) fn compare(&self, row: &mut BenchRow) {
        let threshold = self.threshold.unwrap_or(NOISE);
        if let Some(old) = self.old_rows().iter().find(|old| old.is_same_as(row)) {
            let allowed = 1.0 + threshold + old.spread.min(threshold);
            row.baseline_ns = Some(old.median_ns);
            row.regressed = row.fastest_ns > old.median_ns * allowed;
        }
    }

    /// Records which of the baseline's rows `report` lacks.
    pub(super) fn account_for_old_rows(&self, setup: &Setup, report: &mut Bench) {
        for old in self.old_rows() {
            if report.rows.iter().any(|row| row.is_same_as(old)) {
                continue;
            }
            if self.leaves_out(setup, old) {
                report.left_out += 1;
            } else {
                let title = Title {
                    puzzle: old.puzzle.clone(),
                    family: old.family.clone(),
                    size: old.grid_size(),
                };
                report.not_repeated.push(format!("{} on {title}", old.solver));
            }
        }
    }

    /// Whether the user has asked for a part of the baseline that `old` is not in.
    fn leaves_out(&self, setup: &Setup, old: &BenchRow) -> bool {
        let is_other_puzzle =
            setup.chosen.as_ref().is_some_and(|chosen| chosen.name() != old.puzzle)
                && setup.registry.named(&old.puzzle).is_some();
        let is_other_family = !self.families.is_empty() && !self.families.contains(&old.family);
        let is_other_size = !self.sizes.is_empty() && !self.sizes.contains(&old.grid_size());
        let solvers = &setup.settings.solvers;
        let is_other_solver = match self.has_built_ins {
            true => !old.is_program && !solvers.is_empty() && !solvers.contains(&old.solver),
            false => !old.is_program || old.solver == YARDSTICK,
        };
        is_other_puzzle || is_other_family || is_other_size || is_other_solver
    }
}
