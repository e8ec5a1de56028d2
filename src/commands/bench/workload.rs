//! The generated cases that a benchmark row is measured on.

use anyhow::Result;

use crate::grid::geometry::Size;
use crate::jury::Jury;
use crate::problem::generation::{FamilyInfo, GENERATOR_FAMILY, Options};
use crate::problem::{Case, Scale};
use crate::runner::{Campaign, Collected, Collector};
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::ordered::break_if;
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
    pub jury: &'a Jury,
    pub seed: u64,
    pub family: FamilyInfo,
    pub size: Size,
}

impl Workload<'_> {
    fn is_from_program(&self) -> bool {
        self.family.name == GENERATOR_FAMILY
    }

    /// Says how many cases it has where time is no concern.
    pub fn full_count(&self) -> usize {
        let area = self.size.area();
        let count = (WORKLOAD_CELLS / area.max(1)).clamp(*CASES.start(), *CASES.end());
        if self.jury.validity.is_costly() || area == 0 { count.min(COSTLY_CASES) } else { count }
    }

    /// Makes its first `count` cases, or as many of them as can be made before `stop` is due.
    pub fn cases(&self, count: usize, stop: StopToken) -> Result<Vec<Case>> {
        let options = Options {
            seed: self.seed,
            family: Some(self.family.name.to_owned()),
            size: Some(self.size).filter(|_| !self.is_from_program()),
            ..Options::default()
        };
        let campaign = Campaign::singly(self.jury, &options)?;
        let is_costly = self.jury.validity.is_costly() || self.is_from_program();
        let mut cases = Vec::new();
        let collector = Collector {
            most_misses: if is_costly {
                (COSTLY_DRAWS_WITHOUT_A_CASE * count) as u64
            } else {
                u64::MAX
            },
            stop,
            ..Collector::new(&campaign, self.jury, (DRAWS_PER_CASE * count) as u64)
        };
        let wanted = |made: Collected, _: StopToken| {
            Ok(Vec::from_iter(made.file.cases.into_iter().filter(|case| self.is_wanted(case))))
        };
        unless_cancelled(collector.run(wanted, |drawn| {
            cases.extend(drawn);
            break_if(cases.len() >= count)
        }))?;
        cases.truncate(count);
        Ok(cases)
    }

    /// A search that fails at once would flatter nobody, so plain cases are all solvable.
    fn is_wanted(&self, case: &Case) -> bool {
        let fastest = self.jury.problem.own_solver();
        fastest.filter(|_| self.family.scale == Scale::Plain).is_none_or(|entry| {
            let mut solver = entry.start();
            solver.solve_batch(std::slice::from_ref(case), &[0], &Heartbeat::default());
            solver.lengths()[0].is_some()
        })
    }
}
