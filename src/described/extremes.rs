//! A described problem behind [`Extremes`].

use super::instance::Instance;
use super::{Described, gauges, generate};
use crate::grid::rng::Rng;
use crate::problem::Case;
use crate::problem::extremes::{Extremes, Gauge};
use crate::problem::pace::Pace;

impl Extremes for Described {
    fn gauges(&self, file: &[Case]) -> Vec<Gauge> {
        let file: Vec<&Instance> = file.iter().map(Case::content).collect();
        gauges::limits(&self.spec).iter().map(|limit| limit.gauge(&self.spec, &file)).collect()
    }

    fn file_at_limit(&self, index: usize, attempt: usize, rng: &mut Rng) -> Option<Vec<Case>> {
        let limits = gauges::limits(&self.spec);
        let file = generate::file_at_limit(&self.spec, &limits.get(index)?.target, attempt, rng)?;
        Some(file.into_iter().map(|case| case.into_case(&self.spec)).collect())
    }

    fn most_cases(&self) -> Option<usize> {
        self.spec.max_cases
    }

    fn hard_families(&self) -> Vec<&'static str> {
        generate::hard_cases(&self.spec).iter().map(|hard| hard.family).collect()
    }

    fn hard_case(&self, index: usize, attempt: usize, pace: Pace, rng: &mut Rng) -> Option<Case> {
        let case =
            generate::hard_cases(&self.spec).get(index)?.build(&self.spec, attempt, pace, rng)?;
        Some(case.into_case(&self.spec))
    }
}
