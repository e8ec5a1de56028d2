//! Clocks: the one that budgets go by, and the CPU time of the calling thread.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// Tells budgets the time. In a test, only the runs of scripted programs move it on.
pub(crate) trait Clock: Sync {
    /// Gives the time since some fixed moment.
    fn now(&self) -> Duration;
}

pub(crate) struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }
}

impl Default for &'static dyn Clock {
    fn default() -> Self {
        &SystemClock
    }
}

#[cfg(unix)]
pub(crate) fn thread_cpu_time() -> Option<Duration> {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok()
}

/// Windows counts it in steps of 16 ms, which is longer than what is measured with it.
#[cfg(windows)]
pub(crate) fn thread_cpu_time() -> Option<Duration> {
    None
}
