//! Finds the holes in a test set: mutants of the reference that pass it, and fail on a valid input.
//!
//! Mutants take the same answered files one after another, so the reference runs once and few
//! processes are alive. One that no input shows to be wrong is only counted, since nearly all such
//! mutants are right programs.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};

use super::MutantSearch;
use crate::commands::searcher::Searcher;
use crate::exec::{Finish, Limits, Program};
use crate::findings::{Reducer, diagnosis};
use crate::jury::{Check, Effort, Finding, Outcome, StoredTest, Subject, Test, timeouts};
use crate::mutants::{Mutant, Purpose, SourceCode, SourceEdit, first_failed, is_small};
use crate::problem::{Verdict, file};
use crate::report::{Hole, MutantResults};
use crate::runner::first_rejection;
use crate::runner::shares::mutants as shares;
use crate::system::budget::Budget;
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::observer::{Silent, Stage};
use crate::system::ordered::{self, break_if};
use crate::system::spool::Spool;
use crate::text::Name;

/// Only the likeliest are tried. A longer search has the same ones, and more inputs for them.
const MAX_MUTANTS: usize = 200;
/// Unless the user sets a time, the search has so many rounds, so that a seed gives the same result
/// on any machine that is fast enough for them.
const ROUNDS: u64 = 6;
const SMALL_FILES: u64 = 600;
/// Every third round has large cases among its files.
const MIXED_EVERY: u64 = 3;
const MIXED_FILES: u64 = 200;
/// A mutant with undefined behaviour may fail only now and then, and so show nothing.
const REPEATS: usize = 2;

pub(in crate::commands) enum MutantResult {
    /// The test at this place rejects it.
    Killed(usize),
    /// It passes the tests, and fails on this.
    Hole(Box<Finding>),
    /// It passes the tests, and every other input that it was given.
    NoDifference,
    /// There was no time to run it on the tests, or on any other input.
    Untried,
}

type Results = Vec<(SourceEdit, MutantResult)>;

pub(in crate::commands) struct HoleFinder<'a> {
    searcher: &'a Searcher<'a>,
    reference: &'a Program,
    source: SourceCode<'a>,
    /// A small input is easier to read, and a large one makes a stronger test.
    pub shrinks: bool,
}

impl<'a> HoleFinder<'a> {
    /// An error says why the reference can have no mutants.
    pub fn new(searcher: &'a Searcher) -> Result<Self> {
        let setup = searcher.setup;
        let reference = setup
            .reference()
            .context("mutants need a --reference that is a source file")?
            .program()?;
        let limits = Limits { confinement: setup.limits.confinement, ..reference.limits.clone() };
        Ok(Self {
            searcher,
            reference,
            source: SourceCode::of(reference, &limits)?,
            shrinks: false,
        })
    }

    /// Gives the result of each mutant that is not known to fail to compile.
    pub fn try_mutants(
        &self,
        tests: &[&StoredTest],
        MutantSearch { seed, time }: MutantSearch,
    ) -> Result<Results> {
        let searcher = self.searcher;
        let budget = searcher.setup.budget(time.unwrap_or(shares::USUAL));
        let stage = Stage::of_search(
            searcher.setup.observer,
            "trying mutants",
            time.is_none().then_some(ROUNDS + 1),
            budget.length(),
        );
        let (mut results, mut survivors) = self.run_tests(tests, budget)?;
        let mut searched = Vec::new();
        for round in (0..).take_while(|&round| time.is_some() || round < ROUNDS) {
            if survivors.is_empty() || budget.stop().is_due() {
                break;
            }
            stage.show(round + 1, &format!("{} pass the tests", survivors.len()));
            let (limits, files) = match round % MIXED_EVERY {
                1 => (searcher.size_limits, MIXED_FILES),
                _ => (searcher.small(), SMALL_FILES),
            };
            let (drawing, spool) =
                (budget.part_of_rest(shares::drawing(survivors.len())), Spool::new()?);
            let others = searcher.screening_tests(
                seed.wrapping_add(round),
                limits,
                files,
                drawing,
                &spool,
            )?;
            let screen = |mutant: &Mutant, stop: StopToken| {
                let failed = first_failed(&mutant.start().into(), &others, stop)?;
                // A suspicion that is not borne out would only come again.
                let result = failed
                    .map(|place| self.confirm(&mutant.edit, &others[place].input.load()?, tests));
                Ok((mutant.edit.clone(), result.transpose()?))
            };
            unless_cancelled(ordered::for_each(
                &survivors,
                budget.stop(),
                screen,
                |(edit, result)| {
                    match result {
                        Some(result) => results.push((edit, result)),
                        None if others.is_empty() => {}
                        None => searched.push(edit),
                    }
                    break_if(false)
                },
            ))?;
            survivors.retain(|mutant| results.iter().all(|(edit, _)| *edit != mutant.edit));
        }
        for Mutant { edit, .. } in survivors {
            let result = if searched.contains(&edit) {
                MutantResult::NoDifference
            } else {
                MutantResult::Untried
            };
            results.push((edit, result));
        }
        Ok(results)
    }

    /// Gives those that the tests kill, and the others in optimised builds.
    fn run_tests(&self, tests: &[&StoredTest], budget: Budget) -> Result<(Results, Vec<Mutant>)> {
        let reference = Subject::from(self.reference.duplicate());
        let mut timed = ordered::map(tests.iter().enumerate(), |(place, &test)| {
            let run = test.put_to(
                &reference,
                Effort::Screen(reference.time_limit()),
                StopToken::INTERRUPT,
            )?;
            Ok((place, StoredTest { usual_time: run.cpu, ..test.clone() }))
        })?;
        timed.sort_by_key(|(_, test)| test.bytes);
        let (small, large) = timed.split_at(timed.partition_point(|(_, test)| is_small(test)));
        let failed_by = |mutant: &Mutant,
                         tests: &[(usize, StoredTest)],
                         stop: StopToken|
         -> Result<Option<usize>> {
            let failed =
                first_failed(&mutant.start().into(), tests.iter().map(|(_, test)| test), stop)?;
            Ok(failed.map(|place| tests[place].0))
        };
        ensure!(
            failed_by(&self.source.control()?, small, StopToken::INTERRUPT)?.is_none(),
            "a copy of {} in another folder fails the tests",
            self.reference.name.shown()
        );
        let budget = budget.another(budget.length());
        let mut edits = self.source.edits(Purpose::Mutate);
        edits.truncate(MAX_MUTANTS);
        let (mut results, mut survivors) = (Vec::new(), Vec::new());
        for (finish, tests, shares) in
            [(Finish::Rough, small, shares::ROUGH), (Finish::Optimised, large, shares::OPTIMISED)]
        {
            let [building, running] = shares.map(|share| budget.up_to(share).stop());
            survivors.clear();
            let screen =
                |mutant: Mutant, stop: StopToken| Ok((failed_by(&mutant, tests, stop)?, mutant));
            let (mutants, unbuilt) = self.source.build_all(&edits, finish, building)?;
            let mut unrun: VecDeque<SourceEdit> =
                mutants.iter().map(|each| each.edit.clone()).collect();
            unless_cancelled(ordered::for_each(mutants, running, screen, |(failed, mutant)| {
                unrun.pop_front();
                match failed {
                    Some(place) => results.push((mutant.edit, MutantResult::Killed(place))),
                    None => survivors.push(mutant),
                }
                break_if(false)
            }))?;
            results
                .extend(unrun.into_iter().chain(unbuilt).map(|edit| (edit, MutantResult::Untried)));
            edits = survivors.iter().map(|mutant| mutant.edit.clone()).collect();
        }
        Ok((results, survivors))
    }

    /// Builds the mutant as a contestant would send it, and judges it on the tests and on `input`.
    pub fn confirm(
        &self,
        edit: &SourceEdit,
        input: &[u8],
        tests: &[&StoredTest],
    ) -> Result<MutantResult> {
        let Searcher { setup, jury, .. } = self.searcher;
        let stop = StopToken::INTERRUPT;
        let Some((mutant, answers)) = self
            .source
            .build_alone(edit, Finish::Optimised)?
            .zip(jury.ask(input, None, stop)?.known())
        else {
            return Ok(MutantResult::NoDifference);
        };
        if let Some((place, found)) = first_rejection(&mutant.start().into(), tests)?
            && found.guess.is_none()
        {
            return Ok(MutantResult::Killed(place));
        }
        let mut program = mutant.start();
        program.limits.time = timeouts::of_mutant(setup.limits.time, answers.cpu);
        let subject = program.into();
        let cases = file::read_in_order(&*jury.problem, input)?;
        let test = Test::generated(input, &cases, Check::Reference(None));
        let Outcome::Fail(mut found) = jury.evaluate(&subject, test, Effort::Search, stop)?.outcome
        else {
            return Ok(MutantResult::NoDifference);
        };
        if self.shrinks && !found.verdict().is_limit() {
            let reducer =
                Reducer::new(jury, &subject, setup.budget(shares::SHRINKING_A_HOLE), &Silent);
            *found = Reducer { fresh: None, ..reducer }.reduce(&found).finding;
        }
        for _ in (0..REPEATS).filter(|_| found.verdict() != Verdict::TimeLimit) {
            if !diagnosis::fails_again(jury, &subject, &found)? {
                return Ok(MutantResult::NoDifference);
            }
        }
        Ok(MutantResult::Hole(found))
    }

    pub fn report(&self, results: &[(SourceEdit, MutantResult)]) -> MutantResults {
        let mut report =
            MutantResults { source: self.reference.name.clone(), ..MutantResults::default() };
        for (edit, result) in results {
            match result {
                MutantResult::Killed(_) => report.killed += 1,
                MutantResult::Hole(found) => report.holes.push(Hole {
                    change: self.source.changed_lines(edit).0,
                    input: String::from_utf8_lossy(&found.input).into_owned(),
                    verdict: found.verdict(),
                    reason: found.rejection.reason.clone(),
                }),
                MutantResult::NoDifference => {}
                MutantResult::Untried => report.undecided += 1,
            }
        }
        report.tried = results.len() - report.undecided;
        report.holes.sort_by_key(|hole| hole.change.line);
        report
    }
}
