//! A large school in 8x8 tiles, searched backward by number of detours (Hadlock's method).
//!
//! A route's length is the city-block distance plus two for each step away from its target. So
//! steps toward the entrance are free, and a tile floods them all at once; any other step seeds
//! the next level.
//!
//! ```text
//! C 0 X 2 2 2      Each cell's level. The flood runs east and south, toward E;
//! X 0 X 1 X 2      every step north costs a level.
//! 1 0 0 0 X E
//! ```
//!
//! Neighbours differ by at most one level, so a level's parity is enough for the walk forward.

use crate::grid::geometry::{Cell, Heading, Route};
use crate::grid::low_bits;
use crate::grid::tiles::{TileQueue, Tiling, WEST_EDGE, reset_plane, step_across, step_within};
use crate::puzzles::guard::{Case, PREFERENCE};

#[derive(Default)]
pub(super) struct Detours {
    tiling: Tiling,
    unseen: Vec<u64>,
    /// Cells reached at an even level, and at an odd one.
    reached: [Vec<u64>; 2],
    queue: TileQueue,
    /// The tiles that this level reached.
    touched: Vec<u32>,
    /// For each column of tiles, the cells from which east, and west, is toward the entrance; and
    /// for each row of tiles, south and north.
    toward: [Vec<[u64; 2]>; 2],
}

impl Detours {
    #[inline(always)]
    pub fn solve(&mut self, case: &Case) -> Option<Route> {
        self.prepare(case);
        let (entrance, classroom) = (case.entrance(), case.classroom());
        if !self.tiling.holds(&self.unseen, entrance) {
            return None;
        }
        let (tile, bit) = self.tiling.locate(classroom);
        self.queue.push(tile, bit);
        for level in 0.. {
            self.flood(level % 2);
            if !self.tiling.holds(&self.unseen, entrance) {
                let holds = |parity: usize, cell| self.tiling.holds(&self.reached[parity], cell);
                return Some(walk(case, level, holds));
            }
            if self.touched.is_empty() {
                break;
            }
            self.seed_detours(level % 2);
        }
        None
    }

    #[inline(always)]
    fn prepare(&mut self, case: &Case) {
        self.tiling = Tiling::pack(&case.layout.floor, &mut self.unseen);
        for guard in &case.guards {
            let mut seen = guard.cell;
            while !case.is_wall(seen) {
                let (tile, bit) = self.tiling.locate(seen);
                self.unseen[tile] &= !bit;
                seen = seen.step(guard.heading);
            }
        }
        let tiles = self.unseen.len();
        self.queue.prepare(tiles);
        for plane in &mut self.reached {
            reset_plane(plane, tiles, 0);
        }
        // How many of a tile's eight lines come before line `target`; tile 0 is the border.
        let before = |tile: usize, target: usize| (target + 8).saturating_sub(tile * 8).min(8);
        let Cell { row, col } = case.entrance();
        let columns = |count: usize| WEST_EDGE * low_bits(count);
        self.toward[0].clear();
        self.toward[0].extend(
            (0..self.tiling.width)
                .map(|tile| [columns(before(tile, col)), !columns(before(tile, col + 1))]),
        );
        self.toward[1].clear();
        self.toward[1].extend(
            (0..=tiles / self.tiling.width).map(|tile| {
                [low_bits(8 * before(tile, row)), !low_bits(8 * before(tile, row + 1))]
            }),
        );
    }

    /// Takes every free step from the cells in the queue.
    #[inline(always)]
    fn flood(&mut self, parity: usize) {
        self.touched.clear();
        let width = self.tiling.width as u32;
        while let Some((tile, seeds)) = self.queue.pop() {
            let open = self.unseen[tile];
            let mut cells = seeds & open;
            let [east, west] = self.toward[0][(tile as u32 % width) as usize];
            let [south, north] = self.toward[1][(tile as u32 / width) as usize];
            let free = [
                (Heading::North, north),
                (Heading::East, east),
                (Heading::South, south),
                (Heading::West, west),
            ];
            let [from_south, from_west, from_north, from_east] =
                free.map(|(heading, from)| step_within(from, heading) & open);
            loop {
                let before = cells;
                // Testing after every step would cost more in wrong guesses than it saves.
                for _ in 0..3 {
                    cells |= (cells << 1 & from_west) | (cells >> 1 & from_east);
                    cells |= (cells << 8 & from_north) | (cells >> 8 & from_south);
                }
                if cells == before {
                    break;
                }
            }
            self.unseen[tile] = open & !cells;
            self.reached[parity][tile] |= cells;
            self.touched.push(tile as u32);
            for (heading, from) in free {
                let next = self.tiling.neighbour(tile, heading);
                self.queue.push(next, step_across(cells & from, heading) & self.unseen[next]);
            }
        }
    }

    /// Queues every unseen neighbour of the last level. Earlier levels have none left.
    #[inline(always)]
    fn seed_detours(&mut self, parity: usize) {
        for &tile in &self.touched {
            let (tile, mut within) = (tile as usize, 0);
            let cells = self.reached[parity][tile];
            for heading in Heading::ALL {
                within |= step_within(cells, heading);
                let next = self.tiling.neighbour(tile, heading);
                self.queue.push(next, step_across(cells, heading) & self.unseen[next]);
            }
            self.queue.push(tile, within & self.unseen[tile]);
        }
    }
}

/// The preferred route from an entrance at `level`. `holds` says whether a cell, which may be one
/// step off the grid, was reached at a level of the given parity.
#[inline(always)]
pub(super) fn walk(case: &Case, mut level: usize, holds: impl Fn(usize, Cell) -> bool) -> Route {
    let (entrance, classroom) = (case.entrance(), case.classroom());
    let distance = |cell: Cell| cell.row.abs_diff(entrance.row) + cell.col.abs_diff(entrance.col);
    let mut here = entrance;
    Route::filled(distance(classroom) + 2 * level, |steps| {
        for step in steps {
            let inward = [
                here.row > entrance.row,
                here.col > entrance.col,
                here.row < entrance.row,
                here.col < entrance.col,
            ];
            for (heading, undoes_detour) in PREFERENCE.into_iter().zip(inward) {
                let next_level = level.wrapping_sub(usize::from(undoes_detour));
                if holds(next_level % 2, here.step(heading)) {
                    (*step, here, level) = (heading, here.step(heading), next_level);
                    break;
                }
            }
        }
    })
}
