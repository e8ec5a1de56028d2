//! The limits that a test set should reach, and the cases that reach them.

use std::borrow::Cow;

use super::Case;
use super::size_limits::SizeLimits;
use crate::grid::rng::Rng;

/// How far some cases drive a quantity that a program might store or bound.
#[derive(Clone, Debug)]
pub(crate) struct Boundary {
    pub name: Cow<'static, str>,
    pub value: usize,
    /// What a strong test set reaches.
    pub limit: usize,
}

impl Boundary {
    pub fn new(name: impl Into<Cow<'static, str>>, value: usize, limit: usize) -> Self {
        Self { name: name.into(), value, limit }
    }

    /// For something that a test set either has or lacks.
    pub fn whether(name: impl Into<Cow<'static, str>>, present: bool) -> Self {
        Self::new(name, present.into(), 1)
    }

    pub fn is_reached(&self) -> bool {
        self.value >= self.limit
    }

    /// The higher of each pair.
    pub fn highest(mut boundaries: Vec<Self>, others: Vec<Self>) -> Vec<Self> {
        for (boundary, other) in boundaries.iter_mut().zip(others) {
            boundary.value = boundary.value.max(other.value);
        }
        boundaries
    }
}

/// For a problem that knows its limits, and has no catalogue of faults. Later attempts differ from
/// earlier ones, in case a validator or the reference refuses those.
pub(crate) trait Extremes: Sync {
    /// The same gauges in the same order for every file.
    fn boundaries(&self, file: &[Case]) -> Vec<Boundary>;

    /// A small file that is likely to reach the gauge at `index`.
    fn file_at_limit(&self, index: usize, attempt: usize, rng: &mut Rng) -> Option<Vec<Case>>;

    /// The most cases in a file, if the statement says.
    fn most_cases(&self) -> Option<usize>;

    /// The family of each of its hard cases. Every family is there.
    fn hard_families(&self) -> Vec<&'static str>;

    /// The hard case at `index`, as large as `size_limits` allows. Later attempts are smaller.
    fn hard_case(
        &self,
        index: usize,
        attempt: usize,
        size_limits: SizeLimits,
        rng: &mut Rng,
    ) -> Option<Case>;
}
