//! The CPU time of the calling thread.

use std::time::Duration;

#[cfg(unix)]
pub(crate) fn thread_cpu_time() -> Option<Duration> {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok()
}

/// Windows counts it in steps of 16 ms, which is longer than what is measured with it.
#[cfg(windows)]
pub(crate) fn thread_cpu_time() -> Option<Duration> {
    None
}
