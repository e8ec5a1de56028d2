//! Makes a suite reject the user's wrong programs, by searching as `stress` does.

use std::time::Duration;

use anyhow::{Result, bail};

use super::selection::{Candidate, Selection};
use crate::commands::matrix::Goal;
use crate::config::submissions::Submission;
use crate::exec::{Built, Limits};
use crate::jury::{Finding, Subject, timeouts};
use crate::problem::Verdict;
use crate::problem::size_limits::SMALL_CELLS;
use crate::runner::{first_rejection, shares};
use crate::system::budget::{Budget, Share};
use crate::system::ordered;
use crate::text::Name;

/// The place of a test that rejects a program, and the verdict that it gives.
type Rejected = Option<(usize, Verdict)>;

/// Each program is searched for up to this much `time`.
pub(super) fn reject_all(
    selection: &mut Selection,
    wrong: &[Submission],
    seed: u64,
    time: Duration,
) -> Result<()> {
    let setup = selection.searcher.setup;
    for (index, built) in
        ordered::map(wrong, |wrong| wrong.build(&setup.limits))?.into_iter().enumerate()
    {
        let Built::Ready(program) = built else { continue };
        let name = wrong[index].name.shown();
        let mut search = WrongSearch { selection, name: &name, seed, budget: setup.budget(time) };
        let subject = (*program).into();
        let Some((mut test, verdict)) = search.reject(&subject)? else { continue };
        if verdict.is_limit()
            && let Some((small, _)) = search.find_small_failure(&subject)?
        {
            test = small;
        } else if verdict == Verdict::TimeLimit
            && let Built::Ready(patient) = wrong[index].build(&Limits {
                time: timeouts::with_safety_margin(setup.limits.time),
                ..setup.limits.clone()
            })?
        {
            match search.reject(&(*patient).into())? {
                Some((firmer, _)) => test = firmer,
                None => setup.observer.warn(&format!("{name} takes less than twice the time limit, so it may pass on a faster machine")),
            }
        }
        selection.credit(test, Goal::Rejects(index));
    }
    Ok(())
}

/// The search against one wrong program.
struct WrongSearch<'a, 'b> {
    selection: &'a mut Selection<'b>,
    name: &'a str,
    seed: u64,
    budget: Budget,
}

fn verdict_of((place, finding): (usize, Finding)) -> Rejected {
    finding.guess.is_none().then(|| (place, finding.verdict()))
}

impl WrongSearch<'_, '_> {
    /// Adds a test that rejects the program, if there is none yet.
    fn reject(&mut self, subject: &Subject) -> Result<Rejected> {
        let searcher = self.selection.searcher;
        if let Some(rejected) =
            first_rejection(subject, &self.selection.stored())?.and_then(verdict_of)
        {
            return Ok(Some(rejected));
        }
        searcher.setup.observer.note(&format!("searching for a test that rejects {}", self.name));
        let mut seed = self.seed;
        while !self.budget.is_spent()
            && let Some(found) = searcher
                .first_failure(subject, seed, usize::MAX, self.budget.part_of_rest(Share::ALL))?
                .failure
            && found.finding.guess.is_none()
        {
            if let Some(added) = self.add_if_repeated(subject, found.finding)? {
                return Ok(Some(added));
            }
            seed = seed.wrapping_add(1);
        }
        Ok(None)
    }

    /// A program that is too slow may be wrong as well, and a faster one with its bug must not pass.
    fn find_small_failure(&mut self, subject: &Subject) -> Result<Rejected> {
        let budget = self.budget.part(shares::suite::ALREADY_REJECTED);
        let found =
            self.selection.searcher.first_failure(subject, self.seed, SMALL_CELLS, budget)?.failure;
        let found = found.map(|found| found.finding).filter(|found| !found.verdict().is_limit());
        found.map_or(Ok(None), |found| self.add_if_repeated(subject, found))
    }

    /// The reference may be too slow for what was found, and a failure may not come again.
    fn add_if_repeated(&mut self, subject: &Subject, found: Finding) -> Result<Rejected> {
        if let Some(error) = found.judge_error() {
            bail!(error);
        }
        let file = Candidate::new("extra", format!("rejects {}", self.name), found.cases);
        let Some(test) = self.selection.answer(file)?.test() else { return Ok(None) };
        let rejected = first_rejection(subject, &[&test.stored])?.and_then(verdict_of);
        Ok(rejected.map(|(_, verdict)| (self.selection.add(test), verdict)))
    }
}
