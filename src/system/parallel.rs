//! Rayon's pools, and the one loop that its iterators lack.

use std::error::Error as _;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::interrupt::StopToken;

/// A user's solver may recurse.
pub(crate) const STACK_BYTES: usize = 64 << 20;
const UNPOISONED: &str = "nothing panics under this lock";

fn builder(threads: usize) -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES)
}

fn cannot_start(threads: usize, error: &dyn std::error::Error) -> anyhow::Error {
    anyhow!("cannot start {threads} threads: {error}; try a lower --jobs")
}

/// Starts the threads that the loops run on. If a user's `main` has made a pool, that one serves.
pub(crate) fn start(threads: usize) -> Result<()> {
    match builder(threads).build_global() {
        Err(error) if error.source().is_some() => Err(cannot_start(threads, &error)),
        _ => Ok(()),
    }
}

/// Threads apart from those of the loops, for work that may have to be abandoned.
pub(crate) fn private_pool(threads: usize) -> Result<ThreadPool> {
    builder(threads).build().map_err(|error| cannot_start(threads, &error))
}

/// Windows gives the main thread 1 MiB of stack, where the others give 8 MiB.
pub(crate) fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if !cfg!(windows) {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let outcome = thread.expect("a process can start one thread").join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The lowest index below `count` for which `work` finds something, whatever the number of
/// threads. The token that `work` gets is also due once a lower index has won.
pub(crate) fn find_first<T: Send>(
    count: usize,
    stop: StopToken,
    work: impl Fn(usize, StopToken) -> Option<T> + Sync,
) -> Option<(usize, T)> {
    let earliest = AtomicUsize::new(usize::MAX);
    let best = Mutex::new(None);
    // A bridge starts its items in order, which an indexed iterator does not.
    (0..count).par_bridge().for_each(|index| {
        let is_beaten = || earliest.load(Relaxed) < index;
        let stop = stop.or_when(&is_beaten);
        if stop.is_due() {
            return;
        }
        if let Some(found) = work(index, stop) {
            let mut best = best.lock().expect(UNPOISONED);
            if index < earliest.fetch_min(index, Relaxed) {
                *best = Some((index, found));
            }
        }
    });
    best.into_inner().expect(UNPOISONED)
}
