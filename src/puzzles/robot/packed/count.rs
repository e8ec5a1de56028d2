//! Counts shortest programs after a flood, walking from the start down the levels and touching
//! only runs that lie on one.

use std::ops::Range;

use crate::grid::geometry::{Axis, Cell, Heading};
use crate::puzzles::robot::{Case, MODULUS, Programs};

/// How a flood from the destination ended.
pub(super) enum Flooded<T> {
    Reached(T),
    Exhausted,
    /// The levels were too thin for flooding to pay.
    GaveUp,
}

/// A finished flood. A cell's level is the number of rook moves from it to the destination. The
/// cells of one run span at most three levels, so the level modulo 3 is enough to keep.
pub(super) trait Levels {
    fn holds(&self, level: usize, cell: Cell) -> bool;

    /// Finds the run through `cell`, adds each place along it that is at `level` to `stops`,
    /// and gives the place after its end.
    #[inline(always)]
    fn scan(
        &self,
        case: &Case,
        axis: Axis,
        cell: Cell,
        level: usize,
        stops: &mut Vec<u16>,
    ) -> usize {
        let (line, along) = axis.locate(cell);
        let mut walk = |mut along: usize, step: isize| {
            while case.is_free(axis.cell(line, along)) {
                if self.holds(level, axis.cell(line, along)) {
                    stops.push(along as u16);
                }
                along = along.wrapping_add_signed(step);
            }
            along
        };
        walk(along.wrapping_sub(1), -1);
        walk(along + 1, 1)
    }
}

/// A run that some shortest programs move along next.
#[derive(Clone)]
struct Run {
    axis: Axis,
    line: u16,
    end: u16,
    ways: u32,
    /// Where such a move may stop, as a range of [`Stage::stops`].
    stops: Range<u32>,
}

#[derive(Default)]
struct Stage {
    runs: Vec<Run>,
    stops: Vec<u16>,
}

impl Stage {
    fn clear(&mut self) {
        self.runs.clear();
        self.stops.clear();
    }

    #[inline(always)]
    fn add_run(
        &mut self,
        case: &Case,
        levels: &impl Levels,
        axis: Axis,
        cell: Cell,
        level: usize,
        ways: u32,
    ) {
        let first = self.stops.len() as u32;
        let end = levels.scan(case, axis, cell, level, &mut self.stops) as u16;
        self.runs.push(Run {
            axis,
            line: axis.locate(cell).0 as u16,
            end,
            ways,
            stops: first..self.stops.len() as u32,
        });
    }
}

#[derive(Default)]
pub(super) struct Counter {
    stages: [Stage; 2],
    /// For each row and column, the last run added on it. Stale entries are found out on use.
    latest: [Vec<u32>; 2],
}

impl Counter {
    /// `flooded` gives the start's level.
    #[inline(always)]
    pub fn count(
        &mut self,
        case: &Case,
        levels: &impl Levels,
        flooded: Flooded<usize>,
    ) -> Flooded<Programs> {
        let top = match flooded {
            Flooded::Reached(level) => level - 1,
            Flooded::Exhausted => return Flooded::Exhausted,
            Flooded::GaveUp => return Flooded::GaveUp,
        };
        let turns = self.first_moves(case, levels, top);
        for latest in &mut self.latest {
            latest.resize(latest.len().max(case.size().longer_side()), 0);
        }
        let [mut stage, mut next] = self.stages.each_mut();
        // From each stop at level 1 there is one way on.
        for level in (1..top).rev() {
            next.clear();
            // In this order, the runs that cross into one run of the next stage come together.
            stage.runs.sort_unstable_by_key(|run| run.line);
            for run in &stage.runs {
                let (crossing, ways) = (run.axis.crossing(), run.ways % MODULUS);
                for &stop in &stage.stops[run.stops.start as usize..run.stops.end as usize] {
                    let latest = &mut self.latest[crossing as usize][usize::from(stop)];
                    match next.runs.get_mut(*latest as usize) {
                        // 4,096 sums of less than a million each fit 32 bits.
                        Some(known)
                            if known.line == stop
                                && known.axis == crossing
                                && run.line < known.end =>
                        {
                            known.ways += ways
                        }
                        _ => {
                            *latest = next.runs.len() as u32;
                            next.add_run(
                                case,
                                levels,
                                crossing,
                                run.axis.cell(run.line.into(), stop.into()),
                                level,
                                ways,
                            );
                        }
                    }
                }
            }
            (stage, next) = (next, stage);
        }
        let ways = stage.runs.iter().map(|run| u64::from(run.ways) * run.stops.len() as u64);
        let count = (ways.sum::<u64>() % u64::from(MODULUS)) as u32;
        Flooded::Reached(Programs { length: turns + 1 + 2 * top as u32, count })
    }

    /// Fills the first stage with the cheapest ways to stop at level `top`, and gives the commands
    /// that they take before that move.
    #[inline(always)]
    fn first_moves(&mut self, case: &Case, levels: &impl Levels, top: usize) -> u32 {
        let stage = &mut self.stages[0];
        let (start, axis) = (case.start(), case.heading.axis());
        let start_along = axis.locate(start).1 as u16;
        let is_ahead = |stop: &u16| {
            (*stop > start_along) == matches!(case.heading, Heading::East | Heading::South)
        };
        stage.clear();
        stage.add_run(case, levels, axis, start, top, 1);
        if stage.stops.iter().any(is_ahead) {
            stage.stops.retain(is_ahead);
            stage.runs[0].stops.end = stage.stops.len() as u32;
            return 0;
        }
        stage.add_run(case, levels, axis.crossing(), start, top, 1);
        if !stage.runs[1].stops.is_empty() {
            stage.runs.swap_remove(0);
            return 1;
        }
        // Only behind, then: two ways to turn about, which cost as much as a move ahead and a turn.
        stage.runs[0].ways = 2;
        for cell in start.ray(case.heading).take_while(|&cell| case.is_free(cell)) {
            stage.add_run(case, levels, axis.crossing(), cell, top, 1);
        }
        2
    }
}
