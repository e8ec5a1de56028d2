//! Random changes to a case of any size, for the search for a slow input.

use super::Case;
use crate::grid::rng::Rng;
use crate::grid::strokes::Stroke;

/// A result may break the problem's rules, so it must be checked.
pub(crate) trait Mutation: Send + Sync {
    /// With `stroke` drawn on its grid, and the start, the goal and the like where they were.
    fn repainted(&self, case: &Case, stroke: &Stroke, rng: &mut Rng) -> Option<Case>;

    /// With a small change to something that no stroke touches, such as the start or a number.
    fn nudged(&self, case: &Case, rng: &mut Rng) -> Option<Case>;
}
