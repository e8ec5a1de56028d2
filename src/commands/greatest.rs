//! Climbs on the reference's output, to the case with the greatest answer. A program that takes too
//! small a number for infinity fails only there.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use crate::grid::rng::Rng;
use crate::jury::{Check, Effort, Jury, Subject, Test};
use crate::problem::size_limits::SizeLimits;
use crate::problem::{Case, file, total_cells};
use crate::runner::{Objective, Score, Seed};
use crate::system::interrupt::StopToken;
use crate::system::ordered;
use crate::text::Tokens;

/// The climb starts from the hard cases at this size. Larger ones would take too many steps.
const CELLS: usize = 900;
/// A case may grow to this size on the way. A larger one would make the climb slow.
const MAX_CELLS: usize = 16 * CELLS;
const ATTEMPTS_PER_FAMILY: usize = 4;
/// It also starts from so many of the small cases with the greatest answers.
pub(super) const SMALL_STARTS: usize = 6;
pub(super) const ROUND: usize = 48;

/// Gives the last number of the first line that has one, which passes over a case's label.
pub(super) fn height(answer: &[u8]) -> Option<f64> {
    let number = |word: &[u8]| {
        str::from_utf8(word).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
    };
    answer
        .split(|&byte| byte == b'\n')
        .find_map(|line| Tokens::exact(line).filter_map(number).last())
}

pub(super) struct AnswerHeight<'a> {
    jury: &'a Jury,
    /// This is tried on each case whose answer is greater than any before.
    subject: Option<&'a Subject>,
    record: Mutex<f64>,
    stop: StopToken<'a>,
}

impl<'a> AnswerHeight<'a> {
    pub fn new(jury: &'a Jury, subject: Option<&'a Subject>, stop: StopToken<'a>) -> Self {
        Self { jury, subject, record: Mutex::new(0.0), stop }
    }

    fn is_record(&self, height: f64) -> bool {
        let mut record = self.record.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new = height > *record;
        *record = record.max(height);
        is_new
    }
}

impl Objective for AnswerHeight<'_> {
    const SCORES_TO_BELIEVE: usize = 1;

    fn round(&self) -> usize {
        ROUND
    }

    fn score(&self, cases: &[Case]) -> Result<Score> {
        let Self { jury, stop, .. } = *self;
        if total_cells(cases) > MAX_CELLS {
            return Ok(Score::Nothing);
        }
        let input = file::write(&*jury.problem, cases);
        let answers = jury.ask(&input, None, stop)?.known();
        let Some(height) = answers.and_then(|answers| height(&answers.text)) else {
            return Ok(Score::Nothing);
        };
        let Some(subject) = self.subject.filter(|_| self.is_record(height)) else {
            return Ok(Score::Of(height));
        };
        let test = Test::generated(&input, cases, Check::Reference(None));
        let found = jury.evaluate(subject, test, Effort::Search, StopToken::INTERRUPT)?.finding();
        let failure = found.filter(|found| !found.may_be_right());
        Ok(failure.map_or(Score::Of(height), |found| Score::Failure(found.into())))
    }
}

/// Lists what the climb starts from: these `small` cases, and each hard case at a middling size.
pub(super) fn starts(
    jury: &Jury,
    small: Vec<Case>,
    size_limits: SizeLimits,
    seed: u64,
    stop: StopToken,
) -> Result<Vec<Seed>> {
    let Some(coverage) = jury.problem.coverage() else { return Ok(Vec::new()) };
    let limits = SizeLimits {
        most_cells: size_limits.routine_cells.min(size_limits.most_cells).min(CELLS),
        most_magnitude: size_limits.routine_magnitude.min(CELLS as u64),
        ..size_limits
    };
    let families = coverage.hard_families().len();
    let hard = ordered::map(0..families * ATTEMPTS_PER_FAMILY, |index| {
        stop.check()?;
        let mut rng = Rng::new(seed, "foot", index as u64);
        let case = coverage.hard_case(index % families, index / families % 3, limits, &mut rng);
        let Some(case) = case else { return Ok(None) };
        Ok(jury.is_valid(std::slice::from_ref(&case), stop)?.then_some(case))
    })?;
    let cases = small.into_iter().chain(hard.into_iter().flatten());
    Ok(cases.map(|case| Seed::fixed(vec![case], "a start")).collect())
}
