//! The time that a piece of work may take. `runner/shares.rs` says how commands divide it.

use std::time::Duration;

use super::clock::{Clock, SystemClock};
use super::interrupt::StopToken;

/// A stretch of time that has begun, and may have no end.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    clock: &'static dyn Clock,
    start: Duration,
    length: Option<Duration>,
}

/// A fraction of a budget.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share(pub f64);

impl Share {
    pub const NONE: Self = Self(0.0);
    pub const ALL: Self = Self(1.0);

    pub fn one_of(parts: usize) -> Self {
        Self(1.0 / parts.max(1) as f64)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }

    pub fn of(self, time: Duration) -> Duration {
        Duration::try_from_secs_f64(time.as_secs_f64() * self.0).unwrap_or(time)
    }
}

impl Budget {
    pub const UNLIMITED: Self = Self { clock: &SystemClock, start: Duration::ZERO, length: None };

    pub fn new(clock: &'static dyn Clock, length: impl Into<Option<Duration>>) -> Self {
        Self { clock, start: clock.now(), length: length.into() }
    }

    /// Starts another budget now, on the same clock.
    pub fn another(self, length: impl Into<Option<Duration>>) -> Self {
        Self::new(self.clock, length)
    }

    pub fn length(self) -> Option<Duration> {
        self.length
    }

    pub fn spent(self) -> Duration {
        self.clock.now().saturating_sub(self.start)
    }

    pub fn left(self) -> Option<Duration> {
        self.length.map(|length| length.saturating_sub(self.spent()))
    }

    pub fn is_spent(self) -> bool {
        self.left() == Some(Duration::ZERO)
    }

    /// Ends when a `share` of this budget has been spent.
    pub fn up_to(self, share: Share) -> Self {
        Self { length: self.length.map(|length| share.of(length)), ..self }
    }

    /// Starts now, with a `share` of the whole length, however much of that is spent.
    pub fn part(self, share: Share) -> Self {
        self.another(self.length.map(|length| share.of(length)))
    }

    /// Starts now, with a `share` of what is left.
    pub fn part_of_rest(self, share: Share) -> Self {
        self.another(self.left().map(|left| share.of(left)))
    }

    pub fn at_least(self, least: Duration) -> Self {
        Self { length: self.length.map(|length| length.max(least)), ..self }
    }

    /// Moves the end back by `time`.
    pub fn extended(self, time: Duration) -> Self {
        Self { length: self.length.map(|length| length.saturating_add(time)), ..self }
    }

    /// Gives a token that stops work at Ctrl-C, or when this budget is spent.
    pub fn stop(self) -> StopToken<'static> {
        StopToken::INTERRUPT.within(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::scripts::ScriptedClock;

    #[test]
    fn parts_are_measured_from_now_and_a_share_from_the_start() {
        let clock = ScriptedClock::start();
        let budget = Budget::new(clock, Duration::from_secs(8));
        clock.advance(Duration::from_secs(2));
        let half = Share(0.5);
        let parts = [budget.up_to(half), budget.part(half), budget.part_of_rest(half)];
        assert_eq!(parts.map(|part| part.left().unwrap().as_secs()), [2, 4, 3]);
        clock.advance(Duration::from_secs(3));
        assert_eq!(parts.map(Budget::is_spent), [true, false, true]);
        assert_eq!(budget.another(Duration::MAX).part(Share::ALL).length(), Some(Duration::MAX));
    }
}
