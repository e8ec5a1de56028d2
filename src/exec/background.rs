//! A build on a thread of its own, for a program that will be needed later, if at all.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;

use super::Exec;

/// Dropping it ends the compiler.
pub(crate) struct BackgroundBuild<T> {
    thread: Option<JoinHandle<T>>,
    is_abandoned: Arc<AtomicBool>,
}

impl<T: Send + 'static> BackgroundBuild<T> {
    /// Runs `build`, which builds `exec`. Gives None with only one of `jobs`, or no thread to be had.
    pub(super) fn start(
        exec: &Exec,
        jobs: usize,
        build: impl FnOnce() -> T + Send + 'static,
    ) -> Option<Self> {
        let thread = (jobs > 1).then(|| std::thread::Builder::new().spawn(build))?.ok()?;
        Some(Self { thread: Some(thread), is_abandoned: Arc::clone(&exec.is_abandoned) })
    }

    pub(super) fn finish(mut self) -> Option<T> {
        self.thread.take()?.join().ok()
    }
}

impl<T> Drop for BackgroundBuild<T> {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.is_abandoned.store(true, Relaxed);
            let _ = thread.join();
        }
    }
}
