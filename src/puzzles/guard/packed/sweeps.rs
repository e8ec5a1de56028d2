//! A large school whose route needs few detours, flooded a row at a time. The levels are those of
//! [`super::detours`], and each takes one sweep toward the entrance's row from either side.
//!
//! ```text
//! open    1 1 1 0 1 1 1 1      lowest bit first
//! seeds   0 1 0 0 0 1 0 0      from the row before, or from the level before
//! sum     1 0 0 1 1 0 0 0      the ones that the sum lost are the flood, eastward
//! ```
//!
//! A sweep takes every word near the two ends' rectangle, in the order of memory. That is quicker than
//! following the frontier through tiles, but it is paid again for every level.

use std::ops::Range;

use super::detours::walk;
use crate::grid::geometry::{Cell, Route};
use crate::grid::low_bits;
use crate::grid::tiles::reset_plane;
use crate::puzzles::guard::Case;

pub(super) enum Swept {
    Solved(Option<Route>),
    TooManyDetours,
}

#[derive(Default)]
pub(super) struct Sweeps {
    /// Cells reached at an even level, and at an odd one, with an empty row above and below. A
    /// watched cell is in both.
    reached: [Vec<u64>; 2],
    stride: usize,
    /// The words of each row that this level can reach.
    window: Range<usize>,
    /// That part of the row which is being flooded: where it may go, and where it has got to.
    open: Vec<u64>,
    cells: Vec<u64>,
}

impl Sweeps {
    #[inline(always)]
    pub fn solve(&mut self, case: &Case, most_detours: usize) -> Swept {
        self.prepare(case);
        let (entrance, classroom) = (case.entrance(), case.classroom());
        if self.has(0, entrance) || self.has(0, classroom) {
            return Swept::Solved(None);
        }
        for level in 0..=most_detours {
            // Each detour leads one cell further out of the rectangle that the two ends span.
            let span = |a: usize, b: usize| {
                a.min(b).saturating_sub(level)..(a.max(b) + level + 1).min(case.size().rows)
            };
            let cols = span(entrance.col, classroom.col);
            self.window = cols.start / 64..cols.end.div_ceil(64);
            let has_grown = self.sweep(case, span(entrance.row, classroom.row), level);
            if self.has(level % 2, entrance) {
                let holds = |parity: usize, cell: Cell| {
                    case.size().contains(cell)
                        && self.has(parity, cell)
                        && !self.has(1 - parity, cell)
                };
                return Swept::Solved(Some(walk(case, level, holds)));
            }
            if !has_grown {
                return Swept::Solved(None);
            }
        }
        Swept::TooManyDetours
    }

    #[inline(always)]
    fn locate(&self, cell: Cell) -> (usize, u64) {
        ((cell.row + 1) * self.stride + cell.col / 64, 1 << (cell.col % 64))
    }

    #[inline(always)]
    fn has(&self, parity: usize, cell: Cell) -> bool {
        let (word, bit) = self.locate(cell);
        self.reached[parity][word] & bit != 0
    }

    #[inline(always)]
    fn prepare(&mut self, case: &Case) {
        self.stride = case.layout.floor.stride();
        for plane in &mut self.reached {
            reset_plane(plane, (case.size().rows + 2) * self.stride, 0);
        }
        self.open.resize(self.stride, 0);
        self.cells.resize(self.stride, 0);
        for guard in &case.guards {
            let mut seen = guard.cell;
            while !case.is_wall(seen) {
                let (word, bit) = self.locate(seen);
                self.reached[0][word] |= bit;
                self.reached[1][word] |= bit;
                seen = seen.step(guard.heading);
            }
        }
    }

    /// Floods one level, which lies within `rows`. Says whether it has any cell.
    #[inline(always)]
    fn sweep(&mut self, case: &Case, rows: Range<usize>, level: usize) -> bool {
        let middle = case.entrance().row;
        let mut has_grown = false;
        for row in (rows.start..middle).chain((middle..rows.end).rev()) {
            if self.seed(case, row, level) {
                self.flood_toward(case.entrance().col - self.window.start * 64);
                let words =
                    &mut self.reached[level % 2][(row + 1) * self.stride..][self.window.clone()];
                for (word, cells) in words.iter_mut().zip(&self.cells) {
                    *word |= cells;
                }
                has_grown = true;
            }
        }
        has_grown
    }

    /// Finds where the level enters `row`, and says whether it does.
    #[inline(always)]
    fn seed(&mut self, case: &Case, row: usize, level: usize) -> bool {
        let (stride, first, width) = (self.stride, self.window.start, self.window.len());
        let three_rows = |parity: usize| {
            let words = &self.reached[parity][row * stride + first..];
            [&words[..width], &words[stride..][..width], &words[2 * stride..][..width]]
        };
        let (this, last) = (three_rows(level % 2), three_rows(1 - level % 2));
        let (floor, open, cells) = (
            &case.layout.floor.row(row)[first..][..width],
            &mut self.open[..width],
            &mut self.cells[..width],
        );
        // A step between rows is free if it leads toward the entrance's.
        let middle = case.entrance().row;
        let free_steps = [row <= middle, row >= middle].map(|is_free| if is_free { !0 } else { 0 });
        for index in 0..width {
            let beside = |line: usize, is_free: u64| {
                let (this, last) = (this[line][index], last[line][index]);
                (this ^ last) & (last | is_free)
            };
            open[index] = floor[index] & !(this[1][index] | last[1][index]);
            cells[index] = beside(0, free_steps[0]) | beside(2, free_steps[1]);
        }
        if level > 0 {
            let earlier =
                |index: usize| if index < width { last[1][index] & !this[1][index] } else { 0 };
            for (index, cells) in cells.iter_mut().enumerate() {
                let (west, here, east) =
                    (earlier(index.wrapping_sub(1)), earlier(index), earlier(index + 1));
                *cells |= west >> 63 | here << 1 | here >> 1 | east << 63;
            }
        } else if row == case.classroom().row {
            let col = case.classroom().col;
            cells[col / 64 - first] |= 1 << (col % 64);
        }
        let mut any = 0;
        for (cells, open) in cells.iter_mut().zip(&*open) {
            *cells &= open;
            any |= *cells;
        }
        any != 0
    }

    /// Spreads the row's cells toward `col` of the window, from both sides.
    #[inline(always)]
    fn flood_toward(&mut self, col: usize) {
        let (middle, bit) = (col / 64, col % 64);
        let mut carry = 0;
        for index in 0..=middle {
            let open = self.open[index] & if index == middle { low_bits(bit + 1) } else { !0 };
            let seeds = (self.cells[index] | carry) & open;
            let flooded = seeds | (open & !open.wrapping_add(seeds));
            self.cells[index] |= flooded;
            carry = flooded >> 63;
        }
        carry = 0;
        for index in (middle..self.window.len()).rev() {
            let open = self.open[index] & if index == middle { !low_bits(bit) } else { !0 };
            let (open, seeds) = (open.reverse_bits(), (self.cells[index] & open).reverse_bits());
            let seeds = seeds | (carry & open);
            let flooded = seeds | (open & !open.wrapping_add(seeds));
            self.cells[index] |= flooded.reverse_bits();
            carry = flooded >> 63;
        }
    }
}
