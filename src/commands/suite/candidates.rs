//! The sources of a suite's candidates. Each offers what the problem can give, which may be nothing.

use std::sync::Arc;

use anyhow::Result;

use super::selection::{Answered, Candidate, MAX_FILES, Selection, SuiteTest};
use super::{greatest, pool};
use crate::commands::matrix::Goal;
use crate::commands::searcher::Searcher;
use crate::commands::survey::Surveyed;
use crate::findings::Reducer;
use crate::grid::rng::Rng;
use crate::jury::{Finding, Jury, Subject};
use crate::problem::coverage::Coverage;
use crate::problem::file::{self, FileLimits};
use crate::problem::generation::{GENERATOR_FAMILY, Options};
use crate::problem::size_limits::SizeLimits;
use crate::problem::{Case, total_cells};
use crate::runner::{self, Campaign, Plan};
use crate::system::budget::Budget;
use crate::system::observer::{Silent, Stage};
use crate::system::ordered;

const MAX_SAMPLES: usize = 4;
const HARD_ATTEMPTS: usize = 24;
const BOUNDARY_ATTEMPTS: usize = 48;
/// Each of these costs the reference's whole time limit.
const MAX_TIME_OUTS: usize = 2;
/// Where a file holds many cases, so many small ones follow a hard one.
const FOLLOWERS: usize = 3;
/// No file has more cases, whatever the statement allows.
const MAX_CROWD: usize = 1_000_000;
/// Where a file holds one case, most files must go to cases that test many things at once.
const MAX_LONE_EXPOSING_TESTS: usize = 8;
/// The search for a fault gives up after so many cases, which the tests show is never needed.
const MAX_SEARCH: u64 = 200_000;
/// Shrinking is bounded by work and not by time, so that a seed always gives the same suite.
const SHRINK_CELLS: usize = 1_500_000;

/// What the sources draw on.
pub(super) struct Stock<'a> {
    pub seed: u64,
    /// These are small cases with their answers.
    pub small: &'a [Surveyed],
}

type Offer = fn(&mut Selection, &Stock) -> Result<()>;

/// Later ones see what the earlier ones cover.
pub(super) const SOURCES: [Offer; 9] = [
    samples,
    special_files,
    exposing_tests,
    hard_cases,
    crowd,
    greatest::greatest_answer,
    generator_extremes,
    pool::best_of_pool,
    unreached_boundaries,
];

impl Stock<'_> {
    pub fn rng(&self, purpose: &str, index: usize) -> Rng {
        Rng::new(self.seed, purpose, index as u64)
    }

    fn small_cases(&self) -> impl Iterator<Item = &Case> + Clone {
        self.small.iter().flat_map(|each| &each.cases)
    }
}

/// Takes as many of `cases` as make one file.
fn one_file(jury: &Jury, mut cases: impl Iterator<Item = Case>, limits: &FileLimits) -> Vec<Case> {
    file::in_files(&*jury.problem, &mut cases, limits).next().unwrap_or_default()
}

fn samples(selection: &mut Selection, stock: &Stock) -> Result<()> {
    const READABLE_CELLS: usize = 24;
    let Searcher { jury, samples, .. } = selection.searcher;
    let own = jury
        .problem
        .corpus()
        .first()
        .map(|text| file::read_in_order(&*jury.problem, text))
        .transpose()?;
    let given = own.into_iter().chain(samples.iter().map(|sample| sample.cases.clone()));
    let mut all: Vec<_> = given.take(MAX_SAMPLES).map(|cases| ("a sample", cases)).collect();
    let readable =
        stock.small.iter().min_by_key(|each| total_cells(&each.cases).abs_diff(READABLE_CELLS));
    if let Some(chosen) = readable.filter(|_| all.is_empty()) {
        all.push(("a small case, since no sample was given", chosen.cases.clone()));
    }
    for (index, (purpose, cases)) in all.into_iter().enumerate() {
        selection.offer(Candidate::new("sample", purpose, cases).meeting(Goal::Sample(index)))?;
    }
    Ok(())
}

fn special_files(selection: &mut Selection, stock: &Stock) -> Result<()> {
    let jury = &selection.searcher.jury;
    let files =
        jury.problem.coverage().into_iter().flat_map(|coverage| coverage.special_files(stock.seed));
    for (index, file) in files.enumerate() {
        let cases = one_file(jury, file.cases.into_iter(), &jury.problem.file_limits());
        selection.offer(
            Candidate::new(file.label, file.purpose, cases).meeting(Goal::Sort("special", index)),
        )?;
    }
    Ok(())
}

/// Searches as `stress` would for the first file that exposes a seeded fault.
pub(crate) fn first_exposure(
    jury: &Jury,
    faulty: &Subject,
    options: &Options,
    workers: usize,
) -> Result<Option<(Finding, u64)>> {
    let plan = Plan { cases: Some(MAX_SEARCH), ..Plan::new(Budget::UNLIMITED, workers) };
    let tally = runner::first_failure(
        Arc::new(Campaign::new(jury, options)?),
        jury,
        faulty,
        plan,
        &|_| {},
    )?;
    Ok(tally.failure.map(|found| (found.finding, found.block_end)))
}

/// Offers the smallest file that exposes each fault of the catalogue.
fn exposing_tests(selection: &mut Selection, stock: &Stock) -> Result<()> {
    let (matrix, setup) = (selection.matrix, selection.searcher.setup);
    let jury = &matrix.own_jury;
    let most =
        if jury.problem.framing().holds_many() { MAX_FILES / 2 } else { MAX_LONE_EXPOSING_TESTS };
    for (index, fault) in matrix.faults.iter().enumerate() {
        if selection.tests.len() > most || selection.covered.has(&Goal::Fault(fault.deviation)) {
            continue;
        }
        let faulty = Subject::with_fault(&jury.problem, fault.deviation);
        let options = Options { seed: stock.seed, ..Options::default() };
        let Some((found, _)) = first_exposure(jury, &faulty, &options, setup.choices.jobs)? else {
            continue;
        };
        let reducer = Reducer {
            most_cells: SHRINK_CELLS,
            ..Reducer::new(jury, &faulty, Budget::UNLIMITED, &Silent)
        };
        let cases = selection.plain(reducer.reduce(&found).finding.cases);
        let purpose = format!("a minimal witness against a program that {}", fault.description);
        selection
            .offer(Candidate::new("small", purpose, cases).meeting(Goal::Sort("witness", index)))?;
    }
    Ok(())
}

pub(super) fn hard_goal(index: usize) -> Goal {
    Goal::Sort("hard", index)
}

fn hard_cases(selection: &mut Selection, stock: &Stock) -> Result<()> {
    let Searcher { setup, jury, .. } = selection.searcher;
    let Some(coverage) = jury.problem.coverage() else { return Ok(()) };
    let count = coverage.hard_families().len();
    let stage = Stage::of_steps(setup.observer, "making large tests", count);
    let tests = ordered::map(0..count, |index| {
        hard_test(selection, stock, coverage, index).inspect(|_| stage.step())
    })?;
    tests.into_iter().flatten().for_each(|test| _ = selection.add(test));
    Ok(())
}

fn hard_test(
    selection: &Selection,
    stock: &Stock,
    coverage: &dyn Coverage,
    index: usize,
) -> Result<Option<SuiteTest>> {
    let Searcher { jury, size_limits, .. } = selection.searcher;
    let families = coverage.hard_families();
    let family = families[index];
    let is_unique = families.iter().filter(|&&each| each == family).count() == 1;
    let described =
        jury.problem.families().into_iter().find(|each| each.name == family && is_unique);
    let description =
        described.map_or("another mix of walls, symbols and numbers", |each| each.description);
    let mut rng = stock.rng("hard", index);
    // The size limits leave a wide margin, so the first two tests try the full size all the same.
    let mut limits = if index < 2 { SizeLimits::default() } else { *size_limits };
    let mut time_outs = 0;
    for attempt in 0..HARD_ATTEMPTS {
        let Some(hard) = coverage.hard_case(index, attempt, limits, &mut rng) else { continue };
        let cells = hard.size().area();
        // What a program fails to clear after a large case shows in a small one.
        let followers = stock
            .small_cases()
            .skip(index * FOLLOWERS)
            .take(FOLLOWERS * usize::from(attempt % 2 == 0));
        let cases = one_file(
            jury,
            [hard].into_iter().chain(followers.cloned()),
            &jury.problem.file_limits(),
        );
        let file =
            Candidate::new(family, format!("a large case: {description}"), selection.plain(cases));
        match selection.answer(file.meeting(hard_goal(index)))? {
            Answered::Test(test) if test.answer_bytes > 0 => return Ok(Some(*test)),
            Answered::Test(_) | Answered::Invalid => {}
            Answered::TooLarge if time_outs < MAX_TIME_OUTS => {
                time_outs += 1;
                let most_cells = size_limits.most_cells.min(cells / 8);
                limits = SizeLimits {
                    most_cells,
                    most_magnitude: size_limits.routine_magnitude,
                    ..*size_limits
                };
            }
            Answered::TooLarge | Answered::Discarded => break,
        }
    }
    Ok(None)
}

/// Offers a file of as many cases as the statement allows.
fn crowd(selection: &mut Selection, stock: &Stock) -> Result<()> {
    let jury = &selection.searcher.jury;
    let usual = jury.problem.file_limits();
    if usual.cases == 1 {
        return Ok(());
    }
    let most = jury
        .problem
        .coverage()
        .and_then(Coverage::most_cases)
        .unwrap_or(usual.cases)
        .min(MAX_CROWD);
    let least_cells = stock.small_cases().map(Case::cells).min().unwrap_or(0);
    let limits = FileLimits { cases: most, cells: usize::MAX, ..usual.clone() };
    // A limit on a sum may leave room for the very smallest cases only.
    let crowds = [usual.cells / most, 0].map(|share| {
        let fitting = stock.small_cases().filter(|case| case.cells() <= share.max(least_cells));
        one_file(jury, fitting.cycle().cloned(), &limits)
    });
    let cases = selection.plain(crowds.into_iter().rev().max_by_key(Vec::len).unwrap_or_default());
    let file = Candidate::new("many", "as many cases as a file may hold", cases);
    selection.offer(file.meeting(Goal::Sort("many", 0))).map(drop)
}

/// Offers the largest and the smallest file of a generator program.
fn generator_extremes(selection: &mut Selection, stock: &Stock) -> Result<()> {
    let mut made: Vec<&Surveyed> = stock.small.iter().filter(|each| each.is_from_program).collect();
    made.sort_by_key(|each| total_cells(&each.cases));
    for (chosen, which) in [(made.last(), "largest"), (made.first(), "smallest")] {
        let Some(chosen) = chosen else { continue };
        let purpose = format!("the {which} file that the generator made");
        selection.offer(
            Candidate::new(GENERATOR_FAMILY, purpose, chosen.cases.clone())
                .meeting(Goal::Sort(which, 0)),
        )?;
    }
    Ok(())
}

/// Has the problem build a file for each boundary that nothing has reached.
fn unreached_boundaries(selection: &mut Selection, stock: &Stock) -> Result<()> {
    let Searcher { setup, jury, .. } = selection.searcher;
    let Some(coverage) = jury.problem.coverage() else { return Ok(()) };
    let boundaries = coverage.boundaries(&[]);
    let stage = Stage::of_steps(setup.observer, "reaching the limits", boundaries.len());
    for (index, boundary) in boundaries.iter().enumerate() {
        stage.step();
        let purpose = format!("reaches the limit {}", boundary.name);
        let mut rng = stock.rng("limit", index);
        for attempt in 0..BOUNDARY_ATTEMPTS {
            if selection.covered.has(&Goal::Boundary(index)) {
                break;
            }
            let cases = coverage.file_at_boundary(index, attempt, &mut rng);
            let Some(cases) = cases.filter(|cases| coverage.boundaries(cases)[index].is_reached())
            else {
                continue;
            };
            match selection.answer(Candidate::new("limits", &purpose, cases))? {
                Answered::Test(test) => _ = selection.add(*test),
                Answered::Invalid => {}
                Answered::Discarded => break,
                Answered::TooLarge => {
                    let warning = format!(
                        "the reference is too slow for a test that {purpose}; see --reference-time-limit"
                    );
                    setup.observer.warn(&warning);
                    break;
                }
            }
        }
    }
    Ok(())
}
