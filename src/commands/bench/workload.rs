//! The generated cases that a benchmark row is measured on.

use std::sync::Arc;

use anyhow::Result;

use crate::exec::Tool;
use crate::grid::geometry::Size;
use crate::jury::Jury;
use crate::problem::generator::{FamilyInfo, GENERATOR_FAMILY, Options};
use crate::problem::solver::Role;
use crate::problem::{Case, Scale};
use crate::runner::campaign::{Campaign, Drawing};
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::ordered::{self, break_if};
use crate::system::watchdog::Heartbeat;

/// A workload has about this many cells, in enough cases that no branch predictor learns them.
const WORKLOAD_CELLS: usize = 3_000_000;
const CASES: std::ops::RangeInclusive<usize> = 2..=4096;
/// Where each case takes a run of a program, there are at most this many.
const COSTLY_CASES: usize = 32;
/// A family gives up after so many draws for each case wanted.
const DRAWS_PER_CASE: usize = 100;
const COSTLY_DRAWS_WITHOUT_A_CASE: usize = 4;

pub(crate) struct Workload<'a> {
    pub jury: &'a Arc<Jury>,
    pub generator: Option<Arc<Tool>>,
    pub seed: u64,
    pub family: FamilyInfo,
    pub size: Size,
}

impl Workload<'_> {
    fn is_from_program(&self) -> bool {
        self.family.name == GENERATOR_FAMILY
    }

    /// How many cases it has where time is no concern.
    pub fn full_count(&self) -> usize {
        let area = self.size.area();
        let count = (WORKLOAD_CELLS / area.max(1)).clamp(*CASES.start(), *CASES.end());
        if self.jury.validity.is_costly() || area == 0 { count.min(COSTLY_CASES) } else { count }
    }

    /// Its first `count` cases, or as many of them as can be made until it `stop`.
    pub fn cases(&self, count: usize, stop: StopToken) -> Result<Vec<Case>> {
        let options = Options {
            seed: self.seed,
            family: Some(self.family.name.to_owned()),
            size: Some(self.size).filter(|_| !self.is_from_program()),
            one_per_file: true,
            ..Options::default()
        };
        let campaign = Campaign::new(Arc::clone(self.jury), &options, self.generator.clone())?;
        let is_costly = self.jury.validity.is_costly() || self.is_from_program();
        let mut cases = Vec::new();
        let draw = |index: usize, stop: StopToken| {
            let mut drawn = campaign.draw(index as u64, index as u64, &mut Drawing::new(stop))?;
            drawn.retain(|case| self.is_wanted(case));
            Ok((index, drawn))
        };
        let keep = |(index, drawn): (usize, Vec<Case>)| {
            cases.extend(drawn);
            let is_barren = cases.is_empty() && index + 1 >= COSTLY_DRAWS_WITHOUT_A_CASE * count;
            break_if(cases.len() >= count || is_costly && is_barren)
        };
        unless_cancelled(ordered::for_each(0..DRAWS_PER_CASE * count, stop, draw, keep))?;
        cases.truncate(count);
        Ok(cases)
    }

    /// A search that fails at once would flatter nobody, so plain cases are all solvable.
    fn is_wanted(&self, case: &Case) -> bool {
        let fastest = self.jury.problem.solver_in_role(Role::Fastest);
        fastest.filter(|_| self.family.scale == Scale::Plain).is_none_or(|entry| {
            let mut solver = entry.start();
            solver.solve_batch(std::slice::from_ref(case), &[0], &Heartbeat::default());
            solver.lengths()[0].is_some()
        })
    }
}
