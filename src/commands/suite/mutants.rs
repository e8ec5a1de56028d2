//! Makes a suite reject the mutants of its reference.

use anyhow::Result;

use super::selection::{Candidate, Selection};
use crate::commands::audit::MutantSearch;
use crate::commands::audit::holes::{HoleFinder, MutantResult};
use crate::commands::matrix::Goal;
use crate::report::MutantResults;

/// Adds a test for each hole, and settles the selection. It gives None if the reference is no source
/// file that can be edited.
pub(super) fn close_holes(
    selection: &mut Selection,
    search: MutantSearch,
) -> Result<Option<MutantResults>> {
    let Ok(finder) = HoleFinder::new(selection.searcher) else { return Ok(None) };
    let mut results = finder.try_mutants(&selection.stored(), search)?;
    for (number, (_, result)) in results.iter_mut().enumerate() {
        if let MutantResult::Hole(found) = result
            && let Some(place) = selection.offer(Candidate::new(
                "extra",
                "rejects a mutant of the reference",
                found.cases.clone(),
            ))?
        {
            *result = MutantResult::Killed(place);
        }
        if let MutantResult::Killed(place) = result {
            selection.credit(*place, Goal::Kills(number));
        }
    }
    let inputs: Vec<_> = selection.tests.iter().map(|test| test.stored.input.clone()).collect();
    selection.settle();
    // Where there was no room for a mutant's test, another may still reject it.
    for (number, (edit, result)) in results.iter_mut().enumerate() {
        if let MutantResult::Killed(place) = result
            && !selection.covered.has(&Goal::Kills(number))
        {
            *result = finder.confirm(edit, &inputs[*place].load()?, &selection.stored())?;
        }
    }
    Ok(Some(finder.report(&results)))
}
