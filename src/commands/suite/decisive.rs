//! Finds small cases in which many things decide the answer. A program that gets any of those
//! things wrong is likely to fail such a case, whatever its slip is.
//!
//! A thing decides an answer if the reference gives another once that thing is edited. Each climb
//! looks for what the climbs before it have left undecided.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::candidates::Stock;
use super::cover::Covered;
use super::selection::Selection;
use crate::commands::matrix::Goal;
use crate::commands::searcher::Searcher;
use crate::commands::survey::{self, KnownKind};
use crate::jury::{Jury, timeouts};
use crate::problem::coverage::Aspect;
use crate::problem::{Case, file};
use crate::runner::{Climb, Objective, Score, Seed, shares};
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::ordered;

/// Each cell costs a run of the reference, so a case has at most this many, or twice the fewest.
const CELLS: usize = 80;
const MOST_CELLS: usize = 400;
const ROUND: usize = 16;
const STARTS: usize = 4;
/// A reference may hang on an edit that only a validator rules out. It is not asked after so many.
const MAX_SETBACKS: usize = 8;

/// The work is counted in cases, so that a seed gives the same suite unless the reference is slow.
const SURVEYED: usize = 256;
const CLIMBS: usize = 16;
const ROUNDS: usize = 12;
const ROUNDS_WITH_SLOW_START: usize = 2;

/// A case, with its reference's answer and a goal for each aspect that decides that.
#[derive(Clone)]
pub(super) struct Decided {
    pub case: Case,
    pub answer: Vec<u8>,
    pub goals: Vec<Goal>,
}

pub(super) fn decisive_cases(selection: &Selection, stock: &Stock) -> Result<Vec<Decided>> {
    let Searcher { setup, jury, size_limits, .. } = selection.searcher;
    let rounds = if size_limits.starts_slowly { ROUNDS_WITH_SLOW_START } else { ROUNDS };
    let budget = setup.budget(shares::suite::DECISIVE_CASES);
    let stage = Stage::of_steps(setup.observer, "making cases that much decides", CLIMBS);
    let small =
        stock.small.iter().filter(|each| !each.is_from_program).flat_map(|each| &each.cases);
    let fewest = small.clone().map(Case::cells).min().unwrap_or(0);
    let most_cells = (2 * fewest).clamp(CELLS, MOST_CELLS).min(size_limits.routine_cells);
    let (kinds, (setbacks, covered, seen)) = (&selection.matrix.kinds, Default::default());
    let stop = budget.up_to(shares::suite::SURVEY).stop();
    let mut goal = NewlyDecided { jury, kinds, most_cells, stop, setbacks, covered, seen };
    let mut small = Vec::from_iter(small.filter(|case| case.cells() <= most_cells));
    stock.rng("surveyed", 0).shuffle(&mut small);
    small.truncate(SURVEYED);
    let surveyed = ordered::map(small, |case| goal.decided(case))?;
    let mut found = Vec::from_iter(surveyed.into_iter().flatten());

    for number in 0..if found.is_empty() { 0 } else { CLIMBS } {
        let own = budget.part_of_rest(shares::suite::ONE_CLIMB);
        goal.stop = own.stop();
        found.sort_by_cached_key(|each| std::cmp::Reverse(goal.covered.variety(&each.goals)));
        let start = |each: &Decided| Seed::fixed(vec![each.case.clone()], "a start");
        let starts = Vec::from_iter(found.iter().take(STARTS).map(start));
        let mut climb = Climb::new(&starts, jury, goal, stock.rng("decisive", number).bits());
        let inputs = Some((ROUND * (1 + rounds)) as u64);
        climb.run(starts.len()..=starts.len(), inputs, own, &|_| {})?;
        goal = climb.objective;
        let seen = std::mem::take(goal.seen.get_mut().unwrap_or_else(PoisonError::into_inner));
        let is_seen = |case: &Case| seen.iter().find(|each| each.case == *case).cloned();
        let leaders = Vec::from_iter(climb.leaders.iter().filter_map(|it| is_seen(&it.cases[0])));
        leaders.first().inspect(|best| goal.covered.add(&best.goals));
        found.extend(leaders);
        stage.step();
    }
    Ok(found)
}

/// Scores a case by what it adds to the goals that are `covered`.
struct NewlyDecided<'a> {
    jury: &'a Jury,
    kinds: &'a [KnownKind],
    most_cells: usize,
    stop: StopToken<'a>,
    setbacks: AtomicUsize,
    covered: Covered,
    seen: Mutex<Vec<Decided>>,
}

impl NewlyDecided<'_> {
    /// Gives None if the case has no edits, if the reference fails on it or on one of them, or if
    /// the time is up.
    fn decided(&self, case: &Case) -> Result<Option<Decided>> {
        if self.stop.is_due() || self.setbacks.load(Relaxed) >= MAX_SETBACKS {
            return Ok(None);
        }
        let problem = &*self.jury.problem;
        let edits = problem.coverage().map(|it| it.single_edits(case)).unwrap_or_default();
        if edits.is_empty() {
            return Ok(None);
        }
        let cases = edits.iter().map(|edit| &edit.case).chain([case]);
        let inputs = Vec::from_iter(cases.map(|case| file::write_one(problem, case)));
        let patience = timeouts::REFERENCE_ON_DOUBTFUL_INPUT;
        let asked = unless_cancelled(self.jury.ask_each(&inputs, patience, self.stop))?;
        let is_setback = matches!(asked, Some(None));
        self.setbacks.fetch_add(is_setback.into(), Relaxed);
        let Some(mut answers) = asked.flatten() else {
            return Ok(None);
        };
        let answer = answers.pop().expect("the case itself has been asked");
        // Of a walk only the length counts, since another tie is no other answer.
        let gist =
            |text: &[u8]| problem.symmetries().map_or(text.to_vec(), |it| it.invariant(text));
        let (own, kind) = (gist(&answer), survey::kinds_in(&answer, self.kinds));
        let deciding = edits.iter().zip(&answers).filter(|(_, other)| gist(other) != own);
        // Every few edits that decide are a goal too, whatever they touch.
        let aspects = deciding.enumerate().flat_map(|(count, (edit, _))| {
            edit.aspects.iter().copied().chain([Aspect::of(("count", count / 4))])
        });
        let mut goals = Vec::from_iter(aspects.map(|it| Goal::Decides(it.when(&kind))));
        goals.sort();
        goals.dedup();
        Ok(Some(Decided { case: case.clone(), answer, goals }))
    }
}

impl Objective for NewlyDecided<'_> {
    const SCORES_TO_BELIEVE: usize = 1;

    fn round(&self) -> usize {
        ROUND
    }

    fn score(&self, cases: &[Case]) -> Result<Score> {
        let case = Some(&cases[0]).filter(|case| case.cells() <= self.most_cells);
        let Some(decided) = case.map(|case| self.decided(case)).transpose()?.flatten() else {
            return Ok(Score::Nothing);
        };
        let score = self.covered.variety(&decided.goals);
        self.seen.lock().unwrap_or_else(PoisonError::into_inner).push(decided);
        Ok(Score::Of(score as f64))
    }
}
