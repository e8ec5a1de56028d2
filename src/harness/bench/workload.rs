//! The cases that a benchmark row is measured on.

use std::sync::Arc;

use anyhow::{Result, bail};

use crate::grid::geometry::Size;
use crate::harness::campaign::{Campaign, Drawing};
use crate::harness::jury::Jury;
use crate::problems::Case;
use crate::problems::generator::{FamilyInfo, Options};
use crate::problems::solver::Role;
use crate::puzzle::Scale;
use crate::system::watchdog::Heartbeat;
use crate::system::{interrupt, parallel};

/// A workload has about this many cells, in enough cases that no branch predictor learns them.
const WORKLOAD_CELLS: usize = 3_000_000;
const CASES: std::ops::RangeInclusive<usize> = 2..=4096;
/// Where each case must pass a validator, which is a program, there are at most this many.
const COSTLY_CASES: usize = 32;
const MAX_ROUNDS: u64 = 100;

pub(crate) struct Workload {
    pub family: &'static str,
    pub size: Size,
    pub cases: Vec<Case>,
}

impl Workload {
    pub fn new(jury: &Arc<Jury>, seed: u64, family: FamilyInfo, size: Size) -> Result<Self> {
        let options = Options {
            seed,
            family: Some(family.name.to_owned()),
            size: Some(size),
            one_per_file: true,
            ..Options::default()
        };
        let campaign = Campaign::new(Arc::clone(jury), &options, None)?;
        let mut count = (WORKLOAD_CELLS / size.area().max(1)).clamp(*CASES.start(), *CASES.end());
        if jury.validity.is_costly() || size.area() == 0 {
            count = count.min(COSTLY_CASES);
        }
        // A search that fails at once would flatter nobody, so plain cases are all solvable.
        let solver =
            jury.problem.solver_in_role(Role::Fastest).filter(|_| family.scale == Scale::Plain);
        let is_wanted = |case: &Case| {
            solver.is_none_or(|entry| {
                let mut solver = entry.start();
                solver.solve_batch(std::slice::from_ref(case), &[0], &Heartbeat::default());
                solver.lengths()[0].is_some()
            })
        };
        let mut cases = Vec::new();
        for round in 0..MAX_ROUNDS {
            let drawn = parallel::map(count, &|offset| {
                let index = round * count as u64 + offset as u64;
                let mut drawn =
                    campaign.draw(index, index, &mut Drawing::new(&interrupt::requested))?;
                drawn.retain(is_wanted);
                anyhow::Ok(drawn)
            });
            for case in drawn {
                cases.extend(case?);
            }
            if cases.len() >= count || cases.is_empty() && jury.validity.is_costly() && round >= 3 {
                break;
            }
        }
        if cases.is_empty() {
            bail!("no valid case of {} {} {size} could be made", jury.problem.name(), family.name);
        }
        cases.truncate(count);
        Ok(Self { family: family.name, size, cases })
    }
}
