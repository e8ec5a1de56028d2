//! Measures the [`Pace`] of a reference: up a short ladder of sizes, with a few cases on each rung
//! that are hard for a brute force. The rungs are far apart, so that noise seldom moves the result.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;

use crate::jury::{Jury, Truth};
use crate::problem::pace::{Pace, SMALL_CELLS};
use crate::problem::{Case, file};
use crate::system::interrupt::{StopToken, unless_cancelled};

const SMALL_RUNGS: [usize; 5] = [9, 16, 36, 100, SMALL_CELLS];
const LARGE_RUNGS: [usize; 4] = [4_000, 40_000, 250_000, usize::MAX];
const MAGNITUDES: [u64; 5] = [12, 100, 3_000, 100_000, u64::MAX];
/// What a routine case may take beyond the reference's start-up, alone in a file or among many.
const ROUTINE_TIME: Duration = Duration::from_millis(100);
const ROUTINE_TIME_AMONG_MANY: Duration = Duration::from_millis(30);
/// A compiled program starts well within this, and an interpreter well beyond it.
pub(crate) const QUICK_START: Duration = Duration::from_millis(7);

struct Ladder<'a> {
    jury: &'a Jury,
    /// From then on, a rung counts as too slow.
    stop: StopToken<'a>,
}

/// `program_start` is the time of the program's quickest run so far, and `limit` the reference's.
pub(crate) fn measure(
    jury: &Jury,
    program_start: Duration,
    limit: Duration,
    stop: StopToken,
) -> Result<Pace> {
    let mut pace = Pace { starts_slowly: program_start > QUICK_START, ..Pace::default() };
    // With no small case to climb from, each rung would take as long as the whole search.
    if jury.oracle.is_none() || jury.problem.paced_from() > Some(LARGE_RUNGS[1]) {
        return Ok(pace);
    }
    let ladder = Ladder { jury, stop };
    let first = ladder.times(&ladder.probes(SMALL_RUNGS[0], MAGNITUDES[0]), limit / 4)?;
    let start = first.and_then(|times| times.into_iter().min()).unwrap_or_default();
    pace.starts_slowly |= start > QUICK_START;
    let extra =
        if jury.problem.framing().holds_many() { ROUTINE_TIME_AMONG_MANY } else { ROUTINE_TIME };
    let routine = (2 * start + extra).min(limit / 4);

    let with_magnitude = |rung: usize| ladder.probes(SMALL_RUNGS[1], MAGNITUDES[rung]);
    let routine_rung =
        ladder.climb(0..MAGNITUDES.len(), &with_magnitude, routine, Order::TopFirst)?;
    let reach_rung =
        ladder.climb(routine_rung..MAGNITUDES.len(), &with_magnitude, limit / 8, Order::Upward)?;
    pace.routine_magnitude = MAGNITUDES[routine_rung];
    pace.reach_magnitude = MAGNITUDES[reach_rung];

    let small = |rung: usize| ladder.probes(SMALL_RUNGS[rung], pace.routine_magnitude);
    let routine_rung = ladder.climb(0..SMALL_RUNGS.len(), &small, routine, Order::TopFirst)?;
    let reach_rung =
        ladder.climb(routine_rung..SMALL_RUNGS.len(), &small, limit / 4, Order::Upward)?;
    // The limits may allow no grid as small as a rung.
    let cells_at = |rung: usize| {
        ladder
            .probes(SMALL_RUNGS[rung], MAGNITUDES[0])
            .iter()
            .map(|case| case.size().area())
            .fold(SMALL_RUNGS[rung], usize::max)
    };
    let mut reach_cells = cells_at(reach_rung);
    if SMALL_RUNGS[reach_rung] == SMALL_CELLS {
        let rungs = [&[reach_cells], &LARGE_RUNGS[..]].concat();
        let large = |rung: usize| ladder.probes(rungs[rung], pace.reach_magnitude);
        reach_cells =
            reach_cells.max(rungs[ladder.climb(0..rungs.len(), &large, limit / 8, Order::Upward)?]);
    }
    let routine_cells =
        if SMALL_RUNGS[routine_rung] == SMALL_CELLS { usize::MAX } else { cells_at(routine_rung) };
    Ok(Pace { routine_cells, reach_cells, ..pace })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// Most references manage the top rung, and one that does not is stopped soon.
    TopFirst,
    Upward,
}

impl Ladder<'_> {
    fn probes(&self, cells: usize, magnitude: u64) -> Vec<Case> {
        if self.stop.is_due() { Vec::new() } else { self.jury.problem.probes(cells, magnitude) }
    }

    /// The highest rung up to which every probe is answered in `time`. The lowest is taken on trust.
    fn climb(
        &self,
        rungs: std::ops::Range<usize>,
        probes: &dyn Fn(usize) -> Vec<Case>,
        time: Duration,
        order: Order,
    ) -> Result<usize> {
        let top = rungs.end - 1;
        if rungs.start == top
            || order == Order::TopFirst && self.times(&probes(top), time)?.is_some()
        {
            return Ok(top);
        }
        let mut passed = probes(rungs.start);
        for rung in rungs.start + 1..rungs.end {
            let cases = probes(rung);
            if (cases != passed || self.stop.is_due()) && self.times(&cases, time)?.is_none() {
                return Ok(rung - 1);
            }
            passed = cases;
        }
        Ok(top)
    }

    /// The time of each probe that the reference answers. None if any takes longer than `time`.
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
            let truth = self.jury.ask(&input, Some(time), stop)?;
            is_too_slow.fetch_or(matches!(truth, Truth::Missing(_)), Relaxed);
            Ok(truth.known().map(|answers| answers.cpu))
        };
        let times = cases
            .par_iter()
            .with_max_len(1)
            .filter_map(|case| unless_cancelled(time_of(case)).map(Option::flatten).transpose())
            .collect::<Result<_>>()?;
        Ok((!stop.is_due()).then_some(times))
    }
}
