//! Stopping early: the request that Ctrl-C makes, and work that is no longer wanted.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use super::budget::Budget;

static REQUESTED: AtomicBool = AtomicBool::new(false);
static IS_SUPERSEDED: AtomicBool = AtomicBool::new(false);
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
    is_by_user() || is_superseded()
}

pub(crate) fn is_by_user() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Stops the work as Ctrl-C does, but only until [`resume`], and with nothing to be reported.
pub(crate) fn supersede() {
    IS_SUPERSEDED.store(true, Ordering::Relaxed);
}

pub(crate) fn is_superseded() -> bool {
    IS_SUPERSEDED.load(Ordering::Relaxed)
}

pub(crate) fn resume() {
    IS_SUPERSEDED.store(false, Ordering::Relaxed);
}

/// Tells work when to stop: at Ctrl-C, at a deadline, or once its result is no longer wanted.
#[derive(Clone, Copy)]
pub(crate) struct StopToken<'a> {
    budget: Budget,
    condition: Option<(&'a (dyn Fn() -> bool + Sync), &'a StopToken<'a>)>,
}

impl StopToken<'_> {
    /// Every other token is this one with more reasons to stop.
    pub const INTERRUPT: StopToken<'static> =
        StopToken { budget: Budget::UNLIMITED, condition: None };

    /// Also stops when `budget` is spent.
    pub fn within(self, budget: Budget) -> Self {
        let is_sooner = |left| self.budget.left().is_none_or(|own| left < own);
        if budget.left().is_some_and(is_sooner) { Self { budget, ..self } } else { self }
    }

    /// Also stops while `condition` holds.
    pub fn or_when<'a>(&'a self, condition: &'a (dyn Fn() -> bool + Sync)) -> StopToken<'a> {
        StopToken { budget: self.budget, condition: Some((condition, self)) }
    }

    pub fn is_due(&self) -> bool {
        requested()
            || self.budget.is_spent()
            || self.condition.is_some_and(|(holds, outer)| holds() || outer.is_due())
    }

    /// Fails with [`Cancelled`] if it is time to stop.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_due() { Err(Cancelled) } else { Ok(()) }
    }
}

/// The error of work that stopped because it was cancelled.
#[derive(Debug)]
pub(crate) struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Cancelled {}

/// Gives None in place of the error [`Cancelled`].
pub(crate) fn unless_cancelled<T>(outcome: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.is::<Cancelled>() => Ok(None),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_token_keeps_every_reason_of_the_one_it_was_made_from() {
        let [none, hour, ever] = [Duration::ZERO, Duration::from_secs(3600), Duration::MAX]
            .map(|time| Budget::UNLIMITED.another(time));
        let open = hour.stop().within(Budget::UNLIMITED).within(ever);
        assert!(!open.or_when(&|| false).is_due());
        assert!(open.within(none).within(hour).or_when(&|| false).is_due());
        assert!(open.or_when(&|| true).or_when(&|| false).is_due());
    }
}
