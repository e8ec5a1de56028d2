//! A grid cut into 8x8 tiles of one word each, for searches whose frontier is a thin ring.
//!
//! ```text
//!  0  1  2  3  4  5  6  7      east  is << 1, within a byte
//!  8  9 10 11 12 13 14 15      south is << 8
//!  .  .  .  .  .  .  .  .
//! 56 57 58 59 60 61 62 63
//! ```
//!
//! A border of empty tiles surrounds the grid, so every real tile has four neighbours.

use super::{BitGrid, transpose};
use crate::grid::geometry::{Cell, Heading};

pub(crate) const WEST_EDGE: u64 = 0x0101_0101_0101_0101;
pub(crate) const EAST_EDGE: u64 = WEST_EDGE << 7;

/// Where each cell's tile is in a plane of words.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tiling {
    /// Tiles per row, the border included.
    pub width: usize,
}

impl Tiling {
    /// Fills `plane` with the open cells of `grid`.
    #[inline(always)]
    pub fn pack(grid: &BitGrid, plane: &mut Vec<u64>) -> Self {
        let size = grid.size();
        let width = grid.stride() * 8 + 1;
        plane.clear();
        plane.resize((size.rows.div_ceil(8) + 2) * width + 1, 0);
        for top in (0..size.rows).step_by(8) {
            let tiles = plane[(top / 8 + 1) * width + 1..][..width - 1].as_chunks_mut::<8>().0;
            for (index, eight) in tiles.iter_mut().enumerate() {
                for (slot, row) in eight.iter_mut().zip(top..size.rows) {
                    *slot = grid.words()[row * grid.stride() + index];
                }
                transpose(eight);
            }
        }
        Self { width }
    }

    /// The tile that holds `cell`, and its bit. A cell one step off the grid is in the border.
    #[inline(always)]
    pub fn locate(self, cell: Cell) -> (usize, u64) {
        let (row, col) = (cell.row.wrapping_add(8), cell.col.wrapping_add(8));
        (row / 8 * self.width + col / 8, 1 << (row % 8 * 8 + col % 8))
    }

    /// Gives the cell of the bit at `place` in a tile that is not of the border.
    #[inline(always)]
    pub fn cell(self, tile: usize, place: usize) -> Cell {
        Cell::new((tile / self.width - 1) * 8 + place / 8, (tile % self.width - 1) * 8 + place % 8)
    }

    #[inline(always)]
    pub fn holds(self, plane: &[u64], cell: Cell) -> bool {
        let (tile, bit) = self.locate(cell);
        plane[tile] & bit != 0
    }

    #[inline(always)]
    pub fn neighbour(self, tile: usize, heading: Heading) -> usize {
        tile.wrapping_add_signed(heading.offset(self.width))
    }
}

/// Makes `plane` all zeros. A new one comes zeroed from the system, and so costs only the pages
/// that a search goes on to touch.
pub(crate) fn reset_plane<T: Copy>(plane: &mut Vec<T>, tiles: usize, zero: T) {
    if plane.capacity() < tiles {
        *plane = vec![zero; tiles];
    } else {
        plane.clear();
        plane.resize(tiles, zero);
    }
}

/// Steps every cell along `heading`, keeping those that stay in the tile.
#[inline(always)]
pub(crate) fn step_within(cells: u64, heading: Heading) -> u64 {
    match heading {
        Heading::North => cells >> 8,
        Heading::East => cells << 1 & !WEST_EDGE,
        Heading::South => cells << 8,
        Heading::West => cells >> 1 & !EAST_EDGE,
    }
}

/// Steps every cell along `heading`, keeping those that land in the next tile.
#[inline(always)]
pub(crate) fn step_across(cells: u64, heading: Heading) -> u64 {
    match heading {
        Heading::North => cells << 56,
        Heading::East => cells >> 7 & WEST_EDGE,
        Heading::South => cells >> 56,
        Heading::West => cells << 7 & EAST_EDGE,
    }
}

/// `cells`, and all of `open` that they reach by sliding along `heading`: a Kogge-Stone fill.
#[inline(always)]
pub(crate) fn slide(mut cells: u64, open: u64, heading: Heading) -> u64 {
    let shifted = |word: u64, steps: u32| match heading {
        Heading::North => word >> (8 * steps),
        Heading::East => word << steps,
        Heading::South => word << (8 * steps),
        Heading::West => word >> steps,
    };
    let mut passable = open & step_within(!0, heading);
    for steps in [1, 2, 4] {
        cells |= passable & shifted(cells, steps);
        passable &= shifted(passable, steps);
    }
    cells
}

/// Tiles that have cells waiting, first in first out. Cells for a queued tile join its entry.
#[derive(Default)]
pub(crate) struct TileQueue {
    waiting: Vec<u64>,
    /// A ring whose length is a power of two, with room for every tile.
    ring: Vec<u32>,
    head: usize,
    tail: usize,
}

impl TileQueue {
    /// Readies the queue for a plane of `tiles`. A drained queue has nothing to clear.
    pub fn prepare(&mut self, tiles: usize) {
        while self.pop().is_some() {}
        if self.waiting.len() < tiles {
            self.waiting = vec![0; tiles];
            self.ring = vec![0; (tiles + 1).next_power_of_two()];
        }
    }

    /// Adds `cells`, which may be none, without a branch.
    #[inline(always)]
    pub fn push(&mut self, tile: usize, cells: u64) {
        let before = self.waiting[tile];
        self.waiting[tile] = before | cells;
        let slot = self.tail & (self.ring.len() - 1);
        self.ring[slot] = tile as u32;
        self.tail += usize::from((before == 0) & (cells != 0));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(usize, u64)> {
        if self.head == self.tail {
            (self.head, self.tail) = (0, 0);
            return None;
        }
        let tile = self.ring[self.head & (self.ring.len() - 1)] as usize;
        self.head += 1;
        Some((tile, std::mem::take(&mut self.waiting[tile])))
    }
}
