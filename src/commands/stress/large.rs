//! The cases that were too large for the reference during the search. It now gets a few of each
//! size with its whole limit. Beyond what it can answer, the program is checked against itself.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;

use super::search::Search;
use crate::findings::Reducer;
use crate::grid::geometry::Symmetry;
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::{ProgramSubject, Relation, SelfCheck, least_number};
use crate::jury::{Care, Comparison, Jury};
use crate::problem::generator::Options;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::{Case, file};
use crate::report::Question;
use crate::runner::campaign::{Campaign, Drawing};
use crate::runner::tally::Unchecked;
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::ordered::{self, break_if};

const CHECKED_PER_SIZE: usize = 4;
/// A relation is taken from the reference if it held on so many small cases, with so many answers.
const LESSONS: u64 = 80;
const LEAST_AGREEMENTS: usize = 20;
const LEAST_ANSWERS: usize = 3;
const TURNS: [Symmetry; 4] = [
    Symmetry { flip_rows: false, flip_cols: false, transpose: true },
    Symmetry { flip_rows: false, flip_cols: true, transpose: false },
    Symmetry { flip_rows: true, flip_cols: false, transpose: false },
    Symmetry { flip_rows: true, flip_cols: true, transpose: false },
];

#[derive(Default)]
pub(super) struct Revisited {
    /// How many of the cases have now passed a check by the reference.
    pub checked: u64,
    pub failure: Option<(u64, Counterexample)>,
    pub question: Option<Question>,
}

pub(super) fn revisit(
    search: &Search,
    program: &Arc<ProgramSubject>,
    unchecked: &Unchecked,
    size_limits: SizeLimits,
    stop: StopToken,
) -> Result<Revisited> {
    let _stage = Stage::of_search(search.setup.observer, "checking large cases", None, None);
    let mut revisited = Revisited::default();
    let all: Vec<&(u64, Case)> = unchecked
        .0
        .values()
        .flatten()
        .filter(|(_, case)| {
            case.cells() > size_limits.routine_cells.min(SMALL_CELLS)
                || size_limits.most_magnitude < u64::MAX
        })
        .collect();
    let few = unchecked
        .0
        .values()
        .flat_map(|own| own.iter().filter(|each| all.contains(each)).take(CHECKED_PER_SIZE));
    // The program is quick, so it goes first: the reference may use up all the time that is left.
    let suspicion =
        unless_cancelled(contradiction(search, program, &all, size_limits, stop))?.flatten();
    if let Some((index, found)) = suspicion {
        let twin = found.twin.as_ref().map(|twin| &twin.cases).filter(|cases| !cases.is_empty());
        let mut is_answered = true;
        for cases in [&found.cases].into_iter().chain(twin) {
            let (has_answer, failure) = program.try_against(cases, None, StopToken::INTERRUPT)?;
            if let Some(failure) = failure {
                return Ok(Revisited { failure: Some((index, failure)), ..revisited });
            }
            is_answered &= has_answer;
            if !has_answer {
                break;
            }
        }
        let guess = "what held of the reference's answers to small cases holds for large ones.";
        revisited.question = (!is_answered)
            .then(|| super::questions::question(&*search.jury.problem, guess, None, found));
    }
    let check = |(index, case): &(u64, Case), stop: StopToken| {
        Ok((*index, program.try_against(std::slice::from_ref(case), None, stop)?))
    };
    unless_cancelled(ordered::for_each(few, stop, check, |(index, (is_checked, failure))| {
        revisited.checked += u64::from(is_checked && failure.is_none());
        revisited.failure = failure.map(|failure| (index, failure));
        break_if(!is_checked || revisited.failure.is_some())
    }))?;
    Ok(revisited)
}

/// The first of `cases` on which the program breaks what the reference keeps, shrunk.
fn contradiction(
    search: &Search,
    program: &Arc<ProgramSubject>,
    cases: &[&(u64, Case)],
    size_limits: SizeLimits,
    stop: StopToken,
) -> Result<Option<(u64, Counterexample)>> {
    if cases.is_empty() || matches!(search.jury.comparison, Comparison::Program(_)) {
        return Ok(None);
    }
    let relations = learn(&search.jury, search.request.seed, size_limits, stop)?;
    let itself =
        SelfCheck { subject: Arc::clone(program), jury: Arc::clone(&search.jury), relations };
    let check = |&(index, ref case): &(u64, Case), stop: StopToken| {
        Ok(itself
            .check(std::slice::from_ref(case), &itself.relations, Care::Quick, stop)?
            .map(|found| (index, found)))
    };
    let Some((index, found)) = ordered::find_first(cases.iter().copied(), stop, check)? else {
        return Ok(None);
    };
    let reducer = Reducer {
        jury: &search.jury,
        subject: &itself,
        plan: &search.request.shrinking,
        observer: search.setup.observer,
    };
    Ok(Some((index, reducer.minimal(found, None))))
}

fn learn(
    jury: &Arc<Jury>,
    seed: u64,
    size_limits: SizeLimits,
    stop: StopToken,
) -> Result<Vec<Relation>> {
    let max_cells = Some(size_limits.routine_cells.min(SMALL_CELLS / 4));
    let size_limits = SizeLimits { most_magnitude: size_limits.routine_magnitude, ..size_limits };
    let campaign = Campaign::new(
        Arc::clone(jury),
        &Options { seed, size_limits, max_cells, one_per_file: true, ..Options::default() },
        None,
    )?;
    let answer = |cases: &[Case], stop: StopToken| -> Result<Option<Vec<u8>>> {
        Ok(jury
            .ask(&file::write(&*jury.problem, cases), None, stop)?
            .known()
            .map(|answers| answers.text))
    };
    let lesson = |index: u64, stop: StopToken| {
        let cases = campaign.draw(index, index, &mut Drawing::new(stop))?;
        let Some(plain) = Some(&cases)
            .filter(|cases| !cases.is_empty())
            .map(|cases| answer(cases, stop))
            .transpose()?
            .flatten()
        else {
            return Ok(None);
        };
        let mut agreements = [None; TURNS.len()];
        for (agrees, symmetry) in agreements.iter_mut().zip(TURNS) {
            if let Some(turned) = jury.turned(&cases, symmetry, stop)? {
                *agrees =
                    answer(&turned, stop)?.map(|other| jury.agree_when_turned(&plain, &other));
            }
        }
        Ok(Some((plain, agreements)))
    };
    let mut lessons = Vec::new();
    ordered::for_each(0..LESSONS, stop, lesson, |lesson| {
        lessons.extend(lesson);
        break_if(false)
    })?;
    let held = |&(place, _): &(usize, Symmetry)| {
        let tried =
            || lessons.iter().filter_map(|(answer, agreements)| Some((answer, agreements[place]?)));
        let answers: HashSet<&Vec<u8>> = tried().map(|(answer, _)| answer).collect();
        tried().all(|(_, agrees)| agrees)
            && tried().count() >= LEAST_AGREEMENTS
            && answers.len() >= LEAST_ANSWERS
    };
    let mut relations: Vec<Relation> = TURNS
        .into_iter()
        .enumerate()
        .filter(held)
        .map(|(_, symmetry)| Relation::Turn(symmetry))
        .collect();
    // -1 may mean "no way" in a case that did not come up.
    let least = lessons.iter().filter_map(|(answer, _)| least_number(answer)).min();
    relations.extend(least.filter(|&least| least >= -1).map(|_| Relation::AtLeast(-1)));
    Ok(relations)
}
