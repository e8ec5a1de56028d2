//! Stopping early: the request that Ctrl-C makes, and work that is no longer wanted.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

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

/// Tells work when to stop: at Ctrl-C, at a deadline, or once its result is no longer wanted.
#[derive(Clone, Copy)]
pub(crate) struct StopToken<'a> {
    deadline: Option<Instant>,
    condition: Option<(&'a (dyn Fn() -> bool + Sync), &'a StopToken<'a>)>,
}

impl StopToken<'_> {
    /// Every other token is this one with more reasons to stop.
    pub const INTERRUPT: StopToken<'static> = StopToken { deadline: None, condition: None };

    /// Also stops when `time`, if there is one, has passed from now.
    pub fn or_after(self, time: impl Into<Option<Duration>>) -> Self {
        let deadline = time.into().and_then(|time| Instant::now().checked_add(time));
        Self { deadline: self.deadline.into_iter().chain(deadline).min(), ..self }
    }

    /// Also stops while `condition` holds.
    pub fn or_when<'a>(&'a self, condition: &'a (dyn Fn() -> bool + Sync)) -> StopToken<'a> {
        StopToken { deadline: self.deadline, condition: Some((condition, self)) }
    }

    pub fn is_due(&self) -> bool {
        requested()
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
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

/// None in place of the error [`Cancelled`].
pub(crate) fn unless_cancelled<T>(outcome: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.is::<Cancelled>() => Ok(None),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_keeps_every_reason_of_the_one_it_was_made_from() {
        let hour = Duration::from_secs(3600);
        let open = StopToken::INTERRUPT.or_after(hour).or_after(None).or_after(Duration::MAX);
        assert!(!open.or_when(&|| false).is_due());
        assert!(open.or_after(Duration::ZERO).or_after(hour).or_when(&|| false).is_due());
        assert!(open.or_when(&|| true).or_when(&|| false).is_due());
    }
}
