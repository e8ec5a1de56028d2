//! Searches of a grid that may have layers, which are kept one below the other. A flat grid is
//! searched a word at a time.

use super::flood::{self, Waves};
use super::geometry::{Cell, Heading, Size};
use super::tiles::Tiling;
use super::{BitGrid, ones};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stack {
    pub size: Size,
    /// The rows of one layer.
    pub height: usize,
}

/// A cell, with the fewest steps that lead to it.
pub(crate) type Reached = (usize, Cell);

impl Stack {
    pub fn flat(size: Size) -> Self {
        Self { size, height: size.rows }
    }

    pub fn is_flat(self) -> bool {
        self.height >= self.size.rows
    }

    /// The cells beside, above and below `cell`.
    pub fn neighbours(self, cell: Cell) -> impl Iterator<Item = Cell> {
        let Self { size, height } = self;
        let beside = Heading::ALL.map(|heading| cell.step(heading)).into_iter();
        let beside = beside.filter(move |next| next.row / height == cell.row / height);
        let rows = [cell.row.wrapping_sub(height), cell.row + height];
        beside
            .chain(rows.map(|row| Cell::new(row, cell.col)))
            .filter(move |&next| size.contains(next))
    }

    /// Lists the `starts` and the open cells that they lead to, the nearest first.
    pub fn by_distance(self, floor: &BitGrid, starts: &[Cell]) -> Vec<Reached> {
        if !self.is_flat() {
            return self.search_cell_by_cell(floor, starts);
        }
        let (mut waves, mut reached) = (Waves::new(floor, starts), Vec::new());
        for steps in 0.. {
            for &(tile, cells) in &waves.front {
                reached.extend(ones(cells).map(|place| (steps, waves.tiling.cell(tile, place))));
            }
            if !waves.advance() {
                break;
            }
        }
        reached
    }

    fn search_cell_by_cell(self, floor: &BitGrid, starts: &[Cell]) -> Vec<Reached> {
        let mut unseen = floor.clone();
        starts.iter().for_each(|&start| unseen.set(start, false));
        let mut reached = Vec::from_iter(starts.iter().map(|&start| (0, start)));
        let mut done = 0;
        while let Some(&(steps, cell)) = reached.get(done) {
            for next in self.neighbours(cell) {
                if unseen.is_open(next) {
                    unseen.set(next, false);
                    reached.push((steps + 1, next));
                }
            }
            done += 1;
        }
        reached
    }

    /// Gives a cell of `wanted` that is as far from the nearest of `starts` as any that they lead to.
    pub fn farthest(self, floor: &BitGrid, starts: &[Cell], wanted: &BitGrid) -> Option<Reached> {
        if !self.is_flat() {
            let reached = self.search_cell_by_cell(floor, starts);
            return reached.into_iter().rfind(|&(_, cell)| wanted.is_open(cell));
        }
        let (mut waves, mut wanted_tiles) = (Waves::new(floor, starts), Vec::new());
        Tiling::pack(wanted, &mut wanted_tiles);
        let mut farthest = None;
        for steps in 0.. {
            let mut found =
                waves.front.iter().map(|&(tile, cells)| (tile, cells & wanted_tiles[tile]));
            if let Some(found) = found.rfind(|&(_, cells)| cells != 0) {
                farthest = Some((steps, found));
            }
            if !waves.advance() {
                break;
            }
        }
        farthest
            .map(|(steps, (tile, cells))| (steps, waves.tiling.cell(tile, cells.ilog2() as usize)))
    }

    pub fn steps_between(self, floor: &BitGrid, start: Cell, goal: Cell) -> Option<usize> {
        let wanted = BitGrid::of_cells(self.size, [goal]);
        self.farthest(floor, &[start], &wanted).map(|(steps, _)| steps)
    }

    pub fn reachable(self, floor: &BitGrid, start: Cell) -> BitGrid {
        if self.is_flat() || !floor.is_open(start) {
            return flood::reachable(floor, start);
        }
        let reached = self.search_cell_by_cell(floor, &[start]);
        BitGrid::of_cells(self.size, reached.into_iter().map(|(_, cell)| cell))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::layouts::scattered;
    use crate::grid::rng::Rng;

    #[test]
    fn searches_by_words_find_what_a_queue_does() {
        let in_order = |mut reached: Vec<Reached>| {
            reached.sort_by_key(|&(steps, cell)| (steps, cell.row, cell.col));
            reached
        };
        for seed in 0..200 {
            let rng = &mut Rng::new(seed, "flood", 0);
            let size = Size::new(rng.pick(&[1, 8, 9, 20]), rng.pick(&[2, 7, 63, 64, 65, 128, 200]));
            let (stack, percent) = (Stack::flat(size), rng.pick(&[0, 25, 40]));
            let (mut floor, wanted) = (scattered(rng, size, percent), scattered(rng, size, 90));
            let start = rng.cell(size);
            let starts = &[start, rng.other_cell(size, start)][..rng.within(1..=2)];
            let plain = stack.search_cell_by_cell(&floor, starts);
            assert_eq!(in_order(stack.by_distance(&floor, starts)), in_order(plain.clone()));

            let last = plain.iter().rfind(|&&(_, cell)| wanted.is_open(cell));
            let farthest = stack.farthest(&floor, starts, &wanted);
            assert_eq!(farthest.map(|found| found.0), last.map(|found| found.0));
            assert!(farthest.is_none_or(|found| plain.contains(&found) && wanted.is_open(found.1)));

            floor.set(start, true);
            let (reached, plain) =
                (stack.reachable(&floor, start), stack.search_cell_by_cell(&floor, &[start]));
            assert_eq!(reached.count_open(), plain.len());
            assert!(plain.iter().all(|&(_, cell)| reached.is_open(cell)));
        }
    }
}
