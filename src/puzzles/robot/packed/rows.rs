//! Floods a grid of up to 128x128 with one register per row, which holds the row and its mirror
//! image. Adding a seed to a run of ones carries to the run's end, so one addition slides every
//! seed east in one half and west in the other:
//!
//! ```text
//! free   0 1 1 1 1 1 0 1 1      lowest bit first
//! seed   0 0 0 1 0 0 0 0 0
//! sum    0 1 1 0 0 0 1 1 1      the ones that the sum lost are the slide
//! ```
//!
//! North and south are a sweep each over the rows that the frontier spans.

use std::ops::Range;

use super::count::{Flooded, Levels};
use crate::grid::geometry::{Axis, Cell};
use crate::puzzles::robot::Case;
use crate::simd::{Simd, Vector};

pub(super) const MAX_SIDE: usize = 128;

/// A row in the first two words, and its mirror image in the last two.
type Bits = [u64; 4];
/// A row alone.
type Plain = [u64; 2];

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Row {
    unseen: Bits,
    frontier: Bits,
    /// What the sweep south found, for the sweep north to finish.
    slid: Bits,
    by_level: [Plain; 3],
    free: Plain,
}

#[derive(Default)]
pub(super) struct Rows {
    /// With an empty row above the grid and one below.
    rows: Vec<Row>,
}

#[inline(always)]
fn with_mirror<V: Vector>(bits: V) -> V {
    bits | bits.mirror_halves().swap_halves()
}

/// The cells of `unseen` that `seeds` reach by sliding east in one half, and west in the other.
#[inline(always)]
fn slide_sideways<V: Vector>(seeds: V, unseen: V) -> V {
    let sum = (unseen | seeds).add_words(seeds);
    let sum = sum.add_words((unseen.without(sum) | seeds).carries());
    unseen.without(sum)
}

#[inline(always)]
fn plain(bits: Bits) -> Plain {
    [bits[0], bits[1]]
}

#[inline(always)]
fn wide(bits: Plain) -> u128 {
    u128::from(bits[0]) | u128::from(bits[1]) << 64
}

/// The run of `free` through `col`: its columns, and its bits.
#[inline(always)]
fn run_in_row(free: Plain, col: usize) -> (Range<usize>, u128) {
    let east = (wide(free) >> col).trailing_ones() as usize;
    let west = (wide(free) << (127 - col)).leading_ones() as usize;
    let first = col + 1 - west;
    (first..col + east, u128::MAX >> (129 - west - east) << first)
}

/// The cells that one move from the start can end on.
struct FirstMoves {
    start: Cell,
    in_row: u128,
    /// As indices of [`Rows::rows`].
    in_column: Range<usize>,
}

impl FirstMoves {
    #[inline(always)]
    fn new(rows: &[Row], start: Cell) -> Self {
        let is_free = |row: &&Row| row.free[start.col / 64 % 2] >> (start.col % 64) & 1 == 1;
        let (above, below) = rows.split_at(start.row + 1);
        let top = above.len() - above.iter().rev().take_while(is_free).count();
        let end = above.len() + below.iter().take_while(is_free).count();
        Self { start, in_row: run_in_row(below[0].free, start.col).1, in_column: top..end }
    }

    /// `active` has every row of the frontier.
    #[inline(always)]
    fn reach_frontier(&self, rows: &[Row], active: Range<usize>) -> bool {
        let shared = self.in_column.start.max(active.start)..self.in_column.end.min(active.end);
        let word = self.start.col / 64 % 2;
        let column = rows
            .get(shared)
            .unwrap_or_default()
            .iter()
            .fold(0, |bits, row| bits | row.frontier[word]);
        column >> (self.start.col % 64) & 1 == 1
            || wide(plain(rows[self.start.row + 1].frontier)) & self.in_row != 0
    }
}

impl Rows {
    #[inline(always)]
    pub fn flood<S: Simd>(
        &mut self,
        simd: S,
        case: &Case,
        sweeps_per_row: usize,
    ) -> Flooded<usize> {
        let (floor, start, goal) = (&case.layout.floor, case.start(), case.destination());
        let count = floor.size().rows;
        self.rows.resize(self.rows.len().max(count + 2), Row::default());
        let rows = &mut self.rows[..count + 2];
        let second_word = simd.words([!0, if floor.stride() > 1 { !0 } else { 0 }, 0, 0]);
        for (index, row) in rows[1..=count].iter_mut().enumerate() {
            let words =
                floor.words()[index * floor.stride()..].first_chunk().copied().unwrap_or_default();
            let free = with_mirror(simd.words(words) & second_word).to_words();
            (row.free, row.unseen, row.frontier, row.by_level) =
                (plain(free), free, [0; 4], [[0; 2]; 3]);
        }
        rows[count + 1] = Row::default();
        let seed = 1_u128 << goal.col;
        let seed = with_mirror(simd.words([seed as u64, (seed >> 64) as u64, 0, 0]));
        let row = &mut rows[goal.row + 1];
        (row.frontier, row.by_level[0], row.unseen) = (
            seed.to_words(),
            plain(seed.to_words()),
            simd.words(row.unseen).without(seed).to_words(),
        );

        let (mut top, mut bottom) = (goal.row + 1, goal.row + 1);
        let mut budget = sweeps_per_row.saturating_mul(count);
        let first_moves = FirstMoves::new(rows, start);
        for level in 1.. {
            // The last sweep would be the widest, and the count has no use for it.
            if first_moves.reach_frontier(rows, top..bottom + 1) {
                return Flooded::Reached(level);
            }
            (top, bottom) = sweep(simd, rows, top, bottom, level % 3);
            let Some(left) = budget.checked_sub(bottom - top + 8) else { break };
            budget = left;
            let is_active = |row: &Row| simd.words(row.frontier).any();
            let Some(first) = rows[top..=bottom].iter().position(is_active) else {
                return Flooded::Exhausted;
            };
            bottom = top + rows[top..=bottom].iter().rposition(is_active).unwrap_or(first);
            top += first;
        }
        Flooded::GaveUp
    }
}

/// Replaces the frontier, which spans rows `top..=bottom`, by the next, and gives the rows swept.
#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    rows: &mut [Row],
    mut top: usize,
    mut bottom: usize,
    plane: usize,
) -> (usize, usize) {
    let mut falling = simd.splat(0);
    for row in &mut rows[top..=bottom] {
        let (unseen, frontier) = (simd.words(row.unseen), simd.words(row.frontier));
        falling = falling & unseen;
        row.slid = (slide_sideways(frontier, unseen) | falling).to_words();
        falling = falling | frontier;
    }
    let mut rising = simd.splat(0);
    for row in rows[top..=bottom].iter_mut().rev() {
        rising = rising & simd.words(row.unseen);
        let fresh = rising | with_mirror(simd.words(row.slid));
        rising = rising | simd.words(row.frontier);
        row.reach(simd, fresh, plane);
    }
    // Beyond the frontier's rows only the vertical slides go on, and the empty rows stop them.
    while falling.any() {
        bottom += 1;
        falling = falling & simd.words(rows[bottom].unseen);
        rows[bottom].reach(simd, falling, plane);
    }
    while rising.any() {
        top -= 1;
        rising = rising & simd.words(rows[top].unseen);
        rows[top].reach(simd, rising, plane);
    }
    (top, bottom)
}

impl Row {
    #[inline(always)]
    fn reach<S: Simd>(&mut self, simd: S, fresh: S::Vector, plane: usize) {
        self.frontier = fresh.to_words();
        self.unseen = simd.words(self.unseen).without(fresh).to_words();
        let [low, high] = self.by_level[plane];
        self.by_level[plane] = plain((simd.words([low, high, 0, 0]) | fresh).to_words());
    }
}

impl Levels for Rows {
    #[inline(always)]
    fn holds(&self, level: usize, cell: Cell) -> bool {
        self.rows[cell.row + 1].by_level[level % 3][cell.col / 64] >> (cell.col % 64) & 1 == 1
    }

    #[inline(always)]
    fn scan(&self, _: &Case, axis: Axis, cell: Cell, level: usize, stops: &mut Vec<u16>) -> usize {
        let plane = level % 3;
        // Some places are written in vain, which saves a wrong guess at each.
        let first = stops.len();
        stops.extend_from_slice(&[0; MAX_SIDE]);
        let room: &mut [u16; MAX_SIDE] = stops.last_chunk_mut().expect("it has just been added");
        let (count, end) = match axis {
            Axis::Row => self.scan_row(cell, plane, room),
            Axis::Column => self.scan_column(cell, plane, room),
        };
        stops.truncate(first + count);
        end
    }
}

impl Rows {
    /// Gives the number of stops, and the place after the run's end.
    #[inline(always)]
    fn scan_row(&self, cell: Cell, plane: usize, stops: &mut [u16; MAX_SIDE]) -> (usize, usize) {
        const USUAL_STOPS: usize = 4;
        let row = &self.rows[cell.row + 1];
        let (run, bits) = run_in_row(row.free, cell.col);
        let mut left = wide(row.by_level[plane]) & bits;
        let count = left.count_ones() as usize;
        for some in stops.as_chunks_mut::<USUAL_STOPS>().0 {
            for stop in some {
                *stop = left.trailing_zeros() as u16;
                left &= left.wrapping_sub(1);
            }
            if left == 0 {
                break;
            }
        }
        (count, run.end)
    }

    #[inline(always)]
    fn scan_column(&self, cell: Cell, plane: usize, stops: &mut [u16; MAX_SIDE]) -> (usize, usize) {
        let (word, bit) = (cell.col / 64 % 2, cell.col % 64);
        let (mut count, mut index) = (0, 0);
        for step in [-1, 1] {
            index = (cell.row + 1).wrapping_add_signed(step);
            while self.rows[index].free[word] >> bit & 1 == 1 {
                stops[count % MAX_SIDE] = (index - 1) as u16;
                count += (self.rows[index].by_level[plane][word] >> bit & 1) as usize;
                index = index.wrapping_add_signed(step);
            }
        }
        (count, index - 1)
    }
}
