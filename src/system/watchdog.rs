//! Notices a solver in this process that never returns. A thread cannot be killed, so it is left
//! behind until the process ends.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::interrupt::{Cancelled, StopToken};
use super::{panics, parallel};

/// How often a heartbeat is looked at.
pub(crate) const TICK: Duration = Duration::from_millis(50);

/// Which solver a thread is running, and on which case.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Heartbeat {
    is_solving: AtomicBool,
    /// Counts the calls of `begin`, so that the same place in a later batch is seen as progress.
    round: AtomicUsize,
    solver: AtomicUsize,
    case: AtomicUsize,
    is_abandoned: AtomicBool,
}

/// Where a thread is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    round: usize,
    pub solver: usize,
    pub case: usize,
}

impl Heartbeat {
    pub fn begin(&self, solver: usize) {
        self.round.fetch_add(1, Relaxed);
        self.solver.store(solver, Relaxed);
        self.case.store(0, Relaxed);
        self.is_solving.store(true, Relaxed);
    }

    #[inline(always)]
    pub fn reach(&self, case: usize) {
        self.case.store(case, Relaxed);
    }

    pub fn end(&self) {
        self.is_solving.store(false, Relaxed);
    }

    /// Asks the thread to stop before its next case.
    pub fn abandon(&self) {
        self.is_abandoned.store(true, Relaxed);
    }

    #[inline(always)]
    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Relaxed)
    }

    pub fn place(&self) -> Option<Place> {
        self.is_solving.load(Relaxed).then(|| Place {
            round: self.round.load(Relaxed),
            solver: self.solver.load(Relaxed),
            case: self.case.load(Relaxed),
        })
    }
}

/// Measures how long one heartbeat has stayed in one place.
#[derive(Clone, Default)]
pub(crate) struct StallTimer {
    last: Option<Place>,
    stalled: Duration,
}

impl StallTimer {
    /// Call once per [`TICK`]. Counting looks, not time, forgives a process that was suspended.
    pub fn look(&mut self, heartbeat: &Heartbeat, patience: Duration) -> Option<Place> {
        let place = heartbeat.place();
        self.stalled = if place == self.last { self.stalled + TICK } else { Duration::ZERO };
        self.last = place;
        place.filter(|_| self.stalled > patience)
    }
}

pub(crate) enum Watched<T> {
    Done(T),
    Hung(Place),
}

/// Runs `work` on a thread of its own, until it ends or stays on one case for `patience`.
pub(crate) fn watch<T: Send + 'static>(
    patience: Duration,
    stop: StopToken,
    work: impl FnOnce(&Heartbeat) -> T + Send + 'static,
) -> Result<Watched<T>> {
    let heartbeat = Arc::new(Heartbeat::default());
    let (sender, receiver) = mpsc::channel();
    let theirs = Arc::clone(&heartbeat);
    spawn(Box::new(move || {
        // Nobody listens once the work is abandoned.
        let _ = sender.send(panics::catch(|| work(&theirs)));
    }))?;
    let mut timer = StallTimer::default();
    loop {
        match receiver.recv_timeout(TICK) {
            Ok(outcome) => return outcome.map(Watched::Done).map_err(|panic| anyhow!(panic)),
            Err(RecvTimeoutError::Disconnected) => return Err(anyhow!("a thread died")),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if stop.is_due() {
            heartbeat.abandon();
            return Err(Cancelled.into());
        }
        if let Some(place) = timer.look(&heartbeat, patience) {
            heartbeat.abandon();
            return Ok(Watched::Hung(place));
        }
    }
}

fn spawn(work: Box<dyn FnOnce() + Send>) -> Result<()> {
    let builder = std::thread::Builder::new().stack_size(parallel::STACK_BYTES);
    builder.spawn(work).context("cannot start a thread")?;
    Ok(())
}
