//! Picks the word-parallel search that suits a grid.
//!
//! Open ground is flooded a whole level of rook moves at a time, in [`Rows`] if each row fits a
//! register and in [`Tiles`] if not, and [`Counter`] then counts along the shortest programs only.
//! Corridors have a cell or two in each level, so there [`Runs`] jumps from junction to junction.
//! Where even that has nothing to skip, the scalar search is the quickest.

use super::count::{Counter, Flooded};
use super::rows::{self, Rows};
use super::runs::Runs;
use super::scalar::Scalar;
use super::tiles::Tiles;
use crate::grid::Terrain;
use crate::grid::geometry::Size;
use crate::problems::robot::{Case, Programs, Robot};
use crate::puzzle::Solver;
use crate::simd::{Backend, with_simd};

/// With no more cells than this, a queue is done before the planes are set up.
const FEW_CELLS: usize = 160;
/// In a strip this narrow, no level has enough cells to fill a word.
const FEW_LINES: usize = 4;
/// From this many cells, jumping along corridors repays transposing the grid.
const MANY_CELLS: usize = 1600;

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

    fn flood(&mut self, case: &Case) -> Flooded<Programs> {
        let Self { rows, tiles, counter, .. } = self;
        with_simd!(self.backend, simd => {
            if case.size().longer_side() <= rows::MAX_SIDE {
                let flooded = rows.flood(simd, case);
                counter.count(case, rows, flooded)
            } else {
                let flooded = tiles.flood(case);
                counter.count(case, tiles, flooded)
            }
        })
    }
}

impl Solver<Robot> for Packed {
    fn solve(&mut self, case: &Case) -> Option<Programs> {
        let Size { rows, cols } = case.size();
        if rows * cols <= FEW_CELLS || rows.min(cols) <= FEW_LINES {
            return self.scalar.solve(case);
        }
        match with_simd!(self.backend, _simd => case.layout.floor.terrain()) {
            Terrain::Roomy => match self.flood(case) {
                Flooded::Reached(programs) => Some(programs),
                Flooded::Exhausted => None,
                Flooded::GaveUp => self.scalar.solve(case),
            },
            Terrain::Corridors if rows * cols >= MANY_CELLS => {
                with_simd!(self.backend, _simd => self.runs.solve(case))
            }
            Terrain::Corridors | Terrain::Cramped => self.scalar.solve(case),
        }
    }
}
