//! Shares the machine among all runs and builds, so that none is blamed for its neighbours.

use std::sync::{PoisonError, RwLock};

use anyhow::Result;

use super::protocol::{Ending, Finished};

/// Ordinary runs share this lock, and a run that must be alone holds it by itself.
static MACHINE: RwLock<()> = RwLock::new(());

/// This is what the system and the runtimes say when there is no process or no disk space left.
const SHORTAGES: [&str; 11] = [
    "Resource temporarily unavailable",
    "No space left on device",
    "Disk quota exceeded",
    "Too many open files in system",
    "can't start new thread",
    "unable to create native thread",
    "Cannot create worker GC thread",
    "failed to create new OS thread",
    "uv_thread_create",
    "pthread_create",
    "Cannot fork",
];

fn tells_of_shortage(said: &[u8]) -> bool {
    SHORTAGES.iter().any(|words| memchr::memmem::find(said, words.as_bytes()).is_some())
}

impl Finished {
    /// Whether the run failed for lack of something that another run may have used up.
    pub fn tells_of_shortage(&self) -> bool {
        const JVM_WARNING_BYTES: usize = 4096;
        let output = self.output.as_deref().unwrap_or_default();
        // The JVM says so on stdout, and an exception in a thread leaves the exit status at 0.
        let has_failed = self.usage.ending != Ending::Status(0);
        tells_of_shortage(&self.stderr)
            || has_failed && tells_of_shortage(&output[..output.len().min(JVM_WARNING_BYTES)])
    }
}

/// Does `work` while no other program runs.
pub(super) fn alone<T>(work: impl FnOnce() -> T) -> T {
    let _alone = MACHINE.write().unwrap_or_else(PoisonError::into_inner);
    work()
}

/// Does `work` beside other runs, and again alone if it met a shortage that they may have caused.
pub(crate) fn beside_others<T>(
    mut work: impl FnMut() -> Result<T>,
    has_met_shortage: impl Fn(&T) -> bool,
) -> Result<T> {
    let shared = MACHINE.read().unwrap_or_else(PoisonError::into_inner);
    let outcome = work();
    drop(shared);
    let is_short = match &outcome {
        Ok(outcome) => has_met_shortage(outcome),
        Err(error) => tells_of_shortage(format!("{error:#}").as_bytes()),
    };
    if is_short { alone(work) } else { outcome }
}
