//! The driver that tries a subject on a source's files, up to its first failure.
//!
//! A large case may cost as much as a thousand small ones, and how much is known only once it has
//! run. So each [`Lane`] keeps its own order, and the two take turns. With a count of cases, a turn
//! ends at an index, and time decides nothing. Otherwise the turns share the time by the clock.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::turn::{self, Cursor, Plan, Turn};
use super::{Source, Tally, shares};
use crate::jury::{Jury, Subject};
use crate::problem::generation::Lane;
use crate::problem::steering::Corpus;
use crate::system::budget::{Budget, Share};
use crate::system::interrupt;

/// Gives the totals up to the first failure, and that failure. `progress` gets the cases done.
pub(crate) fn first_failure(
    source: Arc<dyn Source>,
    jury: &Jury,
    subject: &Subject,
    plan: Plan,
    progress: &dyn Fn(u64),
) -> Result<Tally> {
    let mut search = FirstFailure::new(jury, subject, plan, progress);
    search.open(Arc::clone(&source))?;
    search.finish(source)
}

/// The same in two steps, between which a caller can learn what the larger cases should be.
pub(crate) struct FirstFailure<'a> {
    jury: &'a Jury,
    subject: &'a Subject,
    pub plan: Plan,
    progress: &'a dyn Fn(u64),
    tally: Tally,
    small: LaneState,
    large: LaneState,
}

struct LaneState {
    /// This is None once the lane has ended.
    cursor: Option<Cursor>,
    time: Duration,
    cases: u64,
}

impl<'a> FirstFailure<'a> {
    pub fn new(
        jury: &'a Jury,
        subject: &'a Subject,
        plan: Plan,
        progress: &'a dyn Fn(u64),
    ) -> Self {
        let [small, large] = [(); 2].map(|()| LaneState {
            cursor: Some(Cursor::new(&plan.samples)),
            time: Duration::ZERO,
            cases: 0,
        });
        Self { jury, subject, plan, progress, tally: Tally::default(), small, large }
    }

    /// Tries the small cases with which the source opens.
    pub fn open(&mut self, source: Arc<dyn Source>) -> Result<()> {
        let end = source.opening();
        if end == 0 {
            return Ok(());
        }
        self.take_turn(&source, Lane::Small, end, self.plan.budget.up_to(shares::lanes::OPENING))
    }

    /// Gives what the small cases have taught, while there are more of them to come.
    pub fn corpus(&self) -> Option<&Corpus> {
        self.small.cursor.as_ref().map(Cursor::corpus)
    }

    pub fn is_over(&self) -> bool {
        self.tally.failure.is_some()
            || self.tally.is_hopeless()
            || self.small.cursor.is_none()
            || self.plan.budget.is_spent() && self.tally.totals.cases > 0
            || interrupt::requested()
    }

    /// This `source` must open with the same cases as the one before.
    pub fn finish(mut self, source: Arc<dyn Source>) -> Result<Tally> {
        if !source.has_large_lane() {
            if !self.is_over() {
                self.take_turn(&source, Lane::Small, u64::MAX, Budget::UNLIMITED)?;
            }
            return Ok(self.tally);
        }
        let mut end = if self.plan.cases.is_some() { source.opening() } else { u64::MAX };
        while !self.is_over() {
            end = end.saturating_mul(2).max(1);
            let so_far = self.small.time + self.large.time;
            let length = shares::lanes::TURN.of(so_far).max(shares::lanes::LEAST_TURN);
            self.take_turn(&source, Lane::Large, end, self.plan.budget.another(length))?;
            if self.tally.failure.is_none() {
                self.take_turn(&source, Lane::Small, end, self.time_owed_to_small_cases())?;
            }
            if self.plan.budget.is_spent() {
                break;
            }
        }
        Ok(self.tally)
    }

    fn time_owed_to_small_cases(&self) -> Budget {
        let Share(large) = match self.large.cases < shares::lanes::STRONGEST_CASES {
            true => shares::lanes::STRONGEST,
            false => shares::lanes::LARGE,
        };
        let due = self.large.time.mul_f64((1.0 - large) / large).saturating_sub(self.small.time);
        self.plan.budget.another(self.large.cursor.as_ref().map(|_| due))
    }

    fn take_turn(
        &mut self,
        source: &Arc<dyn Source>,
        lane: Lane,
        end: u64,
        time: Budget,
    ) -> Result<()> {
        let state = if lane == Lane::Small { &mut self.small } else { &mut self.large };
        let Some(from) = state.cursor.take() else { return Ok(()) };
        let time = if self.plan.cases.is_some() { Budget::UNLIMITED } else { time };
        let (stopwatch, before) = (self.plan.budget.another(None), self.tally.totals.cases);
        let turn = Turn { lane: source.has_large_lane().then_some(lane), from, end, time };
        let progress = |done: u64| (self.progress)(before + done);
        let (tally, cursor) =
            turn::take(Arc::clone(source), self.jury, self.subject, &self.plan, turn, &progress)?;
        state.cursor = cursor;
        state.time += stopwatch.spent();
        state.cases += tally.totals.cases;
        self.tally.absorb(tally);
        Ok(())
    }
}
