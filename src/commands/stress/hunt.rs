//! The search of `stress`, for a command that wants the failing file and no report.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::search::Search;
use super::{Request, opening};
use crate::config::Setup;
use crate::jury::Jury;
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::ProgramSubject;
use crate::problem::Case;
use crate::problem::generator::Options;
use crate::problem::size_limits::SizeLimits;
use crate::problem::steering::Corpus;
use crate::runner::calibration;
use crate::runner::campaign::Campaign;
use crate::system::interrupt::StopToken;
use crate::system::observer::Stage;

/// What the reference can take.
pub(crate) fn measure_pace(setup: &Setup, jury: &Jury) -> Result<SizeLimits> {
    if jury.problem.paced_from().is_none() {
        return Ok(SizeLimits::default());
    }
    let _stage = Stage::of_search(setup.observer, "measuring the reference", None, None);
    calibration::measure(
        jury,
        Duration::ZERO,
        setup.settings.reference_time(),
        StopToken::INTERRUPT,
    )
}

#[derive(Clone, Copy)]
pub(crate) struct Hunt<'a> {
    pub setup: &'a Setup<'a>,
    pub jury: &'a Arc<Jury>,
    pub size_limits: SizeLimits,
    /// The cases to mutate first.
    pub samples: &'a [Case],
}

pub(crate) struct Hunted {
    pub failure: Option<Counterexample>,
    /// The cases before it whose answers were checked.
    pub passed: u64,
}

impl Hunt<'_> {
    /// The first file on which the program fails, among grids that the reference can manage.
    pub fn first_failure(
        &self,
        program: &Arc<ProgramSubject>,
        seed: u64,
        time: Duration,
    ) -> Result<Option<Counterexample>> {
        Ok(self.search(program, seed, time)?.failure)
    }

    pub fn search(
        &self,
        program: &Arc<ProgramSubject>,
        seed: u64,
        time: Duration,
    ) -> Result<Hunted> {
        let search = Search {
            setup: self.setup,
            request: &Request { seed, ..Request::default() },
            jury: Arc::clone(self.jury),
            subject: program.clone(),
            program: Some(Arc::clone(program)),
            guesses: None,
        };
        let strongest = opening::strongest_tests(&*self.jury.problem)?;
        if let Some((_, found)) = opening::run(&search, strongest.iter())?.failure {
            return Ok(Hunted { failure: Some(found), passed: 0 });
        }
        let starts_slowly =
            self.size_limits.starts_slowly || program.start_time() > calibration::QUICK_START;
        let size_limits =
            *program.size_limits.get_or_init(|| SizeLimits { starts_slowly, ..self.size_limits });
        let options = Options {
            seed,
            size_limits,
            max_cells: Some(size_limits.most_cells),
            ..Options::default()
        };
        let campaign =
            Campaign::new(Arc::clone(self.jury), &options, self.setup.generator.clone())?;
        let tally =
            search.run_campaign(&Arc::new(campaign), Corpus::new(self.samples), Some(time))?;
        let passed = tally.totals.cases - tally.totals.unchecked;
        Ok(Hunted { failure: tally.failure.map(|found| found.counterexample), passed })
    }
}

/// The cases of each sample, which have been checked.
pub(crate) fn sample_files(setup: &Setup, jury: &Jury) -> Result<Vec<Vec<Case>>> {
    Ok(opening::samples(setup, jury)?.into_iter().map(|file| file.cases).collect())
}
