//! What can be reached by steps north, east, south and west.

use super::BitGrid;
use super::geometry::{Cell, Heading};
use super::tiles::{Tiling, step_across, step_within};

/// The cells of `open` that lie in the same runs of ones as `seeds`, which are among them.
///
/// ```text
/// open    0 1 1 1 1 0 1 1      lowest bit first
/// seeds   0 0 1 0 0 0 0 0      adding them carries to the end of the run,
/// sum     0 1 0 0 0 1 1 1      and the mirror image does the same the other way
/// ```
fn fill_runs(seeds: u64, open: u64) -> u64 {
    let upward = |seeds: u64, open: u64| seeds | open & !open.wrapping_add(seeds);
    upward(seeds, open) | upward(seeds.reverse_bits(), open.reverse_bits()).reverse_bits()
}

/// The open cells that are linked to `start`, found 64 at a time. None are if it is closed.
pub(crate) fn reachable(floor: &BitGrid, start: Cell) -> BitGrid {
    let mut reached = BitGrid::closed(floor.size());
    if !floor.is_open(start) {
        return reached;
    }
    let mut waiting = vec![(start.row, start.col / 64, 1_u64 << (start.col % 64))];
    while let Some((row, word, seeds)) = waiting.pop() {
        if row >= floor.size().rows || word >= floor.stride() {
            continue;
        }
        let unseen = floor.row(row)[word] & !reached.row(row)[word];
        let fresh = fill_runs(seeds & unseen, unseen);
        if fresh == 0 {
            continue;
        }
        reached.row_mut(row)[word] |= fresh;
        waiting.push((row.wrapping_sub(1), word, fresh));
        waiting.push((row + 1, word, fresh));
        waiting.push((row, word.wrapping_sub(1), fresh << 63));
        waiting.push((row, word + 1, fresh >> 63));
    }
    reached
}

/// A breadth-first search in 8x8 tiles. A wave is the cells that are equally far from the starts,
/// and all its cells in one tile step at once.
///
/// ```text
/// . . 2 . . . . . | .      next = (wave << 1 | wave >> 1 | wave << 8 | wave >> 8) & unseen
/// . 2 1 2 . . # 2 | .
/// 2 1 0 # . . . 1 | 2      What steps over an edge joins the next tile's part of the wave.
/// ```
pub(crate) struct Waves {
    pub tiling: Tiling,
    unseen: Vec<u64>,
    /// These are the tiles of this wave, each with its cells. A tile may come more than once.
    pub front: Vec<(usize, u64)>,
    /// The next wave is built here.
    next: Vec<(usize, u64)>,
    /// For each tile, this has its cells in the next wave while those are being joined.
    joined: Vec<u64>,
}

impl Waves {
    /// The first wave is the `starts`, which need not be open.
    pub fn new(floor: &BitGrid, starts: &[Cell]) -> Self {
        let mut unseen = Vec::new();
        let tiling = Tiling::pack(floor, &mut unseen);
        let front = Vec::from_iter(starts.iter().map(|&start| tiling.locate(start)));
        front.iter().for_each(|&(tile, cell)| unseen[tile] &= !cell);
        Self { tiling, joined: vec![0; unseen.len()], unseen, front, next: Vec::new() }
    }

    /// Moves on to the next wave, and says whether it has any cell.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        /// In a corridor, joining the parts of a tile costs more than it saves.
        const THIN: usize = 4;
        let Self { tiling, unseen, front, next, joined } = self;
        let mut reach = |tile: usize, cells: u64| {
            if cells != 0 && cells & unseen[tile] != 0 {
                next.push((tile, cells & unseen[tile]));
                unseen[tile] &= !cells;
            }
        };
        for &(tile, cells) in &*front {
            let within = Heading::ALL.map(|heading| step_within(cells, heading));
            reach(tile, within[0] | within[1] | within[2] | within[3]);
            for heading in Heading::ALL {
                reach(tiling.neighbour(tile, heading), step_across(cells, heading));
            }
        }
        if next.len() > THIN {
            next.iter().for_each(|&(tile, cells)| joined[tile] |= cells);
            next.retain_mut(|(tile, cells)| {
                *cells = std::mem::take(&mut joined[*tile]);
                *cells != 0
            });
        }
        std::mem::swap(front, next);
        next.clear();
        !front.is_empty()
    }
}
