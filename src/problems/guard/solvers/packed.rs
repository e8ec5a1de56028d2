//! Picks the word-parallel search that suits a school: one register for a small one, tiles for a
//! large one. In long corridors a word would advance one cell at a time, so those go to the queue.

use super::board;
use super::detours::Detours;
use super::scalar::Scalar;
use crate::grid::Terrain;
use crate::grid::geometry::Route;
use crate::problems::built_in::Kernel;
use crate::problems::guard::{Case, Guard};
use crate::puzzle::Solver;
use crate::simd::{Backend, with_simd};

/// Below this side, a queue is done about as soon as the tiles are set up.
const MIN_TILED_SIDE: usize = 26;

pub(crate) struct Packed {
    backend: Backend,
    detours: Detours,
    scalar: Scalar,
}

impl Packed {
    pub fn new(backend: Backend) -> Self {
        Self { backend, detours: Detours::default(), scalar: Scalar::default() }
    }
}

impl Solver<Guard> for Packed {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        if case.size().rows <= board::MAX_SIDE {
            with_simd!(self.backend, simd => board::solve(simd, case))
        } else if case.size().rows < MIN_TILED_SIDE
            || with_simd!(self.backend, _simd => case.layout.floor.terrain()) != Terrain::Roomy
        {
            self.scalar.solve(case)
        } else {
            with_simd!(self.backend, _simd => self.detours.solve(case))
        }
    }
}

pub(crate) const KERNELS: &[Kernel<Guard>] = &[
    Kernel {
        name: "board",
        max_side: Some(board::MAX_SIDE),
        make: |backend| Box::new(BoardAlone(backend)),
    },
    Kernel {
        name: "detours",
        max_side: None,
        make: |backend| Box::new(DetoursAlone(backend, Detours::default())),
    },
];

struct BoardAlone(Backend);

impl Solver<Guard> for BoardAlone {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        with_simd!(self.0, simd => board::solve(simd, case))
    }
}

struct DetoursAlone(Backend, Detours);

impl Solver<Guard> for DetoursAlone {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        with_simd!(self.0, _simd => self.1.solve(case))
    }
}
