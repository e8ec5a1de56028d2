//! Picks the word-parallel search that suits a school: one register for a small one, and for a
//! large one sweeps of its rows, or tiles if the route needs many detours. In long corridors a word
//! would advance one cell at a time, so there the words fill dead ends, and a queue does the rest.

mod board;
mod detours;
mod passages;
mod sweeps;

use self::detours::Detours;
use self::passages::Passages;
use self::sweeps::{Sweeps, Swept};
use super::scalar::Scalar;
use super::{Case, Guard};
use crate::grid::Terrain;
use crate::grid::geometry::Route;
use crate::problem::Solver;
use crate::problem::built_in::Kernel;
use crate::simd::{Backend, with_simd};

/// Below this side, a queue is done about as soon as the tiles are set up.
const MIN_TILED_SIDE: usize = 26;
/// The same for the links of a school of passages.
const MIN_LINKED_SIDE: usize = 48;
/// Below this side, a row is too short to repay setting a sweep up.
const MIN_SWEPT_SIDE: usize = 256;
/// The sweeps of this many levels cost about half of what the tiles do.
const MOST_SWEPT_DETOURS: usize = 4;

pub(crate) struct Packed {
    backend: Backend,
    detours: Detours,
    sweeps: Sweeps,
    passages: Passages,
    scalar: Scalar,
}

impl Packed {
    pub fn new(backend: Backend) -> Self {
        Self {
            backend,
            detours: Detours::default(),
            sweeps: Sweeps::default(),
            passages: Passages::default(),
            scalar: Scalar::default(),
        }
    }

    fn solve_on_board(&mut self, case: &Case) -> Option<Route> {
        with_simd!(self.backend, simd => board::solve(simd, case))
    }

    fn sweep(&mut self, case: &Case, most_detours: usize) -> Swept {
        with_simd!(self.backend, _simd => self.sweeps.solve(case, most_detours))
    }

    fn follow_passages(&mut self, case: &Case) -> Option<Route> {
        with_simd!(self.backend, simd => self.passages.solve(simd, case))
    }

    fn follow_detours(&mut self, case: &Case) -> Option<Route> {
        with_simd!(self.backend, _simd => self.detours.solve(case))
    }
}

impl Solver<Guard> for Packed {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        if case.size().rows <= board::MAX_SIDE {
            self.solve_on_board(case)
        } else if case.size().rows < MIN_TILED_SIDE {
            self.scalar.solve(case)
        } else if with_simd!(self.backend, _simd => case.layout.floor.terrain()) != Terrain::Roomy {
            match case.size().rows < MIN_LINKED_SIDE {
                true => self.scalar.solve(case),
                false => self.follow_passages(case),
            }
        } else if case.size().rows >= MIN_SWEPT_SIDE
            && let Swept::Solved(route) = self.sweep(case, MOST_SWEPT_DETOURS)
        {
            route
        } else {
            self.follow_detours(case)
        }
    }
}

pub(crate) const KERNELS: &[Kernel<Guard>] = &[
    Kernel {
        name: "board",
        max_side: Some(board::MAX_SIDE),
        make: |backend| alone(backend, Packed::solve_on_board),
    },
    Kernel {
        name: "detours",
        max_side: None,
        make: |backend| alone(backend, Packed::follow_detours),
    },
    Kernel {
        name: "passages",
        max_side: None,
        make: |backend| alone(backend, Packed::follow_passages),
    },
    Kernel {
        name: "sweeps",
        max_side: Some(MAX_SIDE_OF_SWEEPS_ALONE),
        make: |backend| alone(backend, sweep_to_the_end),
    },
];

/// A winding route has a level for every few cells, and each level sweeps the whole school.
const MAX_SIDE_OF_SWEEPS_ALONE: usize = 300;

fn sweep_to_the_end(packed: &mut Packed, case: &Case) -> Option<Route> {
    match packed.sweep(case, usize::MAX) {
        Swept::Solved(route) => route,
        Swept::TooManyDetours => unreachable!("there is no bound on the detours"),
    }
}

type Search = fn(&mut Packed, &Case) -> Option<Route>;

/// One of the searches, whatever the school is like.
struct Alone(Packed, Search);

fn alone(backend: Backend, search: Search) -> Box<dyn Solver<Guard>> {
    Box::new(Alone(Packed::new(backend), search))
}

impl Solver<Guard> for Alone {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        self.1(&mut self.0, case)
    }
}
