//! Picks the word-parallel search that suits a grid.
//!
//! Open ground is flooded a whole level of rook moves at a time, in [`Rows`] if each row fits a
//! register and in [`Tiles`] if not, and [`Counter`] then counts along the shortest programs only.
//! Corridors have a cell or two in each level, so there [`Runs`] jumps from junction to junction.
//! A perfect maze needs no search at all, once [`Tree`] has filled its dead ends.
//! Only a small grid of corridors, or a narrow strip, is left to the scalar search.

mod count;
mod rows;
mod run_map;
mod runs;
mod tiles;
mod tree;

use self::count::{Counter, Flooded};
use self::rows::Rows;
use self::runs::Runs;
use self::tiles::Tiles;
use self::tree::Tree;
use super::scalar::Scalar;
use super::{Case, Programs, Robot};
use crate::grid::geometry::{Heading, Size};
use crate::grid::{BitGrid, Terrain};
use crate::problem::Solver;
use crate::problem::built_in::Kernel;
use crate::simd::{Backend, with_simd};

/// With no more cells than this, a queue is done before the planes are set up.
const FEW_CELLS: usize = 35;
/// Up to this many cells, a sample of rows says too little, and only open ground is flooded.
const SMALL_CELLS: usize = 160;
/// Open ground has a loop in every so many cells.
const CELLS_PER_LOOP_IN_THE_OPEN: usize = 6;
/// In a strip this narrow, no level has enough cells to fill a word.
const FEW_LINES: usize = 4;
/// From this many cells, jumping along corridors repays transposing the grid.
const MANY_CELLS: usize = 500;
/// From this many cells, filling the dead ends of a perfect maze is quicker than searching it.
const TREE_CELLS: usize = 2000;
/// The runs of a longer strip than this are mostly padding.
const MAX_ASPECT: usize = 8;
/// Corridors with a loop in every so many cells have few levels, and wide ones.
const CELLS_PER_LOOP: usize = 200;
/// A flood of rows gives up after this many sweeps of each: by then a queue is cheaper.
const SWEEPS_PER_ROW: usize = 80;

pub(crate) struct Packed {
    backend: Backend,
    rows: Rows,
    tiles: Tiles,
    counter: Counter,
    runs: Runs,
    tree: Tree,
    scalar: Scalar,
}

impl Packed {
    pub fn new(backend: Backend) -> Self {
        let (rows, tiles, counter, runs, tree, scalar) = Default::default();
        Self { backend, rows, tiles, counter, runs, tree, scalar }
    }

    /// It gives up after `sweeps_per_row` sweeps of each row.
    fn flood_rows(&mut self, case: &Case, sweeps_per_row: usize) -> Flooded<Programs> {
        let Self { rows, counter, .. } = self;
        with_simd!(self.backend, simd => {
            let flooded = rows.flood(simd, case, sweeps_per_row);
            counter.count(case, rows, flooded)
        })
    }

    fn flood_tiles(&mut self, case: &Case) -> Flooded<Programs> {
        let Self { tiles, counter, .. } = self;
        with_simd!(self.backend, _simd => {
            let flooded = tiles.flood(case);
            counter.count(case, tiles, flooded)
        })
    }

    fn flood(&mut self, case: &Case) -> Flooded<Programs> {
        if case.size().longer_side() <= rows::MAX_SIDE {
            self.flood_rows(case, SWEEPS_PER_ROW)
        } else {
            self.flood_tiles(case)
        }
    }

    fn prune_tree(&mut self, case: &Case) -> Option<Programs> {
        with_simd!(self.backend, simd => self.tree.solve(simd, case))
    }

    fn follow_corridors(&mut self, case: &Case) -> Option<Programs> {
        let may_be_tree = case.size().area() >= TREE_CELLS && tree::is_winding(&case.layout.floor);
        may_be_tree.then(|| self.prune_tree(case)).flatten().or_else(|| self.follow_runs(case))
    }

    fn follow_runs(&mut self, case: &Case) -> Option<Programs> {
        with_simd!(self.backend, simd => self.runs.solve(simd, case))
    }
}

impl Solver<Robot> for Packed {
    fn solve(&mut self, case: &Case) -> Option<Programs> {
        let Size { rows, cols } = case.size();
        if rows * cols <= FEW_CELLS || rows.min(cols) <= FEW_LINES {
            return self.scalar.solve(case);
        }
        let is_wall = |heading: Heading| !case.is_free(case.destination().step(heading));
        if rows * cols > SMALL_CELLS && Heading::ALL.into_iter().all(is_wall) {
            return None;
        }
        let suits_flooding = with_simd!(self.backend, _simd => suits_flooding(&case.layout.floor));
        let flooded = if suits_flooding { self.flood(case) } else { Flooded::GaveUp };
        match flooded {
            Flooded::Reached(programs) => Some(programs),
            Flooded::Exhausted => None,
            Flooded::GaveUp
                if rows * cols >= MANY_CELLS && rows.max(cols) <= MAX_ASPECT * rows.min(cols) =>
            {
                self.follow_corridors(case)
            }
            Flooded::GaveUp => self.scalar.solve(case),
        }
    }
}

#[inline(always)]
fn suits_flooding(floor: &BitGrid) -> bool {
    let cells = floor.size().area();
    if cells <= SMALL_CELLS {
        return floor.loops() * CELLS_PER_LOOP_IN_THE_OPEN > cells;
    }
    match floor.terrain() {
        // A sample of a few short rows can take staircases for open ground.
        Terrain::Roomy if floor.size().cols > 64 => true,
        Terrain::Roomy | Terrain::Corridors => floor.loops() * CELLS_PER_LOOP > cells,
        Terrain::Cramped => false,
    }
}

pub(crate) const KERNELS: &[Kernel<Robot>] = &[
    Kernel {
        name: "rows",
        max_side: Some(rows::MAX_SIDE),
        make: |backend| {
            alone(backend, |packed, case| finished(packed.flood_rows(case, usize::MAX)))
        },
    },
    Kernel {
        name: "tiles",
        max_side: None,
        make: |backend| alone(backend, |packed, case| finished(packed.flood_tiles(case))),
    },
    Kernel { name: "runs", max_side: None, make: |backend| alone(backend, Packed::follow_runs) },
    Kernel {
        name: "tree",
        max_side: None,
        make: |backend| {
            alone(backend, |packed, case| {
                packed.prune_tree(case).or_else(|| packed.follow_runs(case))
            })
        },
    },
];

type Search = fn(&mut Packed, &Case) -> Option<Programs>;

/// One of the searches, whatever the grid is like.
struct Alone(Packed, Search);

fn alone(backend: Backend, search: Search) -> Box<dyn Solver<Robot>> {
    Box::new(Alone(Packed::new(backend), search))
}

impl Solver<Robot> for Alone {
    fn solve(&mut self, case: &Case) -> Option<Programs> {
        self.1(&mut self.0, case)
    }
}

fn finished(flooded: Flooded<Programs>) -> Option<Programs> {
    match flooded {
        Flooded::Reached(programs) => Some(programs),
        Flooded::Exhausted => None,
        Flooded::GaveUp => unreachable!("a flood with no bound on its work does not give up"),
    }
}
