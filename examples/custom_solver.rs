//! Puts a bit-packed solver of your own behind the whole command line:
//!
//! ```text
//! cargo run --release --example custom_solver -- stress --puzzle guard
//! cargo run --release --example custom_solver -- bench --puzzle guard
//! cargo run --release --example custom_solver -- solve --solver mine corpus/guard/sample.in
//! ```
//!
//! It searches backward from the classroom a whole layer at a time, 64 cells to a word:
//!
//! ```text
//! layer    0 0 1 0 0 0
//! unseen   1 1 0 1 0 1
//! next     0 1 0 1 0 0      the layer shifted both ways, and the rows above and below it
//! ```

use std::process::ExitCode;

use mazebench::guard::{Case, Guard};
use mazebench::{App, Cell, Heading, Route, Solver};

/// Whatever is worth keeping from one school to the next lives in the solver.
#[derive(Default)]
struct Mine {
    /// Words for each row. A spare one keeps a shift from reaching the next row.
    stride: usize,
    /// Each of these planes has an empty row above the school and one below.
    unseen: Vec<u64>,
    layer: Vec<u64>,
    next: Vec<u64>,
    /// Neighbours are at most one layer apart, so a distance modulo 3 tells which is nearer.
    by_distance: [Vec<u64>; 3],
}

impl Mine {
    /// A cell's word and its bit. The cell may be one step off the grid.
    fn locate(&self, cell: Cell) -> (usize, u64) {
        let col = cell.col.wrapping_add(64);
        (cell.row.wrapping_add(1) * self.stride + col / 64, 1 << (col % 64))
    }

    fn holds(&self, plane: &[u64], cell: Cell) -> bool {
        let (word, bit) = self.locate(cell);
        plane[word] & bit != 0
    }

    fn prepare(&mut self, case: &Case) {
        self.stride = case.floor_row(0).len() + 1;
        let planes = [&mut self.unseen, &mut self.layer, &mut self.next];
        for plane in planes.into_iter().chain(&mut self.by_distance) {
            plane.clear();
            plane.resize((case.size().rows + 2) * self.stride, 0);
        }
        for row in 0..case.size().rows {
            self.unseen[(row + 1) * self.stride + 1..][..self.stride - 1]
                .copy_from_slice(case.floor_row(row));
        }
        for guard in case.guards() {
            let mut watched = guard.cell;
            while !case.is_wall(watched) {
                let (word, bit) = self.locate(watched);
                self.unseen[word] &= !bit;
                watched = watched.step(guard.heading);
            }
        }
    }

    /// Makes `next` the layer at `distance`, and finds its neighbours. Says whether it has a cell.
    fn advance(&mut self, distance: usize) -> bool {
        let mut any = 0;
        for word in 0..self.next.len() {
            let cells = self.next[word] & self.unseen[word];
            self.layer[word] = cells;
            self.unseen[word] &= !cells;
            self.by_distance[distance % 3][word] |= cells;
            any |= cells;
        }
        let layer = &self.layer;
        for word in self.stride..layer.len() - self.stride {
            let east = layer[word] << 1 | layer[word - 1] >> 63;
            let west = layer[word] >> 1 | layer[word + 1] << 63;
            self.next[word] = east | west | layer[word - self.stride] | layer[word + self.stride];
        }
        any != 0
    }
}

impl Solver<Guard> for Mine {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        self.prepare(case);
        let (word, bit) = self.locate(case.classroom());
        self.next[word] = bit;
        let mut length = 0;
        loop {
            if !self.advance(length) {
                return None;
            }
            if self.holds(&self.layer, case.entrance()) {
                break;
            }
            length += 1;
        }
        let mut here = case.entrance();
        let step_to = |distance: usize| {
            let is_nearer =
                |&step: &Heading| self.holds(&self.by_distance[distance % 3], here.step(step));
            let step = Heading::ALL.into_iter().find(is_nearer)?;
            here = here.step(step);
            Some(step)
        };
        (0..length).rev().map(step_to).collect()
    }
}

fn main() -> ExitCode {
    App::new().solver("mine", Mine::default).run()
}
