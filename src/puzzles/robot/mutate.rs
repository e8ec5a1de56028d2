//! Random changes to a grid.

use super::{Case, Robot};
use crate::grid::rng::Rng;
use crate::grid::strokes::Stroke;
use crate::problem::built_in::Mutate;

impl Mutate for Robot {
    fn repainted(case: &Case, stroke: &Stroke) -> Case {
        Case { layout: case.layout.repainted(stroke), heading: case.heading }
    }

    fn nudged(case: &Case, rng: &mut Rng) -> Option<Case> {
        Some(Case { layout: case.layout.with_an_end_moved(rng)?, heading: rng.heading() })
    }
}
