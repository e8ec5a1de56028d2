//! The time for a whole search, shared out among its problems.

use std::time::Duration;

const DEFAULT: Duration = Duration::from_secs(10);

/// Only searching counts, and not building or shrinking.
pub(crate) struct TimeBudget(Option<Duration>);

impl TimeBudget {
    /// With a `count` of cases and no `time`, there is no limit.
    pub fn new(time: Option<Duration>, count: Option<u64>) -> Self {
        Self(time.or(count.is_none().then_some(DEFAULT)))
    }

    /// The next problem's share of what is left.
    pub fn share(&self, problems_left: usize) -> Option<Duration> {
        self.0.map(|left| left / problems_left as u32)
    }

    pub fn spend(&mut self, time: Duration) {
        self.0 = self.0.map(|left| left.saturating_sub(time));
    }
}
