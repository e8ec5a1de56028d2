//! Cases turned round, by which a program is checked against itself.

use super::Case;
use crate::grid::geometry::Symmetry;

pub(crate) trait Symmetries {
    /// The ways to turn a case that the user says keep its answer.
    fn stated(&self) -> &[Symmetry];

    /// None if it would break a rule.
    fn turned(&self, case: &Case, symmetry: Symmetry) -> Option<Case>;

    /// The part of an output that turning must keep. Of a walk, that is its length.
    fn invariant(&self, output: &[u8]) -> Vec<u8>;
}
