//! The phase for the cases that were too large for the reference during the campaign. It now gets a
//! few of each size with its whole limit. Beyond what it can answer, the program is checked against
//! itself.
//!
//! A learnt symmetry can be false, so breaking it is a WA only if the reference confirms that.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;

use super::search::Search;
use crate::findings::Reducer;
use crate::grid::geometry::Symmetry;
use crate::jury::{Check, Effort, Finding, Jury, Outcome, Relation, Test, Unchecked, least_number};
use crate::problem::generation::Options;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::{Case, file};
use crate::runner::{AnswerPolicy, Campaign, Collected, Collector, shares};
use crate::system::budget::{Budget, Share};
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::ordered::{self, break_if};

const CHECKED_PER_SIZE: usize = 4;
/// A relation is tried on the reference's answers to so many small cases.
const LEARNING_CASES: u64 = 80;
/// It is taken to hold if it held on so many of them, with so many different answers.
const LEAST_AGREEMENTS: usize = 20;
const LEAST_ANSWERS: usize = 3;
const SYMMETRIES: [Symmetry; 4] = [
    Symmetry { flip_rows: false, flip_cols: false, transpose: true },
    Symmetry { flip_rows: false, flip_cols: true, transpose: false },
    Symmetry { flip_rows: true, flip_cols: false, transpose: false },
    Symmetry { flip_rows: true, flip_cols: true, transpose: false },
];

/// Gives the part of the budget that is kept back for this phase. Unless the user has set a time,
/// none is, and the reference gets as long as it needs.
pub(super) fn share(search: &Search) -> Share {
    if is_due(search) && search.request.time.is_some() {
        shares::stress::LARGE_CASES
    } else {
        Share::NONE
    }
}

pub(super) fn is_due(search: &Search) -> bool {
    search.is_open() && search.has_large_cases && search.jury.oracle.is_some()
}

pub(super) fn revisit(search: &mut Search) -> Result<()> {
    let _stage = Stage::open(search.setup.observer, "checking large cases");
    let budget =
        search.request.time.map_or(Budget::UNLIMITED, |_| search.budget.part(share(search)));
    let limits = search.options.size_limits;
    let mut by_size = std::mem::take(&mut search.unchecked).0;
    for cases in by_size.values_mut() {
        cases.retain(|(_, case)| {
            case.cells() > limits.routine_cells.min(SMALL_CELLS) || limits.most_magnitude < u64::MAX
        });
    }
    // The program is quick, so it goes first: the reference may use up all the time that is left.
    let all: Vec<&(u64, Case)> = by_size.values().flatten().collect();
    if let Some((index, found)) =
        unless_cancelled(contradiction(search, &all, budget.stop()))?.flatten()
    {
        settle(search, &found, index)?;
    }
    if !search.is_open() {
        return Ok(());
    }
    let few = by_size.values().flat_map(|cases| cases.iter().take(CHECKED_PER_SIZE));
    let (mut checked, mut finding) = (0, None);
    let check = |(index, case): &(u64, Case), stop: StopToken| {
        Ok((*index, against_reference(search, std::slice::from_ref(case), stop)?))
    };
    unless_cancelled(ordered::for_each(few, budget.stop(), check, |(index, outcome)| {
        let has_passed = matches!(outcome, Outcome::Pass);
        checked += u64::from(has_passed);
        let goes_on = has_passed || matches!(outcome, Outcome::Discard(_));
        finding = outcome.into_finding().map(|found| (found, index));
        break_if(!goes_on)
    }))?;
    search.totals.unchecked -= checked;
    finding.map_or(Ok(()), |(found, index)| search.take(found, index))
}

fn against_reference(search: &Search, cases: &[Case], stop: StopToken) -> Result<Outcome> {
    let input = file::write(&*search.jury.problem, cases);
    let test = Test::generated(&input, cases, Check::Reference(None));
    Ok(search.jury.evaluate(search.subject, test, Effort::Search, stop)?.outcome)
}

/// Asks the reference which of two outputs that contradict each other is wrong. If it cannot say,
/// they are a question.
fn settle(search: &mut Search, contradiction: &Finding, index: u64) -> Result<()> {
    let other = contradiction
        .follow_up
        .as_ref()
        .map(|other| &other.cases)
        .filter(|cases| !cases.is_empty());
    for cases in [&contradiction.cases].into_iter().chain(other) {
        match against_reference(search, cases, StopToken::INTERRUPT)? {
            Outcome::Pass => {}
            Outcome::Unchecked(Unchecked::TooLargeForReference) => {
                search.ask(contradiction);
                break;
            }
            outcome => {
                return outcome.into_finding().map_or(Ok(()), |found| search.take(found, index));
            }
        }
    }
    Ok(())
}

/// Finds the first of `cases` on which the program breaks what the reference keeps, and shrinks it.
fn contradiction(
    search: &Search,
    cases: &[&(u64, Case)],
    stop: StopToken,
) -> Result<Option<(u64, Finding)>> {
    let Search { jury, subject, .. } = search;
    if cases.is_empty() || !jury.has_one_answer() {
        return Ok(None);
    }
    let relations = learn_relations(jury, search.request.seed, search.options.size_limits, stop)?;
    let check = |(index, case): &(u64, Case), stop: StopToken| {
        let input = file::write_one(&*jury.problem, case);
        let test =
            Test::generated(&input, std::slice::from_ref(case), Check::Relations(&relations));
        let finding =
            jury.evaluate(subject, test, Effort::Screen(subject.time_limit()), stop)?.finding();
        Ok(finding.filter(|found| found.follow_up.is_some()).map(|found| (*index, found)))
    };
    let found = ordered::find_first(cases.iter().copied(), stop, check)?;
    let reduce = |found| {
        Reducer { fresh: None, ..search.reducer(jury, Duration::MAX) }.reduce(&found).finding
    };
    Ok(found.map(|(index, found)| (index, reduce(found))))
}

fn learn_relations(
    jury: &Jury,
    seed: u64,
    limits: SizeLimits,
    stop: StopToken,
) -> Result<Vec<Relation>> {
    let size_limits = limits.routine_up_to(SMALL_CELLS / 4);
    let options = Options {
        seed,
        size_limits,
        max_cells: Some(size_limits.most_cells),
        ..Options::default()
    };
    let campaign = Campaign::singly(jury, &options)?;
    let with_agreements = |made: Collected, stop: StopToken| {
        let Some(plain) = made.expected.known().map(|answers| answers.text) else {
            return Ok(None);
        };
        let mut agreements = [None; SYMMETRIES.len()];
        for (agrees, symmetry) in agreements.iter_mut().zip(SYMMETRIES) {
            if let Some(turned) = jury.turned(&made.file.cases, symmetry, stop)? {
                let other = jury.ask(&file::write(&*jury.problem, &turned), None, stop)?.known();
                *agrees = other.map(|other| jury.agree_under_symmetry(&plain, &other.text));
            }
        }
        Ok(Some((plain, agreements)))
    };
    let mut seen = Vec::new();
    let collector = Collector {
        answering: AnswerPolicy::Quickly,
        stop,
        ..Collector::new(&campaign, jury, LEARNING_CASES)
    };
    collector.run(with_agreements, |answered| {
        seen.extend(answered);
        break_if(false)
    })?;
    let has_held = |&(place, _): &(usize, Symmetry)| {
        let tried =
            || seen.iter().filter_map(|(answer, agreements)| Some((answer, agreements[place]?)));
        let answers: HashSet<&Vec<u8>> = tried().map(|(answer, _)| answer).collect();
        tried().all(|(_, agrees)| agrees)
            && tried().count() >= LEAST_AGREEMENTS
            && answers.len() >= LEAST_ANSWERS
    };
    let held = SYMMETRIES.into_iter().enumerate().filter(has_held);
    let mut relations: Vec<Relation> =
        held.map(|(_, symmetry)| Relation::Symmetric(symmetry)).collect();
    // -1 may mean "no way" in a case that did not come up.
    let least = seen.iter().filter_map(|(answer, _)| least_number(answer)).min();
    relations.extend(least.filter(|&least| least >= -1).map(|_| Relation::AtLeast(-1)));
    Ok(relations)
}
