//! The generated cases that `--fix`, `suite` and `audit` try programs on. They break no guess, and
//! the reference can answer them.

use std::sync::Arc;

use anyhow::Result;

use crate::config::Setup;
use crate::jury::{Jury, StoredTest, Subject};
use crate::problem::generation::Options;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::{Case, Problem, file};
use crate::runner::{self, AnswerPolicy, Campaign, Collected, Collector, Plan, Seed, Tally};
use crate::system::budget::Budget;
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::ordered::break_if;
use crate::system::spool::Spool;

/// Gives a problem's own sample, and tests that together expose every fault in its catalogue.
pub(super) fn strongest_tests(problem: &dyn Problem) -> Result<Vec<Seed>> {
    let sample = problem.corpus().first().map(|&text| (text, "the sample"));
    let tests = problem.coverage().map(|coverage| coverage.strongest_tests()).unwrap_or_default();
    let tests = tests.into_iter().map(|text| (text, "one of the fixed tests that open the run"));
    let read =
        |(text, title): (&[u8], &str)| Ok(Seed::fixed(file::read_in_order(problem, text)?, title));
    sample.into_iter().chain(tests).map(read).collect()
}

fn within(size_limits: SizeLimits, seed: u64) -> Options {
    Options { seed, size_limits, max_cells: Some(size_limits.most_cells), ..Options::default() }
}

pub(super) struct Searcher<'a> {
    pub setup: &'a Setup<'a>,
    pub jury: Jury,
    pub samples: Vec<Seed>,
    pub size_limits: SizeLimits,
}

impl<'a> Searcher<'a> {
    /// Reads the samples, and measures the reference unless the jury knows its size limits.
    pub fn new(setup: &'a Setup, jury: Jury) -> Result<Self> {
        let searcher = Self::for_small_cases(setup, jury)?;
        Ok(Self { size_limits: searcher.full_limits()?, ..searcher })
    }

    /// Leaves the slow part of the measuring until a search needs it.
    pub fn for_small_cases(setup: &'a Setup, jury: Jury) -> Result<Self> {
        let jury = jury.within_guesses();
        jury.required_oracle()?;
        let samples = setup.samples(&jury)?;
        let time = setup.settings.reference_time();
        let limits = runner::calibrate_routine(&jury, None, time, StopToken::INTERRUPT)?;
        Ok(Self { setup, jury, samples, size_limits: limits.unwrap_or_default() })
    }

    fn full_limits(&self) -> Result<SizeLimits> {
        let _stage = Stage::open(self.setup.observer, "measuring the reference");
        let time = self.setup.settings.reference_time();
        Ok(runner::calibrate(&self.jury, None, time, StopToken::INTERRUPT)?.unwrap_or_default())
    }

    pub fn sample_cases(&self) -> Vec<Case> {
        self.samples.iter().flat_map(|sample| sample.cases.clone()).collect()
    }

    /// Searches as `stress` does, among cases of at most so many `cells`.
    pub fn first_failure(
        &self,
        subject: &Subject,
        seed: u64,
        cells: usize,
        budget: Budget,
    ) -> Result<Tally> {
        let Self { setup, jury, .. } = self;
        let plan = |budget: Budget| Plan {
            samples: self.sample_cases(),
            ..Plan::new(budget, setup.choices.jobs)
        };
        let strongest = Arc::new(strongest_tests(&*jury.problem)?);
        let tally =
            runner::first_failure(strongest, jury, subject, plan(Budget::UNLIMITED), &|_| {})?;
        if tally.failure.is_some() {
            return Ok(tally);
        }
        let limits = self.full_limits()?;
        let size_limits = SizeLimits {
            starts_slowly: limits.starts_slowly || runner::starts_slowly(subject),
            most_cells: limits.most_cells.min(cells),
            ..limits
        };
        let options = Options { has_lanes: true, ..within(size_limits, seed) };
        let campaign = Campaign::new(jury, &options)?;
        let budget = budget.another(budget.length());
        let stage = Stage::of_search(setup.observer, jury.problem.name(), None, budget.left());
        let progress = |done: u64| stage.show(done, &format!("{done} cases"));
        runner::first_failure(Arc::new(campaign), jury, subject, plan(budget), &progress)
    }

    /// Gives the limits of cases that are small in their grids and in their numbers.
    pub fn small(&self) -> SizeLimits {
        let limits = self.size_limits.routine_up_to(SMALL_CELLS);
        SizeLimits { most_magnitude: limits.most_magnitude.min(SMALL_CELLS as u64), ..limits }
    }

    /// Makes tests to screen mutants on, from so many `blocks` of a steered campaign or as many as
    /// there is time for. The shortest comes first.
    pub fn screening_tests(
        &self,
        seed: u64,
        limits: SizeLimits,
        blocks: u64,
        budget: Budget,
        spool: &Spool,
    ) -> Result<Vec<StoredTest>> {
        let (campaign, samples) =
            (Campaign::new(&self.jury, &within(limits, seed))?, self.sample_cases());
        let collector = Collector {
            answering: AnswerPolicy::Quickly,
            samples: Some(&samples),
            stop: budget.stop(),
            ..Collector::new(&campaign, &self.jury, blocks)
        };
        let store = |made: Collected, _: StopToken| {
            let Some(answers) = made.expected.known() else { return Ok(None) };
            let hash = xxhash_rust::xxh3::xxh3_64(&made.input);
            let test =
                StoredTest::new("a generated test", &self.jury, made.input, Some(answers.text));
            Ok(Some((hash, StoredTest { usual_time: answers.cpu, ..test }.spooled(spool)?)))
        };
        let mut tests = Vec::new();
        unless_cancelled(collector.run(store, |test| {
            tests.extend(test);
            break_if(false)
        }))?;
        tests.sort_by_key(|(hash, test)| (test.bytes, *hash));
        tests.dedup_by_key(|(hash, _)| *hash);
        Ok(tests.into_iter().map(|(_, test)| test).collect())
    }
}
