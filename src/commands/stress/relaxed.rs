//! The phase that relaxes one guess about the input at a time, after a search that found nothing.

use std::sync::Arc;

use anyhow::Result;

use super::search::Search;
use crate::problem::generation::Options;
use crate::problem::size_limits::SMALL_CELLS;
use crate::runner::{Campaign, Plan, shares};
use crate::system::budget::Share;
use crate::system::interrupt;

/// More would bury the one that matters.
const MAX_QUESTIONS: usize = 5;
/// Each relaxed guess gets so many cases where the run is bounded by its cases, unless it has fewer.
const LEAST_CASES: u64 = 50;

/// Gives the part of the budget that is kept back for this phase.
pub(super) fn share(search: &Search) -> Share {
    if is_due(search) { shares::stress::RELAXED_GUESSES } else { Share::NONE }
}

pub(super) fn is_due(search: &Search) -> bool {
    let is_first_shard = search.request.shard.is_none_or(|shard| shard.index == 1);
    let has_guesses = search.jury.guesses.rules().is_some_and(|rules| !rules.relaxed.is_empty());
    search.is_open() && has_guesses && is_first_shard && search.request.family.is_none()
}

pub(super) fn relax_each_guess(search: &mut Search) -> Result<()> {
    let juries = search.jury.relaxing_each_guess();
    let cases =
        search.request.cases.map(|cases| (cases / juries.len() as u64).max(LEAST_CASES.min(cases)));
    let size_limits = search.options.size_limits;
    let max_cells = Some(size_limits.most_cells.min(2 * SMALL_CELLS));
    let options =
        Options { seed: search.request.seed, size_limits, max_cells, ..Options::default() };
    let mut left = search.budget.part(shares::stress::RELAXED_GUESSES).length();
    for (place, mut jury) in juries.iter().cloned().enumerate() {
        if interrupt::requested()
            || !search.is_open()
            || search.totals.questions.len() >= MAX_QUESTIONS
        {
            break;
        }
        jury.generator = None;
        let share = Share::one_of(juries.len() - place);
        let budget =
            search.setup.budget(left.map_or(shares::stress::MOST_PER_GUESS, |left| share.of(left)));
        let campaign = Arc::new(Campaign::new(&jury, &options)?);
        let tally = search.first_failure(campaign, &jury, Plan { cases, ..search.plan(budget) })?;
        left = left.map(|left| left.saturating_sub(budget.spent()));
        let Some(mut finding) = tally.failure.map(|found| found.finding) else { continue };
        if finding.guess.is_some() {
            finding = search
                .reducer(&jury, shares::stress::SHRINKING_A_QUESTION)
                .reduce(&finding)
                .finding;
        }
        match finding.guess {
            Some(_) => search.ask(&finding),
            None => search.take(finding, 0)?,
        }
    }
    Ok(())
}
