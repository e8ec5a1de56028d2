//! A described problem behind [`Coverage`].

use super::instance::Instance;
use super::{Described, boundaries, generate, single_edits};
use crate::grid::rng::Rng;
use crate::problem::Case;
use crate::problem::coverage::{Boundary, Coverage, SingleEdit};
use crate::problem::size_limits::SizeLimits;

impl Coverage for Described {
    fn boundaries(&self, file: &[Case]) -> Vec<Boundary> {
        let file: Vec<&Instance> = file.iter().map(Case::content).collect();
        boundaries::limits(&self.spec)
            .iter()
            .map(|limit| limit.boundary(&self.spec, &file))
            .collect()
    }

    fn file_at_boundary(&self, index: usize, attempt: usize, rng: &mut Rng) -> Option<Vec<Case>> {
        let limits = boundaries::limits(&self.spec);
        let file = generate::file_at_limit(&self.spec, &limits.get(index)?.target, attempt, rng)?;
        Some(file.into_iter().map(|case| case.into_case(&self.spec)).collect())
    }

    fn most_cases(&self) -> Option<usize> {
        self.spec.max_cases
    }

    fn single_edits(&self, case: &Case) -> Vec<SingleEdit> {
        single_edits::of(&self.spec, case.content())
    }

    fn hard_families(&self) -> Vec<&'static str> {
        generate::hard_cases(&self.spec).iter().map(|hard| hard.family).collect()
    }

    fn hard_case(
        &self,
        index: usize,
        attempt: usize,
        size_limits: SizeLimits,
        rng: &mut Rng,
    ) -> Option<Case> {
        let case = generate::hard_cases(&self.spec).get(index)?.build(
            &self.spec,
            attempt,
            size_limits,
            rng,
        )?;
        Some(case.into_case(&self.spec))
    }
}
