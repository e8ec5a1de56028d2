//! Floods a grid of any size in 8x8 tiles, visiting only those that the frontier touches.
//!
//! ```text
//! . . * . . | . . * .      All frontier cells F of a tile slide at once, by a Kogge-Stone fill,
//! * F > > > | > > > *      and whatever reaches the tile's edge slides on in the next.
//! . v . * F | > * . .
//! ```

use super::count::{Flooded, Levels};
use crate::grid::geometry::{Cell, Heading};
use crate::grid::tiles::{TileQueue, Tiling, reset_plane, slide, step_across};
use crate::puzzles::robot::Case;

#[derive(Default)]
pub(super) struct Tiles {
    tiling: Tiling,
    unseen: Vec<u64>,
    by_level: Vec<[u64; 3]>,
    frontier: Vec<(usize, u64)>,
    /// The next level. It stays in `unseen` until it is whole, since slides pass through it.
    reached: TileQueue,
}

impl Tiles {
    #[inline(always)]
    pub fn flood(&mut self, case: &Case) -> Flooded<usize> {
        self.tiling = Tiling::pack(&case.layout.floor, &mut self.unseen);
        reset_plane(&mut self.by_level, self.unseen.len(), [0; 3]);
        self.reached.prepare(self.unseen.len());
        let (tile, bit) = self.tiling.locate(case.destination());
        self.reached.push(tile, bit);
        let mut level = 0;
        loop {
            self.frontier.clear();
            while let Some((tile, cells)) = self.reached.pop() {
                self.unseen[tile] &= !cells;
                self.by_level[tile][level % 3] |= cells;
                self.frontier.push((tile, cells));
            }
            if !self.tiling.holds(&self.unseen, case.start()) {
                return Flooded::Reached(level);
            }
            if self.frontier.is_empty() {
                return Flooded::Exhausted;
            }
            for index in 0..self.frontier.len() {
                let (tile, cells) = self.frontier[index];
                let within = self.slide_from(tile, cells, Heading::North)
                    | self.slide_from(tile, cells, Heading::East)
                    | self.slide_from(tile, cells, Heading::South)
                    | self.slide_from(tile, cells, Heading::West);
                self.reached.push(tile, within ^ cells);
            }
            level += 1;
        }
    }

    /// Queues what `cells` reach in other tiles, and gives what they reach in their own.
    #[inline(always)]
    fn slide_from(&mut self, mut tile: usize, cells: u64, heading: Heading) -> u64 {
        let within = slide(cells, self.unseen[tile], heading);
        let mut sliding = within;
        loop {
            tile = self.tiling.neighbour(tile, heading);
            let entering = step_across(sliding, heading) & self.unseen[tile];
            if entering == 0 {
                return within;
            }
            sliding = slide(entering, self.unseen[tile], heading);
            self.reached.push(tile, sliding);
        }
    }
}

impl Levels for Tiles {
    #[inline(always)]
    fn holds(&self, level: usize, cell: Cell) -> bool {
        let (tile, bit) = self.tiling.locate(cell);
        self.by_level[tile][level % 3] & bit != 0
    }
}
