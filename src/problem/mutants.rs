//! A catalogue of deliberately wrong solvers, by which a test set is scored.

use super::Case;
use super::extremes::Boundary;

/// A mistake that people make, and the mutant of the model program that makes it.
pub(crate) struct Fault<Deviation> {
    pub name: &'static str,
    pub description: &'static str,
    pub deviation: Deviation,
}

impl<Deviation> Fault<Deviation> {
    pub const fn new(name: &'static str, deviation: Deviation, description: &'static str) -> Self {
        Self { name, description, deviation }
    }
}

/// Names a mutant to its catalogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FaultId(pub usize);

/// A file of cases that differ from ordinary ones only in one quirk.
pub(crate) struct Quirk<Case> {
    pub label: &'static str,
    pub purpose: &'static str,
    pub cases: Vec<Case>,
}

pub(crate) trait Mutants: Send + Sync {
    fn faults(&self) -> Vec<Fault<FaultId>>;

    /// Narrower forms of the faults, for a puzzle whose suite has room for few cases.
    fn narrow_deviations(&self) -> Vec<FaultId>;

    /// What `deviation` prints for a file of `cases`.
    fn output(&self, deviation: FaultId, cases: &[Case]) -> Vec<u8>;

    /// Small files that together expose every fault, the most telling first.
    fn strongest_tests(&self) -> Vec<&'static [u8]>;

    /// Legal quirks that have nothing to do with solving, such as odd names. One slip on them must
    /// not fail every test of a suite, so they get files of their own.
    fn quirks(&self) -> Vec<Quirk<Case>>;

    /// The case without any quirk, for this `place` in a file.
    fn without_quirks(&self, case: &Case, place: usize) -> Case;

    /// The same gauges in the same order for every case.
    fn boundaries(&self, case: &Case) -> Vec<Boundary>;
}
