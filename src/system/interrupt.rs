//! Stopping early: the request that Ctrl-C makes, and work that is no longer wanted.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

static REQUESTED: AtomicBool = AtomicBool::new(false);
static CAN_SUM_UP: AtomicBool = AtomicBool::new(false);

/// Asks the work to stop, and says whether it will then report what it has.
pub(crate) fn request() -> bool {
    REQUESTED.store(true, Ordering::Relaxed);
    CAN_SUM_UP.load(Ordering::Relaxed)
}

/// From now on the first signal only asks the work to stop. A second still ends the process.
pub(crate) fn allow_summing_up() {
    CAN_SUM_UP.store(true, Ordering::Relaxed);
}

/// Long work polls this, and returns what it has.
pub(crate) fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Says whether the result of some work is no longer wanted.
pub(crate) type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

/// The error of work that stopped because it was cancelled.
#[derive(Debug)]
pub(crate) struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Cancelled {}

/// None in place of the error [`Cancelled`].
pub(crate) fn unless_cancelled<T>(outcome: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.is::<Cancelled>() => Ok(None),
        Err(error) => Err(error),
    }
}
