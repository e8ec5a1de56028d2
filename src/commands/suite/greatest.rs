//! Offers the case with the greatest answer that a climb reaches.

use anyhow::Result;

use super::candidates::Stock;
use super::selection::{Candidate, Selection};
use crate::commands::greatest::{AnswerHeight, ROUND, SMALL_STARTS, height, starts};
use crate::commands::matrix::Goal;
use crate::commands::searcher::Searcher;
use crate::problem::steering::is_worth_keeping;
use crate::runner::Climb;
use crate::system::budget::Budget;
use crate::system::interrupt::StopToken;
use crate::system::observer::Stage;

/// Its length is counted in rounds, so that a seed gives the same suite on any machine.
const ROUNDS: usize = 60;
const SLOW_ROUNDS: usize = 6;

/// Offers nothing unless the answers are positive numbers.
pub(super) fn greatest_answer(selection: &mut Selection, stock: &Stock) -> Result<()> {
    let Searcher { setup, jury, size_limits, .. } = selection.searcher;
    let small = stock
        .small
        .iter()
        .filter(|each| matches!(&each.cases[..], [case] if is_worth_keeping(case)));
    let mut small: Vec<_> =
        small.filter_map(|each| Some((height(&each.answer)?, &each.cases[0]))).collect();
    small.sort_by(|one, other| other.0.total_cmp(&one.0));
    if jury.problem.mutation().is_none() || small.first().is_none_or(|(height, _)| *height <= 0.0) {
        return Ok(());
    }
    let small = small.into_iter().take(SMALL_STARTS).map(|(_, case)| case.clone()).collect();
    let starts = starts(jury, small, *size_limits, stock.seed, StopToken::INTERRUPT)?;

    let is_slow = size_limits.starts_slowly
        || size_limits.routine_cells < usize::MAX
        || jury.validity.is_costly();
    let inputs = (starts.len() + ROUND * if is_slow { SLOW_ROUNDS } else { ROUNDS }) as u64;
    let stage =
        Stage::of_search(setup.observer, "climbing to the greatest answer", Some(inputs), None);
    let mut climb =
        Climb::new(&starts, jury, AnswerHeight::new(jury, None, StopToken::INTERRUPT), stock.seed);
    climb.run(starts.len()..=starts.len(), Some(inputs), Budget::UNLIMITED, &|tried| {
        stage.show(tried, "")
    })?;
    let Some(best) = climb.leaders.into_iter().next() else { return Ok(()) };
    let purpose = "the greatest answer that a climb from smaller cases reached";
    let file = Candidate::new("greatest", purpose, selection.plain(best.cases));
    selection.offer(file.meeting(Goal::Sort("greatest", 0))).map(drop)
}
