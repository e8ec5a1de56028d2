//! The time for a whole run, shared out among its workloads.

use std::time::{Duration, Instant};

use crate::system::interrupt;

/// What a run with programs aims for without `--time`, in all and for each workload.
const USUAL_TIME: Duration = Duration::from_secs(30);
const USUAL_SHARE: Duration = Duration::from_secs(10);
/// The solvers alone take far less than this for a workload, so it never holds them back.
const AMPLE_SHARE: Duration = Duration::from_secs(3600);

pub(super) struct Budget {
    end: Instant,
    whole: Duration,
    /// Work stops at the end, and does not only aim for it.
    is_strict: bool,
}

/// The time for one workload.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub end: Instant,
    /// The most to wait for something that must be done once, such as the reference's answer.
    pub patience: Duration,
    /// When the whole run must stop.
    pub deadline: Option<Instant>,
}

impl Budget {
    /// Of a `time` that the user gave, `building` has had some already, though never over half.
    pub fn strict(time: Duration, building: Duration) -> Self {
        let whole = time - building.min(time / 2);
        Self { end: Instant::now() + whole, whole, is_strict: true }
    }

    pub fn usual(workloads: usize, has_programs: bool) -> Self {
        let whole = match has_programs {
            true => USUAL_TIME.min(USUAL_SHARE * workloads as u32),
            false => AMPLE_SHARE * workloads as u32,
        };
        Self { end: Instant::now() + whole, whole, is_strict: false }
    }

    pub fn share(&self, workloads_left: usize) -> Share {
        let now = Instant::now();
        let length = self.end.saturating_duration_since(now) / workloads_left as u32;
        Share {
            end: now + length,
            patience: (self.whole / 3).max(length / 2),
            deadline: self.is_strict.then_some(self.end),
        }
    }
}

impl Share {
    pub fn left(&self) -> Duration {
        self.end.saturating_duration_since(Instant::now())
    }

    /// The first `1 / parts` of what is left.
    pub fn part(&self, parts: u32) -> Self {
        Self { end: Instant::now() + self.left() / parts, ..*self }
    }

    /// How many to use of `count` cases, all of which would need a share of `needed`.
    pub fn afford(&self, count: usize, needed: Duration) -> usize {
        let fraction = self.left().div_duration_f64(needed).min(1.0);
        ((count as f64 * fraction) as usize).max(1)
    }

    pub fn must_stop(&self) -> bool {
        interrupt::requested() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
