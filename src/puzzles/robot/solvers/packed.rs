//! Picks the word-parallel search that suits a grid.
//!
//! Open ground is flooded a whole level of rook moves at a time, in [`Rows`] if each row fits a
//! register and in [`Tiles`] if not, and [`Counter`] then counts along the shortest programs only.
//! Corridors have a cell or two in each level, so there [`Runs`] jumps from junction to junction.

use super::count::{Counter, Flooded};
use super::rows::{self, Rows};
use super::runs::Runs;
use super::scalar::Scalar;
use super::tiles::Tiles;
use crate::bits::simd::{Backend, with_simd};
use crate::puzzle::Solver;
use crate::puzzles::robot::{Case, Programs, Robot};

/// With no more cells than this, a queue is done before the planes are set up.
const FEW_CELLS: usize = 64;

pub(crate) struct Packed {
    backend: Backend,
    rows: Rows,
    tiles: Tiles,
    counter: Counter,
    runs: Runs,
    scalar: Scalar,
}

impl Packed {
    pub fn new(backend: Backend) -> Self {
        let (rows, tiles, counter, runs, scalar) = Default::default();
        Self { backend, rows, tiles, counter, runs, scalar }
    }

    fn solve_large(&mut self, case: &Case) -> Option<Programs> {
        let Self { rows, tiles, counter, .. } = self;
        let flooded = with_simd!(self.backend, simd => {
            if case.layout.floor.is_mostly_corridors() {
                Flooded::GaveUp
            } else if case.size().longer_side() <= rows::MAX_SIDE {
                let flooded = rows.flood(simd, case);
                counter.count(case, rows, flooded)
            } else {
                let flooded = tiles.flood(case);
                counter.count(case, tiles, flooded)
            }
        });
        match flooded {
            Flooded::Reached(programs) => Some(programs),
            Flooded::Exhausted => None,
            Flooded::GaveUp => with_simd!(self.backend, _simd => self.runs.solve(case)),
        }
    }
}

impl Solver<Robot> for Packed {
    fn solve(&mut self, case: &Case) -> Option<Programs> {
        if case.size().area() <= FEW_CELLS {
            self.scalar.solve(case)
        } else {
            self.solve_large(case)
        }
    }
}
