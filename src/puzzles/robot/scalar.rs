//! Breadth-first search over runs, the longest straight stretches of free cells, on one bordered
//! array of bytes. Each run is walked once and keeps one running sum, so time is linear in cells.

use super::first_move::Shortest;
use super::{Case, MODULUS, Programs, Robot};
use crate::grid::geometry::{Cell, Heading};
use crate::problem::Solver;

const CRATER: u8 = 0;
/// Stops a walk as a crater does, and marks the run as a first move.
const START: u8 = 1;
const DONE: u8 = 2;
const UNSEEN: u8 = 3;
/// Reached along one axis and yet to be left along the other; plus the parity of its level.
const WAITING: u8 = 4;

#[derive(Default)]
pub(crate) struct Scalar {
    cells: Vec<u8>,
    ways: Vec<u32>,
    /// A cell's place times two, plus 1 if it is to be left along its column.
    queue: Vec<u32>,
}

struct Search<'a> {
    cells: &'a mut [u8],
    ways: &'a mut [u32],
    queue: &'a mut [u32],
    tail: usize,
    width: usize,
    shortest: Shortest,
}

impl Search<'_> {
    /// Walks the run through `place`: sums the ways of its cells of this level, and hands the sum
    /// to its unseen cells.
    #[inline(always)]
    fn leave(&mut self, place: usize, vertical: bool, level: u32) {
        let (along, across) = if vertical { (self.width, 1) } else { (1, self.width) };
        let (this_level, next_level) = (WAITING + level as u8 % 2, WAITING + 1 - level as u8 % 2);
        let (first_new, mut sum) = (self.tail, self.ways[place]);
        self.cells[place] = DONE;
        let mut meets_start = [false; 2];
        for (step, meets_start) in [along, along.wrapping_neg()].into_iter().zip(&mut meets_start) {
            let mut here = place.wrapping_add(step);
            while let state @ DONE.. = self.cells[here] {
                sum += self.ways[here] * u32::from(state == this_level);
                // A cell between two craters leads nowhere new.
                let leads_on = (state == UNSEEN)
                    & (self.cells[here + across] | self.cells[here - across] != CRATER);
                self.cells[here] = if leads_on { next_level } else { DONE };
                self.queue[self.tail] = here as u32 * 2 + u32::from(!vertical);
                self.tail += usize::from(leads_on);
                here = here.wrapping_add(step);
            }
            *meets_start = self.cells[here] == START;
        }
        // 4,096 cells of less than a million each fit 32 bits.
        sum %= MODULUS;
        for &entry in &self.queue[first_new..self.tail] {
            self.ways[entry as usize / 2] = sum;
        }
        if meets_start != [false; 2] {
            let backward = if vertical { Heading::North } else { Heading::West };
            self.shortest.offer(
                if meets_start[0] { backward } else { backward.back() },
                level,
                sum,
            );
        }
    }
}

impl Solver<Robot> for Scalar {
    fn solve(&mut self, case: &Case) -> Option<Programs> {
        let width = case.layout.floor.spread_bordered(&mut self.cells, UNSEEN, CRATER);
        if self.ways.len() < self.cells.len() {
            (self.ways, self.queue) = (vec![0; self.cells.len()], vec![0; self.cells.len()]);
        }
        let place = |cell: Cell| (cell.row + 1) * width + cell.col + 1;
        self.cells[place(case.start())] = START;
        self.ways[place(case.destination())] = 1;
        let Self { cells, ways, queue } = self;
        let mut search =
            Search { cells, ways, queue, tail: 0, width, shortest: Shortest::new(case.heading) };
        for vertical in [false, true] {
            search.leave(place(case.destination()), vertical, 0);
        }
        let (mut head, mut level) = (0, 0);
        while head < search.tail {
            let entry = search.queue[head] as usize;
            head += 1;
            if let state @ WAITING.. = search.cells[entry / 2] {
                level += (u32::from(state) ^ level) & 1;
                if search.shortest.excludes(level) {
                    break;
                }
                search.leave(entry / 2, entry % 2 == 1, level);
            }
        }
        search.shortest.programs()
    }
}
