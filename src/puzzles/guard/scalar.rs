//! Breadth-first search on one bordered array of bytes, with no branch per neighbour: every
//! neighbour is written to the queue, which grows only if that one was free.

use super::{Case, Guard, PREFERENCE};
use crate::grid::geometry::{Cell, Heading, Route};
use crate::problem::Solver;

const WALL: u8 = 0;
/// The only odd value, so that one bit says whether to enter a cell.
const FREE: u8 = 1;
/// Watched, or the entrance. A cell reached holds its heading in the two bits above.
const CLOSED: u8 = 2;

#[derive(Default)]
pub(crate) struct Scalar {
    cells: Vec<u8>,
    queue: Vec<u32>,
    steps: Vec<Heading>,
}

impl Scalar {
    /// Whether the search from `entrance` reached `classroom`.
    fn search(&mut self, width: usize, entrance: usize, classroom: usize) -> bool {
        const FIRST_ROOM: usize = 1024;
        let cells = &mut self.cells[..];
        self.queue.resize(self.queue.len().max(FIRST_ROOM), 0);
        cells[entrance] = CLOSED;
        self.queue[0] = entrance as u32;
        let (mut head, mut tail) = (0, 1);
        loop {
            let queue = &mut self.queue[..];
            while tail + PREFERENCE.len() <= queue.len() {
                if head == tail {
                    return false;
                }
                let place = queue[head] as usize;
                if place == classroom {
                    return true;
                }
                for heading in PREFERENCE {
                    let next = place.wrapping_add_signed(heading.offset(width));
                    let taken = cells[next] & FREE;
                    cells[next] += taken * (CLOSED - FREE + 4 * heading as u8);
                    queue[tail] = next as u32;
                    tail += usize::from(taken);
                }
                head += 1;
            }
            // Reuse the queue's front, so that it stays as small as the frontier, and in cache.
            self.queue.copy_within(head..tail, 0);
            (head, tail) = (0, tail - head);
            self.queue.resize(self.queue.len().max(4 * tail), 0);
        }
    }
}

impl Solver<Guard> for Scalar {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        let width = case.layout.floor.spread_bordered(&mut self.cells, FREE, WALL);
        let place = |cell: Cell| (cell.row + 1) * width + cell.col + 1;
        let offsets = Heading::ALL.map(|heading| heading.offset(width));
        for guard in &case.guards {
            let mut seen = place(guard.cell);
            while self.cells[seen] != WALL {
                self.cells[seen] = CLOSED;
                seen = seen.wrapping_add_signed(offsets[guard.heading as usize]);
            }
        }
        let (entrance, classroom) = (place(case.entrance()), place(case.classroom()));
        if self.cells[entrance] != FREE
            || self.cells[classroom] != FREE
            || !self.search(width, entrance, classroom)
        {
            return None;
        }
        self.steps.clear();
        let mut here = classroom;
        while here != entrance {
            let heading = Heading::clockwise(usize::from(self.cells[here] / 4));
            self.steps.push(heading);
            here = here.wrapping_add_signed(-offsets[heading as usize]);
        }
        Some(Route::filled(self.steps.len(), |steps| {
            steps.iter_mut().zip(self.steps.iter().rev()).for_each(|(slot, &step)| *slot = step);
        }))
    }
}
