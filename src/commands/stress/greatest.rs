//! The phase that climbs to the greatest answer, and tries the program on the way.

use anyhow::Result;

use super::search::Search;
use crate::commands::greatest::{AnswerHeight, starts};
use crate::runner::{Climb, shares};
use crate::system::budget::Share;
use crate::system::observer::Stage;

/// Gives the part of the budget that is kept back for this phase.
pub(super) fn share(search: &Search) -> Share {
    let own = shares::stress::GREATEST_ANSWER.0 * search.share_of_search().0;
    if is_due(search) { Share(own) } else { Share::NONE }
}

/// A run that is narrowed or counted gets only the cases that it asks for.
pub(super) fn is_due(search: &Search) -> bool {
    let Search { request, jury, .. } = search;
    search.is_open()
        && search.has_program()
        && !search.greatest.is_empty()
        && jury.reference().is_some()
        && jury.problem.mutation().is_some()
        && request.cases.is_none()
        && !request.is_narrowed()
}

pub(super) fn climb(search: &mut Search) -> Result<()> {
    let _stage = Stage::open(search.setup.observer, "climbing to the greatest answer");
    let budget = search.budget.part(share(search));
    let Search { jury, request, options, .. } = &*search;
    let seed = request.seed.wrapping_add(request.shard.map_or(0, |shard| shard.index << 32));
    let starts = starts(jury, search.greatest.clone(), options.size_limits, seed, budget.stop())?;
    let objective = AnswerHeight::new(jury, Some(search.subject), budget.stop());
    let mut climb = Climb::new(&starts, jury, objective, seed);
    climb.run(starts.len()..=starts.len(), None, budget, &|_| {})?;
    let (failure, index) = (climb.failure, climb.tried);
    failure.map_or(Ok(()), |(_, found)| search.take(found, index))
}
