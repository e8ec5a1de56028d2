//! Measures the [`SizeLimits`] of a reference: in a few steps of size, each with a few cases
//! that are hard for a brute force. The steps are far apart, so that noise seldom moves the result.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;

use crate::jury::{Expected, Jury, Subject, timeouts};
use crate::problem::generation::Probes;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::{Case, file};
use crate::system::interrupt::{StopToken, unless_cancelled};

const SMALL_STEPS: [usize; 5] = [9, 16, 36, 100, SMALL_CELLS];
const LARGE_STEPS: [usize; 4] = [4_000, 40_000, 250_000, usize::MAX];
const MAGNITUDES: [u64; 5] = [12, 100, 3_000, 100_000, u64::MAX];
/// A compiled program starts well within this, and an interpreter well beyond it.
const QUICK_START: Duration = Duration::from_millis(7);

struct Calibration<'a> {
    jury: &'a Jury,
    probes: &'a dyn Probes,
    /// This is the reference's time limit.
    limit: Duration,
    /// From then on, a step counts as too slow.
    stop: StopToken<'a>,
}

pub(crate) fn starts_slowly(subject: &Subject) -> bool {
    subject.start_time() > QUICK_START
}

/// Measures what the reference answers at once, which is soon done and is enough for small cases.
/// `limit` is its time limit. It gives None if the problem's cases do not depend on the result.
pub(crate) fn calibrate_routine(
    jury: &Jury,
    subject: Option<&Subject>,
    limit: Duration,
    stop: StopToken,
) -> Result<Option<SizeLimits>> {
    let Some(probes) = jury.problem.probes() else { return Ok(None) };
    let measured = || {
        let calibration = Calibration { jury, probes, limit, stop };
        calibration.routine_limits(subject.is_some_and(starts_slowly))
    };
    Ok(Some(jury.set_routine_limits(jury.size_limits().map_or_else(measured, Ok)?)))
}

/// Also measures the most that it answers at all, unless the jury knows that.
pub(crate) fn calibrate(
    jury: &Jury,
    subject: Option<&Subject>,
    limit: Duration,
    stop: StopToken,
) -> Result<Option<SizeLimits>> {
    let routine = calibrate_routine(jury, subject, limit, stop)?;
    let Some((routine, probes)) = routine.zip(jury.problem.probes()) else { return Ok(None) };
    let measured = || Calibration { jury, probes, limit, stop }.full_limits(routine);
    let limits = jury.full_limits().map_or_else(measured, Ok)?;
    tracing::info!(pace = %limits, "the reference's size limits");
    Ok(Some(jury.set_size_limits(limits)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// Most references manage the top step, and one that does not is stopped soon.
    TopFirst,
    Upward,
}

impl Calibration<'_> {
    /// With no small case to climb from, each step would take as long as the whole search.
    fn is_possible(&self) -> bool {
        self.jury.oracle.is_some() && self.probes.fewest_cells() <= LARGE_STEPS[1]
    }

    fn with_magnitude(&self, step: usize) -> Vec<Case> {
        self.probes(SMALL_STEPS[1], MAGNITUDES[step])
    }

    /// The limits may allow no grid as small as a step.
    fn cells_at(&self, step: usize) -> usize {
        let probes = self.probes(SMALL_STEPS[step], MAGNITUDES[0]);
        probes.iter().map(|case| case.size().area()).fold(SMALL_STEPS[step], usize::max)
    }

    /// Until more is known, the most that it answers is what it answers at once.
    fn routine_limits(&self, starts_slowly: bool) -> Result<SizeLimits> {
        if !self.is_possible() {
            return Ok(SizeLimits { starts_slowly, ..SizeLimits::default() });
        }
        let on_small = timeouts::reference_on_small_case(self.limit);
        let first = self.times(&self.probes(SMALL_STEPS[0], MAGNITUDES[0]), on_small)?;
        let start = first.and_then(|times| times.into_iter().min()).unwrap_or_default();
        let holds_many = self.jury.problem.framing().holds_many();
        let time = timeouts::reference_on_routine_case(self.limit, start, holds_many);

        let with_magnitude = |step: usize| self.with_magnitude(step);
        let step =
            self.highest_step(0..MAGNITUDES.len(), &with_magnitude, time, Order::TopFirst)?;
        let magnitude = MAGNITUDES[step];
        let small = |step: usize| self.probes(SMALL_STEPS[step], magnitude);
        let step = self.highest_step(0..SMALL_STEPS.len(), &small, time, Order::TopFirst)?;
        let cells = if SMALL_STEPS[step] == SMALL_CELLS { usize::MAX } else { self.cells_at(step) };
        Ok(SizeLimits {
            routine_cells: cells,
            most_cells: cells,
            routine_magnitude: magnitude,
            most_magnitude: magnitude,
            starts_slowly: starts_slowly || start > QUICK_START,
        })
    }

    fn full_limits(&self, routine: SizeLimits) -> Result<SizeLimits> {
        if !self.is_possible() {
            return Ok(routine);
        }
        let on_small = timeouts::reference_on_small_case(self.limit);
        let on_large = timeouts::reference_on_large_case(self.limit);
        let first = MAGNITUDES.partition_point(|&step| step < routine.routine_magnitude);
        let with_magnitude = |step: usize| self.with_magnitude(step);
        let steps = first..MAGNITUDES.len();
        let most_magnitude =
            MAGNITUDES[self.highest_step(steps, &with_magnitude, on_large, Order::Upward)?];

        let first = SMALL_STEPS.partition_point(|&step| step <= routine.routine_cells) - 1;
        let small = |step: usize| self.probes(SMALL_STEPS[step], routine.routine_magnitude);
        let last = self.highest_step(first..SMALL_STEPS.len(), &small, on_small, Order::Upward)?;
        let mut most_cells = self.cells_at(last);
        if SMALL_STEPS[last] == SMALL_CELLS {
            let steps = [&[most_cells], &LARGE_STEPS[..]].concat();
            let large = |step: usize| self.probes(steps[step], most_magnitude);
            let step = self.highest_step(0..steps.len(), &large, on_large, Order::Upward)?;
            most_cells = most_cells.max(steps[step]);
        }
        Ok(SizeLimits { most_cells, most_magnitude, ..routine })
    }

    fn probes(&self, cells: usize, magnitude: u64) -> Vec<Case> {
        if self.stop.is_due() { Vec::new() } else { self.probes.cases(cells, magnitude) }
    }

    /// Gives the highest step up to which every probe is answered in `time`. The lowest is taken on trust.
    fn highest_step(
        &self,
        steps: std::ops::Range<usize>,
        probes: &dyn Fn(usize) -> Vec<Case>,
        time: Duration,
        order: Order,
    ) -> Result<usize> {
        let top = steps.end - 1;
        if steps.start == top
            || order == Order::TopFirst && self.times(&probes(top), time)?.is_some()
        {
            return Ok(top);
        }
        let mut passed = probes(steps.start);
        for step in steps.start + 1..steps.end {
            let cases = probes(step);
            if (cases != passed || self.stop.is_due()) && self.times(&cases, time)?.is_none() {
                return Ok(step - 1);
            }
            passed = cases;
        }
        Ok(top)
    }

    /// Gives the time of each probe that the reference answers, or None if any takes longer than `time`.
    fn times(&self, cases: &[Case], time: Duration) -> Result<Option<Vec<Duration>>> {
        let is_too_slow = AtomicBool::new(false);
        let is_decided = || is_too_slow.load(Relaxed);
        let stop = self.stop.or_when(&is_decided);
        let time_of = |case: &Case| {
            let input = file::write_one(&*self.jury.problem, case);
            // A reference may never end on a case that breaks a guarantee.
            if self.jury.ask_validator(&input, stop)?.is_some() {
                return Ok(None);
            }
            let expected = self.jury.ask(&input, Some(time), stop)?;
            is_too_slow.fetch_or(matches!(expected, Expected::TooLarge(_)), Relaxed);
            Ok(expected.known().map(|answers| answers.cpu))
        };
        let times = cases
            .par_iter()
            .with_max_len(1)
            .filter_map(|case| unless_cancelled(time_of(case)).map(Option::flatten).transpose())
            .collect::<Result<_>>()?;
        Ok((!stop.is_due()).then_some(times))
    }
}
