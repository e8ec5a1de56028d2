//! Climbs on the reference's output, to the case with the greatest answer.

use anyhow::Result;

use super::candidates::Stock;
use super::selection::{Candidate, Selection};
use crate::commands::matrix::Goal;
use crate::commands::searcher::Searcher;
use crate::jury::Jury;
use crate::problem::size_limits::SizeLimits;
use crate::problem::steering::is_worth_keeping;
use crate::problem::{Case, file, total_cells};
use crate::runner::{Climb, Objective, Score, Seed};
use crate::system::budget::Budget;
use crate::system::interrupt::StopToken;
use crate::system::observer::Stage;
use crate::system::ordered;
use crate::text::Tokens;

/// The climb starts from the hard cases at this size. Larger ones would take too many steps.
const CELLS: usize = 900;
/// A case may grow to this size on the way. A larger one would make the climb slow.
const MAX_CELLS: usize = 16 * CELLS;
const ATTEMPTS_PER_FAMILY: usize = 4;
/// It also starts from so many of the small cases with the greatest answers.
const SMALL_STARTS: usize = 6;
const ROUND: usize = 48;
/// Its length is counted in rounds, so that a seed gives the same suite on any machine.
const ROUNDS: usize = 60;
const SLOW_ROUNDS: usize = 6;

/// Gives the last number of the first line that has one, which passes over a case's label.
fn height(answer: &[u8]) -> Option<f64> {
    let number = |word: &[u8]| {
        str::from_utf8(word).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
    };
    answer
        .split(|&byte| byte == b'\n')
        .find_map(|line| Tokens::exact(line).filter_map(number).last())
}

struct AnswerHeight<'a> {
    jury: &'a Jury,
}

impl Objective for AnswerHeight<'_> {
    const SCORES_TO_BELIEVE: usize = 1;

    fn round(&self) -> usize {
        ROUND
    }

    fn score(&self, cases: &[Case]) -> Result<Score> {
        if total_cells(cases) > MAX_CELLS {
            return Ok(Score::Nothing);
        }
        let answers = self
            .jury
            .ask(&file::write(&*self.jury.problem, cases), None, StopToken::INTERRUPT)?
            .known();
        Ok(answers.and_then(|answers| height(&answers.text)).map_or(Score::Nothing, Score::Of))
    }
}

/// Offers nothing unless the answers are positive numbers.
pub(super) fn greatest_answer(selection: &mut Selection, stock: &Stock) -> Result<()> {
    let Searcher { setup, jury, size_limits, .. } = selection.searcher;
    let Some(coverage) = jury.problem.coverage().filter(|_| jury.problem.mutation().is_some())
    else {
        return Ok(());
    };
    let small = stock
        .small
        .iter()
        .filter(|each| matches!(&each.cases[..], [case] if is_worth_keeping(case)));
    let mut small: Vec<_> =
        small.filter_map(|each| Some((height(&each.answer)?, &each.cases))).collect();
    small.sort_by(|one, other| other.0.total_cmp(&one.0));
    if small.first().is_none_or(|(height, _)| *height <= 0.0) {
        return Ok(());
    }
    let limits = SizeLimits {
        most_cells: size_limits.routine_cells.min(size_limits.most_cells).min(CELLS),
        most_magnitude: size_limits.routine_magnitude.min(CELLS as u64),
        ..*size_limits
    };
    let families = coverage.hard_families().len();
    let hard = ordered::map(0..families * ATTEMPTS_PER_FAMILY, |index| {
        let case = coverage.hard_case(
            index % families,
            index / families % 3,
            limits,
            &mut stock.rng("foot", index),
        );
        let cases = Vec::from_iter(case);
        Ok((!cases.is_empty() && jury.is_valid(&cases, StopToken::INTERRUPT)?).then_some(cases))
    })?;
    let starts = small
        .into_iter()
        .take(SMALL_STARTS)
        .map(|(_, cases)| cases.clone())
        .chain(hard.into_iter().flatten());
    let starts: Vec<Seed> = starts.map(|cases| Seed::fixed(cases, "a start")).collect();

    let is_slow = size_limits.starts_slowly
        || size_limits.routine_cells < usize::MAX
        || jury.validity.is_costly();
    let inputs = (starts.len() + ROUND * if is_slow { SLOW_ROUNDS } else { ROUNDS }) as u64;
    let stage =
        Stage::of_search(setup.observer, "climbing to the greatest answer", Some(inputs), None);
    let mut climb = Climb::new(&starts, jury, AnswerHeight { jury }, stock.seed);
    climb.run(starts.len()..=starts.len(), Some(inputs), Budget::UNLIMITED, &|tried| {
        stage.show(tried, "")
    })?;
    let Some(best) = climb.leaders.into_iter().next() else { return Ok(()) };
    let purpose = "the greatest answer that a climb from smaller cases reached";
    let file = Candidate::new("greatest", purpose, selection.plain(best.cases));
    selection.offer(file.meeting(Goal::Sort("greatest", 0))).map(drop)
}
