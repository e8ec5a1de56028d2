//! The phases before the campaign, whose files are in none of its counts: inputs saved by earlier
//! runs, the samples, the problem's strongest tests, and a few tiny cases.

use std::sync::Arc;

use anyhow::Result;

use super::search::Search;
use crate::commands::searcher::strongest_tests;
use crate::findings::saved::SavedFailure;
use crate::problem::file;
use crate::problem::generation::Options;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::runner::{Campaign, Collected, Collector, Plan, Seed, SeedKind, Source, shares};
use crate::system::budget::Budget;
use crate::system::interrupt::StopToken;
use crate::testset::Entry;
use crate::text::{Name, decoded};

/// Any reference can manage so many cells.
const TINY_CELLS: usize = 12;
pub(super) const TINY_CASES: u64 = 24;
/// There are fewer where each takes several runs of a validator.
const COSTLY_TINY_CASES: u64 = 3;

/// Runs all the saved inputs and samples, and then the strongest tests while there is time.
pub(super) fn try_given(search: &mut Search) -> Result<()> {
    let (mut seeds, folders): (Vec<Seed>, Vec<SavedFailure>) =
        saved_inputs(search)?.into_iter().unzip();
    if search.has_program() {
        seeds.extend_from_slice(&search.samples);
    }
    let required = seeds.len().max(1);
    if search.has_program() && !search.request.is_narrowed() {
        seeds.extend(strongest_tests(&*search.jury.problem)?);
    }
    try_seeds(search, seeds, &folders, required, search.budget)?;
    if search.jury.oracle.is_none() && search.is_open() && search.totals.questions.is_empty() {
        let has_answer = |sample: &&Seed| matches!(sample.kind, SeedKind::Sample(Some(_)));
        search.totals.samples_passed = search.samples.iter().filter(has_answer).count() as u64;
    }
    Ok(())
}

/// A plain bug shows on tiny cases, before any time goes into measuring a slow reference.
pub(super) fn wants_tiny(search: &Search) -> bool {
    let has_small_cases =
        search.jury.problem.probes().is_some_and(|probes| probes.fewest_cells() <= SMALL_CELLS);
    search.is_open() && search.has_program() && !search.request.is_narrowed() && has_small_cases
}

pub(super) fn try_tiny(search: &mut Search) -> Result<()> {
    let options = Options {
        seed: !search.request.seed,
        max_cells: Some(TINY_CELLS),
        size_limits: SizeLimits::with_tiny_numbers(),
        is_costly: true,
        ..Options::default()
    };
    let mut jury = search.jury.clone();
    jury.generator = None;
    let campaign = Campaign::new(&jury, &options)?;
    let count = if jury.validity.is_costly() { COSTLY_TINY_CASES } else { TINY_CASES };
    let count = count.min(search.request.cases.unwrap_or(u64::MAX));
    let blocks = (0..)
        .map_while(|number| campaign.block(number))
        .take_while(|block| block.indices.end <= count);
    let (files, _) = Collector::new(&campaign, &jury, blocks.count() as u64).all()?;
    let seed = |made: Collected| {
        let title = "one of the tiny cases that are tried first".to_owned();
        Seed { cases: made.file.cases, title, kind: SeedKind::Tiny }
    };
    let required = usize::from(search.totals.opening_cases == 0);
    try_seeds(
        search,
        files.into_iter().map(seed).collect(),
        &[],
        required,
        search.budget.up_to(shares::stress::TINY_CASES),
    )
}

/// The first seeds are the saved inputs of those `folders`.
fn try_seeds(
    search: &mut Search,
    seeds: Vec<Seed>,
    folders: &[SavedFailure],
    required: usize,
    budget: Budget,
) -> Result<()> {
    if seeds.is_empty() {
        return Ok(());
    }
    let seeds = Arc::new(seeds);
    let plan = Plan { required_blocks: required as u64, ..search.plan(budget) };
    let tally = search.first_failure(seeds.clone(), &search.jury, plan)?;
    let totals = &mut search.totals;
    totals.saved_passed += tally.saved_passed;
    totals.opening_cases += tally.seed_cases;
    if tally.totals.slowest_ms > totals.slowest_ms {
        (totals.slowest_ms, totals.slowest) = (tally.totals.slowest_ms, tally.totals.slowest);
    }
    if let Some(found) = tally.failure {
        totals.seconds = search.budget.spent().as_secs_f64();
        let place = found.index as usize;
        search.take_from_seed(found.finding, &seeds[place], folders.get(place))?;
    }
    search.take_question(tally.question);
    Ok(())
}

/// Gives the inputs under `--failures` that are of this problem and still valid, the newest first.
fn saved_inputs(search: &Search) -> Result<Vec<(Seed, SavedFailure)>> {
    let Search { request, jury, .. } = search;
    let identity = search.identity();
    let is_loose = request.loose && jury.problem.can_exceed_limits();
    let mut inputs: Vec<(Seed, SavedFailure)> = Vec::new();
    let own = SavedFailure::all_under(&request.shrinking.failures)
        .filter(|saved| identity.owns(&saved.record.origin));
    for failure in own {
        for path in failure.inputs().iter().filter(|path| path.is_file()) {
            let Ok(bytes) = Entry::named(path).load() else { continue };
            let Ok(cases) = file::read_in_order(&*jury.problem, &decoded(&bytes)) else { continue };
            let is_new = !cases.is_empty() && inputs.iter().all(|(seed, _)| seed.cases != cases);
            if is_new && (is_loose || jury.is_valid(&cases, StopToken::INTERRUPT)?) {
                let kind = SeedKind::Saved { has_answer: path.with_extension("ans").is_file() };
                let title = format!("the saved input {}", path.shown());
                inputs.push((Seed { cases, title, kind }, failure.clone()));
            }
        }
    }
    Ok(inputs)
}
