//! The time for a whole run, shared out among its workloads.

use std::time::Duration;

use crate::runner::shares::bench as shares;
use crate::system::budget::{Budget, Share};
use crate::system::interrupt::StopToken;

pub(super) struct RunTime {
    budget: Budget,
    /// Work stops at the end, and does not only aim for it.
    is_strict: bool,
}

/// The time for one workload.
#[derive(Clone, Copy)]
pub(super) struct Allotment {
    pub budget: Budget,
    /// Something that must be done once, such as the reference's answer, is waited for this long.
    pub patience: Duration,
    /// The whole run must stop when this is due.
    pub stop: StopToken<'static>,
    pub is_strict: bool,
}

impl RunTime {
    /// Of a `time` that the user gave, building has had some since the run `started`.
    pub fn strict(started: Budget, time: Duration) -> Self {
        let building = started.spent().min(shares::BUILDING.of(time));
        Self { budget: started.another(time - building), is_strict: true }
    }

    pub fn usual(started: Budget, workloads: usize, has_programs: bool) -> Self {
        let time = match has_programs {
            true => shares::USUAL.min(shares::USUAL_PER_WORKLOAD * workloads as u32),
            false => shares::AMPLE_PER_WORKLOAD * workloads as u32,
        };
        Self { budget: started.another(time), is_strict: false }
    }

    pub fn allot(&self, workloads_left: usize) -> Allotment {
        let budget = self.budget.part_of_rest(Share::one_of(workloads_left));
        let [of_run, of_workload] = shares::ONCE;
        Allotment {
            budget,
            patience: self
                .budget
                .part(of_run)
                .length()
                .max(budget.part(of_workload).length())
                .unwrap_or_default(),
            stop: if self.is_strict { self.budget.stop() } else { StopToken::INTERRUPT },
            is_strict: self.is_strict,
        }
    }
}

impl Allotment {
    pub fn left(&self) -> Duration {
        self.budget.left().unwrap_or_default()
    }

    /// Says how many to use of `count` cases, all of which would need a time of `needed`.
    pub fn afford(&self, count: usize, needed: Duration) -> usize {
        let fraction = self.left().div_duration_f64(needed).min(1.0);
        ((count as f64 * fraction) as usize).max(1)
    }

    /// Starts the budget for something that must be done once.
    pub fn once(&self) -> Budget {
        self.budget.another(self.patience)
    }
}
