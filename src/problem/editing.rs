//! The part of a problem that changes cases: to shrink them, to mutate them and to turn them.

use super::{Case, Problem};
use crate::grid::edits::Edit;
use crate::grid::geometry::Symmetry;
use crate::grid::rng::Rng;
use crate::grid::strokes::Stroke;

pub(crate) trait Editing: Sync {
    /// Lists simpler variants of a case, the boldest first.
    fn edits<'a>(&'a self, case: &'a Case) -> Vec<Edit<'a, Case>>;

    /// Orders cases of one area from plain to busy.
    fn complexity(&self, case: &Case) -> usize;

    /// Makes attempt number `index` at a case that is smaller than `stuck`, and not one edit from it.
    fn smaller_variant(&self, _stuck: &Case, _index: u64) -> Option<Case> {
        None
    }

    fn mutation(&self) -> Option<&dyn Mutation> {
        None
    }

    fn symmetries(&self) -> Option<&dyn Symmetries> {
        None
    }
}

impl dyn Problem + '_ {
    pub fn mutation(&self) -> Option<&dyn Mutation> {
        self.editing()?.mutation()
    }

    pub fn symmetries(&self) -> Option<&dyn Symmetries> {
        self.editing()?.symmetries()
    }
}

/// Makes random changes to a case of any size, for a search that maximises a score.
/// A result may break the problem's rules, so it must be checked.
pub(crate) trait Mutation: Send + Sync {
    /// Draws `stroke` on the grid, and leaves the start, the goal and the like where they were.
    fn repainted(&self, case: &Case, stroke: &Stroke, rng: &mut Rng) -> Option<Case>;

    /// Makes a small change to something that no stroke touches, such as the start or a number.
    fn nudged(&self, case: &Case, rng: &mut Rng) -> Option<Case>;
}

/// Turns cases round, so that a program can be checked against itself.
pub(crate) trait Symmetries {
    /// Lists the ways to turn a case that the user says keep its answer.
    fn stated(&self) -> &[Symmetry];

    /// Gives None if it would break a rule.
    fn turned(&self, case: &Case, symmetry: Symmetry) -> Option<Case>;

    /// Gives the part of an output that turning must keep. Of a walk, that is its length.
    fn invariant(&self, output: &[u8]) -> Vec<u8>;
}
