//! Rayon's pools.

use std::error::Error as _;

use anyhow::{Result, anyhow};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A user's solver may recurse.
pub(crate) const STACK_BYTES: usize = 64 << 20;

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
