//! How the harness tells its user what is going on, without printing.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub(crate) trait Observer: Sync {
    fn note(&self, message: &str);
    fn warn(&self, message: &str);
    /// An error that does not stop the command.
    fn error(&self, error: &anyhow::Error);
    fn begin_stage(&self, label: &str);
    /// `fraction` runs from 0 to 1. With no `message`, the last one stays.
    fn advance(&self, fraction: f64, message: Option<&str>);
    fn end_stage(&self);
}

/// A stretch of work with a progress bar, which goes when this is dropped.
pub(crate) struct Stage<'a> {
    observer: &'a dyn Observer,
    started: Instant,
    steps: Option<u64>,
    time: Option<Duration>,
    done: AtomicUsize,
}

impl<'a> Stage<'a> {
    pub fn of_steps(observer: &'a dyn Observer, label: &str, steps: usize) -> Self {
        Self::of_search(observer, label, Some(steps as u64), None)
    }

    /// Starts a stage whose length is not known.
    pub fn open(observer: &'a dyn Observer, label: &str) -> Self {
        Self::of_search(observer, label, None, None)
    }

    /// It ends after some `steps` or some `time`, whichever is first.
    pub fn of_search(
        observer: &'a dyn Observer,
        label: &str,
        steps: Option<u64>,
        time: Option<Duration>,
    ) -> Self {
        tracing::info!(label, steps, time = time.map(tracing::field::debug), "stage");
        observer.begin_stage(label);
        Self { observer, started: Instant::now(), steps, time, done: AtomicUsize::new(0) }
    }

    pub fn step(&self) {
        let done = self.done.fetch_add(1, Relaxed) + 1;
        self.observer.advance(self.fraction(done as u64), None);
    }

    /// Says what is being worked on.
    pub fn say(&self, message: &str) {
        self.show(self.done.load(Relaxed) as u64, message);
    }

    pub fn show(&self, done: u64, message: &str) {
        self.observer.advance(self.fraction(done), Some(message));
    }

    fn fraction(&self, done: u64) -> f64 {
        let by_steps = self.steps.map_or(0.0, |steps| done as f64 / steps as f64);
        let by_time = self.time.map_or(0.0, |time| self.started.elapsed().div_duration_f64(time));
        by_steps.max(by_time)
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        self.observer.end_stage();
    }
}

/// Hears nothing.
pub(crate) struct Silent;

impl Observer for Silent {
    fn note(&self, _: &str) {}
    fn warn(&self, _: &str) {}
    fn error(&self, _: &anyhow::Error) {}
    fn begin_stage(&self, _: &str) {}
    fn advance(&self, _: f64, _: Option<&str>) {}
    fn end_stage(&self) {}
}
