//! Looks among the mutants of a wrong program for one that is right.

use std::time::Duration;

use anyhow::Result;

use super::Tested;
use crate::commands::searcher::Searcher;
use crate::config::Setup;
use crate::exec::Finish;
use crate::jury::{Effort, Outcome, StoredTest, Subject};
use crate::mutants::{Mutant, Purpose, SourceCode, SourceEdit, Vocabulary, first_failed, is_small};
use crate::problem::{Case, file};
use crate::report::{Failure, Fix};
use crate::runner::shares;
use crate::system::budget::Budget;
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::ordered::{self, break_if};
use crate::system::spool::{Kept, Spool};

const MAX_FIXES: usize = 3;
/// So many edits are built at a time, and the search ends with the first wave that has a fix.
const FIRST_WAVE: usize = 48;
const LATER_WAVE: usize = 128;
/// An edit passes this many small files before it gets a search of its own.
const SCREENING_FILES: u64 = 80;
/// An edit that is too slow for more cells than this cannot be shown to be right.
const LEAST_SEARCHED_CELLS: usize = 9;
/// Neither is the seed of the run that found the failure, or is likely to be.
const SCREENING_SEED: u64 = u64::MAX;
const SEARCH_SEED: u64 = u64::MAX - 1;

pub(super) struct Fixer<'a> {
    searcher: Searcher<'a>,
    original: &'a Subject,
    source: &'a SourceCode<'a>,
    budget: Budget,
    /// The program has failed in another way than by a limit. A fix for that need not make it quick too.
    is_about_answers: bool,
}

/// What an edit is put to before it gets a search of its own.
struct Tests {
    /// Those that the original fails come first, and among them the smallest wrong answer.
    required: Vec<StoredTest>,
    /// The original exceeds a limit on these, which a fix for its answers may do too.
    excused: Vec<StoredTest>,
}

impl<'a> Fixer<'a> {
    pub fn new(
        setup: &'a Setup,
        tested: &'a Tested,
        source: &'a SourceCode,
        time: Duration,
        is_about_answers: bool,
    ) -> Result<Self> {
        let budget = setup.budget(time);
        Ok(Self {
            searcher: Searcher::for_small_cases(setup, tested.jury.clone())?,
            original: &tested.subject,
            source,
            budget,
            is_about_answers,
        })
    }

    /// Adds each fix to `failure` as it is found. The program fails on `inputs`.
    pub fn search(&self, inputs: &[Vec<u8>], failure: &mut Failure) -> Result<()> {
        let Searcher { setup, jury, samples, .. } = &self.searcher;
        let read = |input: &Vec<u8>| file::read_in_order(&*jury.problem, input);
        let mut known = inputs.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        known.extend(samples.iter().map(|sample| sample.cases.clone()));
        let (control, tests) = rayon::join(|| self.source.control(), || self.tests(&known));
        control?;
        let mut tests = tests?;
        let edits = self.source.edits(Purpose::Repair(&vocabulary(&tests.required)?));
        let stage = Stage::of_search(
            setup.observer,
            "looking for a fix",
            Some(edits.len() as u64),
            self.budget.left(),
        );
        let (first, later) = edits.split_at(FIRST_WAVE.min(edits.len()));
        for wave in [first].into_iter().chain(later.chunks(LATER_WAVE)) {
            let (tried, mut passed) = self.screen(wave, Finish::Rough, &tests.required)?;
            failure.edits_tried += tried;
            stage.show(failure.edits_tried as u64, "");
            if passed.len() > 1 && !tests.required.iter().all(is_small) {
                passed = self.screen(&passed, Finish::Optimised, &tests.required)?.1;
            }
            let (fixes, mut cures) = (failure.fixes.get_or_insert_default(), Vec::new());
            for edit in &passed {
                // The first that has come so far gets its search, even if that ends a little late.
                let overtime =
                    if fixes.is_empty() { shares::fix::VERIFYING } else { Duration::ZERO };
                if fixes.len() == MAX_FIXES || self.budget.extended(overtime).is_spent() {
                    break;
                }
                if !cures.iter().any(|cure| edit.is_rival_of(cure))
                    && let Some(fix) = self.verify(edit, &mut tests)?
                {
                    fixes.push(fix);
                    fixes.sort_by_key(|fix| fix.still_exceeds_limit);
                    cures.push(edit.clone());
                }
            }
            if !fixes.is_empty() || self.budget.stop().is_due() {
                break;
            }
        }
        Ok(())
    }

    /// Gives how many of the edits were run, and those that passed. A rough build gets only the
    /// small tests.
    fn screen(
        &self,
        edits: &[SourceEdit],
        finish: Finish,
        tests: &[StoredTest],
    ) -> Result<(usize, Vec<SourceEdit>)> {
        let (mutants, _) = self.source.build_all(edits, finish, self.budget.stop())?;
        let (mut tried, mut passed) = (0, Vec::new());
        let screen = |mutant: &Mutant, stop: StopToken| {
            let own = tests.iter().filter(|test| is_small(test) == (finish == Finish::Rough));
            Ok(first_failed(&mutant.start().into(), own, stop)?
                .is_none()
                .then(|| mutant.edit.clone()))
        };
        unless_cancelled(ordered::for_each(&mutants, self.budget.stop(), screen, |edit| {
            tried += 1;
            passed.extend(edit);
            break_if(false)
        }))?;
        Ok((tried, passed))
    }

    /// Makes tests of the `known` files and of some new ones, and times the original on them.
    fn tests(&self, known: &[Vec<Case>]) -> Result<Tests> {
        let Self { searcher, original, budget, .. } = self;
        let mut tests = ordered::map(known, |cases| self.test_of(cases))?;
        let (drawing, spool) = (budget.part(shares::fix::TESTS), Spool::in_memory());
        tests.extend(searcher.screening_tests(
            SCREENING_SEED,
            searcher.small(),
            SCREENING_FILES,
            drawing,
            &spool,
        )?);
        let timing = budget.part(shares::fix::TESTS);
        let wanted = tests
            .into_iter()
            .enumerate()
            .take_while(|(place, _)| *place < known.len() || !timing.is_spent());
        let mut timed = ordered::map(wanted, |(_, test)| {
            let time = if is_small(&test) {
                original.short_time(Duration::ZERO)
            } else {
                original.time_limit()
            };
            let run = test.put_to(original, Effort::Screen(time), StopToken::INTERRUPT)?;
            let is_at_limit = run.ending.is_some_and(|verdict| verdict.is_about_resources());
            // Where the original hangs on a small input, its time says nothing.
            let is_hang = is_small(&test) && is_at_limit;
            let usual_time =
                if is_hang { original.start_time() } else { run.cpu }.max(test.usual_time);
            let is_passed = !matches!(run.outcome, Outcome::Fail(_));
            Ok((is_passed, is_at_limit, StoredTest { usual_time, ..test }))
        })?;
        timed.sort_by_key(|(is_passed, is_at_limit, test)| (*is_passed, *is_at_limit, test.bytes));
        let mut tests = Tests { required: Vec::new(), excused: Vec::new() };
        for (_, is_at_limit, test) in timed {
            if is_at_limit && self.is_about_answers {
                &mut tests.excused
            } else {
                &mut tests.required
            }
            .push(test);
        }
        Ok(tests)
    }

    fn test_of(&self, cases: &[Case]) -> Result<StoredTest> {
        let jury = &self.searcher.jury;
        let input = file::write(&*jury.problem, cases);
        let patience = self.budget.part(shares::fix::ONE_ANSWER).length();
        let answers = jury.ask(&input, patience, StopToken::INTERRUPT)?.known();
        let reference_time = answers.as_ref().map_or(Duration::ZERO, |answers| answers.cpu);
        Ok(StoredTest {
            usual_time: reference_time.min(self.original.short_time(Duration::ZERO)),
            ..StoredTest::new("a failing input", jury, input, answers.map(|answers| answers.text))
        })
    }

    /// Builds the edit as its user would, and searches for a failure of it. One that is found joins
    /// the `tests`, so that the next edit which only dodges the bug is dropped sooner.
    fn verify(&self, edit: &SourceEdit, tests: &mut Tests) -> Result<Option<Fix>> {
        let Some(mutant) = self.source.build_alone(edit, Finish::Optimised)? else {
            return Ok(None);
        };
        let subject = mutant.start().into();
        if first_failed(&subject, &tests.required, StopToken::INTERRUPT)?.is_some() {
            return Ok(None);
        }
        let mut most_cells = usize::MAX;
        let mut still_exceeds_limit = false;
        for test in &tests.excused {
            let run =
                test.put_to(&subject, Effort::Screen(subject.time_limit()), StopToken::INTERRUPT)?;
            still_exceeds_limit = run.ending.is_some_and(|verdict| verdict.is_about_resources());
            if still_exceeds_limit {
                break;
            } else if matches!(run.outcome, Outcome::Fail(_)) {
                return Ok(None);
            }
        }
        while most_cells >= LEAST_SEARCHED_CELLS {
            let budget = self.budget.another(shares::fix::VERIFYING);
            let tally = self.searcher.first_failure(&subject, SEARCH_SEED, most_cells, budget)?;
            StopToken::INTERRUPT.check()?;
            let Some(found) = tally.failure.map(|found| found.finding) else {
                let cases = tally.totals.cases - tally.totals.unchecked;
                let (change, other_lines) = self.source.changed_lines(edit);
                return Ok((cases > 0).then_some(Fix {
                    change,
                    other_lines,
                    cases,
                    still_exceeds_limit,
                }));
            };
            let test = self.test_of(&found.cases)?;
            if !found.verdict().is_about_resources() || !self.excuses(&test)? {
                let usual_time = test.usual_time.max(found.took);
                tests.required.insert(0, StoredTest { usual_time, ..test });
                break;
            }
            let largest = found.cases.iter().map(Case::cells).max().unwrap_or(0);
            (most_cells, still_exceeds_limit) = (largest.min(most_cells) / 4, true);
        }
        Ok(None)
    }

    fn excuses(&self, test: &StoredTest) -> Result<bool> {
        let Self { original, is_about_answers, .. } = *self;
        Ok(is_about_answers
            && test
                .time(original, original.time_limit())?
                .ending
                .is_some_and(|verdict| verdict.is_about_resources()))
    }
}

fn vocabulary(tests: &[StoredTest]) -> Result<Vocabulary> {
    let mut vocabulary = Vocabulary::default();
    for test in tests.iter().filter(|test| is_small(test)) {
        let answer = test.expected.as_ref().map(Kept::load).transpose()?;
        vocabulary.learn(&test.input.load()?, answer.as_deref().unwrap_or_default());
    }
    Ok(vocabulary)
}
