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
    /// From then on, a step counts as too slow.
    stop: StopToken<'a>,
}

pub(crate) fn starts_slowly(subject: &Subject) -> bool {
    subject.start_time() > QUICK_START
}

/// Measures the reference, whose time limit is `limit`, unless the jury knows its size limits. It
/// gives None if the problem's cases do not depend on them.
pub(crate) fn calibrate(
    jury: &Jury,
    subject: Option<&Subject>,
    limit: Duration,
    stop: StopToken,
) -> Result<Option<SizeLimits>> {
    let Some(probes) = jury.problem.probes() else { return Ok(None) };
    let measured = || measure(jury, probes, subject.is_some_and(starts_slowly), limit, stop);
    let limits = jury.size_limits().map_or_else(measured, Ok)?;
    tracing::info!(pace = %limits, "the reference's size limits");
    Ok(Some(jury.set_size_limits(limits)))
}

fn measure(
    jury: &Jury,
    probes: &dyn Probes,
    starts_slowly: bool,
    limit: Duration,
    stop: StopToken,
) -> Result<SizeLimits> {
    let mut size_limits = SizeLimits { starts_slowly, ..SizeLimits::default() };
    // With no small case to climb from, each step would take as long as the whole search.
    if jury.oracle.is_none() || probes.fewest_cells() > LARGE_STEPS[1] {
        return Ok(size_limits);
    }
    let calibration = Calibration { jury, probes, stop };
    let (on_small, on_large) =
        (timeouts::reference_on_small_case(limit), timeouts::reference_on_large_case(limit));
    let first = calibration.times(&calibration.probes(SMALL_STEPS[0], MAGNITUDES[0]), on_small)?;
    let start = first.and_then(|times| times.into_iter().min()).unwrap_or_default();
    size_limits.starts_slowly |= start > QUICK_START;
    let routine =
        timeouts::reference_on_routine_case(limit, start, jury.problem.framing().holds_many());

    let with_magnitude = |step: usize| calibration.probes(SMALL_STEPS[1], MAGNITUDES[step]);
    let routine_step =
        calibration.highest_step(0..MAGNITUDES.len(), &with_magnitude, routine, Order::TopFirst)?;
    let last_step = calibration.highest_step(
        routine_step..MAGNITUDES.len(),
        &with_magnitude,
        on_large,
        Order::Upward,
    )?;
    size_limits.routine_magnitude = MAGNITUDES[routine_step];
    size_limits.most_magnitude = MAGNITUDES[last_step];

    let small = |step: usize| calibration.probes(SMALL_STEPS[step], size_limits.routine_magnitude);
    let routine_step =
        calibration.highest_step(0..SMALL_STEPS.len(), &small, routine, Order::TopFirst)?;
    let last_step = calibration.highest_step(
        routine_step..SMALL_STEPS.len(),
        &small,
        on_small,
        Order::Upward,
    )?;
    // The limits may allow no grid as small as a step.
    let cells_at = |step: usize| {
        calibration
            .probes(SMALL_STEPS[step], MAGNITUDES[0])
            .iter()
            .map(|case| case.size().area())
            .fold(SMALL_STEPS[step], usize::max)
    };
    let mut most_cells = cells_at(last_step);
    if SMALL_STEPS[last_step] == SMALL_CELLS {
        let steps = [&[most_cells], &LARGE_STEPS[..]].concat();
        let large = |step: usize| calibration.probes(steps[step], size_limits.most_magnitude);
        most_cells = most_cells
            .max(steps[calibration.highest_step(0..steps.len(), &large, on_large, Order::Upward)?]);
    }
    let routine_cells =
        if SMALL_STEPS[routine_step] == SMALL_CELLS { usize::MAX } else { cells_at(routine_step) };
    Ok(SizeLimits { routine_cells, most_cells, ..size_limits })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// Most references manage the top step, and one that does not is stopped soon.
    TopFirst,
    Upward,
}

impl Calibration<'_> {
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
            if self.jury.validity.ask_validator(&input, stop)?.is_some() {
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
