//! Grids in layers, which are kept one below the other in a single grid.

use std::collections::VecDeque;

use super::BitGrid;
use super::flood::{self, UNREACHED};
use super::geometry::{Cell, Heading, Size};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stack {
    pub size: Size,
    /// The rows of one layer.
    pub height: usize,
}

impl Stack {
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

    /// As [`flood::distances`], with steps up and down too.
    pub fn distances(self, floor: &BitGrid, starts: &[Cell]) -> Vec<u32> {
        if self.is_flat() {
            return flood::distances(floor, starts);
        }
        let mut steps = vec![UNREACHED; self.size.area()];
        starts.iter().for_each(|&start| steps[self.size.index(start)] = 0);
        let mut queue: VecDeque<Cell> = starts.iter().copied().collect();
        while let Some(cell) = queue.pop_front() {
            for next in self.neighbours(cell).filter(|&next| floor.is_open(next)) {
                if steps[self.size.index(next)] == UNREACHED {
                    steps[self.size.index(next)] = steps[self.size.index(cell)] + 1;
                    queue.push_back(next);
                }
            }
        }
        steps
    }

    pub fn reachable(self, floor: &BitGrid, start: Cell) -> BitGrid {
        if self.is_flat() || !floor.is_open(start) {
            return flood::reachable(floor, start);
        }
        let mut reached = BitGrid::closed(self.size);
        for (cell, steps) in self.size.cells().zip(self.distances(floor, &[start])) {
            reached.set(cell, steps != UNREACHED);
        }
        reached
    }
}
