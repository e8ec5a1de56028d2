//! The part of a problem that says what a test set should cover, and makes cases that do.

use std::borrow::Cow;

use std::hash::Hash;

use xxhash_rust::xxh3::Xxh3;

use super::Case;
use super::size_limits::SizeLimits;
use crate::grid::rng::Rng;

/// Says how far some cases drive a quantity that a program might store or bound.
#[derive(Clone, Debug)]
pub(crate) struct Boundary {
    pub name: Cow<'static, str>,
    pub value: usize,
    /// A strong test set reaches this value.
    pub limit: usize,
}

impl Boundary {
    pub fn new(name: impl Into<Cow<'static, str>>, value: usize, limit: usize) -> Self {
        Self { name: name.into(), value, limit }
    }

    /// Makes one for something that a test set either has or lacks.
    pub fn whether(name: impl Into<Cow<'static, str>>, present: bool) -> Self {
        Self::new(name, present.into(), 1)
    }

    pub fn is_reached(&self) -> bool {
        self.value >= self.limit
    }

    /// Takes the higher of each pair.
    pub fn highest(mut boundaries: Vec<Self>, others: Vec<Self>) -> Vec<Self> {
        for (boundary, other) in boundaries.iter_mut().zip(others) {
            boundary.value = boundary.value.max(other.value);
        }
        boundaries
    }
}

/// A mistake that people make, and how a model program deviates to make it.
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

/// Names a fault, or a narrow form of one, to its problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FaultId(pub usize);

/// A file of cases that a suite holds as it is.
pub(crate) struct SpecialFile<Case> {
    pub label: &'static str,
    pub purpose: &'static str,
    pub cases: Vec<Case>,
}

/// Something about a case that may decide its answer, such as a trap under the start or a wall in
/// one corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Aspect {
    /// It only tells one aspect from another.
    hash: u64,
    /// A program is likely to have a line of code for just this.
    pub is_major: bool,
}

impl Aspect {
    pub fn of(what: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        what.hash(&mut hasher);
        Self { hash: hasher.digest(), is_major: false }
    }

    pub fn major(what: impl Hash) -> Self {
        Self { is_major: true, ..Self::of(what) }
    }

    /// Gives the same aspect in other circumstances.
    pub fn when(self, circumstances: impl Hash) -> Self {
        Self { is_major: self.is_major, ..Self::of((self.hash, circumstances)) }
    }
}

/// A case with one thing changed. If its answer is another, then these aspects decided the first.
pub(crate) struct SingleEdit {
    pub case: Case,
    pub aspects: Vec<Aspect>,
}

/// Later attempts differ from earlier ones, in case a validator or the reference refuses those.
pub(crate) trait Coverage: Send + Sync {
    /// Gives the same boundaries in the same order for every file.
    fn boundaries(&self, file: &[Case]) -> Vec<Boundary>;

    /// Names the family of each of its hard cases.
    fn hard_families(&self) -> Vec<&'static str>;

    /// Makes the hard case at `index`, as large as `limits` allow. Later attempts may be smaller.
    fn hard_case(
        &self,
        index: usize,
        attempt: usize,
        limits: SizeLimits,
        rng: &mut Rng,
    ) -> Option<Case>;

    /// Makes a small file that is likely to reach the boundary at `index`.
    fn file_at_boundary(&self, _index: usize, _attempt: usize, _: &mut Rng) -> Option<Vec<Case>> {
        None
    }

    /// Gives the most cases in a file, if the statement says.
    fn most_cases(&self) -> Option<usize> {
        None
    }

    /// Makes files for what has nothing to do with solving, such as odd names. One slip on those
    /// must not fail every test of a suite, so they get files of their own.
    fn special_files(&self, _seed: u64) -> Vec<SpecialFile<Case>> {
        Vec::new()
    }

    /// Rids a case of what belongs in a special file, for this `place` in another.
    fn without_quirks(&self, case: &Case, _place: usize) -> Case {
        case.clone()
    }

    /// Lists valid cases that differ from a small one in one cell, position or number. A problem with
    /// a catalogue of faults has a better measure of a case, and lists none.
    fn single_edits(&self, _: &Case) -> Vec<SingleEdit> {
        Vec::new()
    }

    /// Lists the catalogue of seeded faults, which a test set should expose.
    fn faults(&self) -> Vec<Fault<FaultId>> {
        Vec::new()
    }

    /// Lists narrower forms of the faults, for a problem whose suite has room for few cases.
    fn narrow_faults(&self) -> Vec<FaultId> {
        Vec::new()
    }

    /// Gives what a program with one of those faults prints for a file of `cases`.
    fn faulty_output(&self, _: FaultId, _cases: &[Case]) -> Vec<u8> {
        Vec::new()
    }

    /// Lists small files that together expose every fault, the most telling first.
    fn strongest_tests(&self) -> Vec<&'static [u8]> {
        Vec::new()
    }
}
