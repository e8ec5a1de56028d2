//! Finds the holes in a test set: mutants of the reference that pass it, and fail on a valid input.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::commands::judge::{ReadyTest, first_rejection};
use crate::commands::stress::hunt::Hunt;
use crate::config::Setup;
use crate::exec::{Finish, Limits, Program};
use crate::findings::{Reducer, ShrinkPlan};
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::{ProgramSubject, Subject};
use crate::mutants::{
    Exam, Mutant, Purpose, Scale, SourceCode, SourceEdit, draw_exams, first_failed,
};
use crate::problem::{Verdict, file};
use crate::report::{Hole, MutantResults};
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
const USUAL_TIME: Duration = Duration::from_secs(40);
const SMALL_FILES: u64 = 600;
/// Every third round has large cases among its files.
const MIXED_EVERY: u64 = 3;
const MIXED_FILES: u64 = 200;
const MAX_DRAWING_PARTS: usize = 16;
const SHRINK_TIME: Duration = Duration::from_millis(500);
/// A mutant with undefined behaviour may fail only now and then, and so show nothing.
const REPEATS: usize = 2;

pub(in crate::commands) enum Fate {
    /// By the test at this place.
    Killed(usize),
    /// It passes the tests, and fails on this.
    Hole(Box<Counterexample>),
    /// It passes the tests, and every other input that it was given.
    Harmless,
    /// There was no time to run it on the tests, or on any other input.
    Untried,
}

type Fates = Vec<(SourceEdit, Fate)>;

pub(in crate::commands) struct HoleFinder<'a> {
    hunt: Hunt<'a>,
    reference: &'a Program,
    source: SourceCode<'a>,
    /// A small input is easier to read, and a large one makes a stronger test.
    pub shrinks: bool,
}

impl<'a> HoleFinder<'a> {
    /// An error says why the reference can have no mutants.
    pub fn new(hunt: Hunt<'a>) -> Result<Self> {
        let Hunt { setup, .. } = hunt;
        let reference = setup
            .reference()
            .context("mutants need a --reference that is a source file")?
            .program()?;
        let limits = Limits { confinement: setup.limits.confinement, ..reference.limits.clone() };
        Ok(Self { hunt, reference, source: SourceCode::of(reference, &limits)?, shrinks: false })
    }

    /// The fate of each mutant that is not known to fail to compile.
    pub fn fates(&self, tests: &[&ReadyTest], seed: u64, time: Option<Duration>) -> Result<Fates> {
        let Hunt { setup, jury, size_limits, samples } = self.hunt;
        let budget = time.unwrap_or(USUAL_TIME);
        let end = Instant::now() + budget;
        let stop = StopToken::INTERRUPT.or_after(budget);
        let stage = Stage::of_search(
            setup.observer,
            "trying mutants",
            time.is_none().then_some(ROUNDS + 1),
            Some(budget),
        );
        let (mut fates, mut survivors) = self.run_tests(tests, budget)?;
        let mut examined = Vec::new();
        for round in (0..).take_while(|&round| time.is_some() || round < ROUNDS) {
            if survivors.is_empty() || stop.is_due() {
                break;
            }
            stage.show(round + 1, &format!("{} pass the tests", survivors.len()));
            let has_large = round % MIXED_EVERY == 1;
            let files = if has_large { MIXED_FILES } else { SMALL_FILES };
            let spool = Arc::new(Spool::new()?);
            // Every survivor must run on what the reference answers now, so that gets only its part.
            let parts = survivors.len().clamp(2, MAX_DRAWING_PARTS) as u32;
            let deadline = Instant::now() + end.saturating_duration_since(Instant::now()) / parts;
            let scale = Scale { files, size_limits, has_large, deadline };
            let exams = draw_exams(setup, jury, seed.wrapping_add(round), scale, samples, &spool)?;
            let examine = |mutant: &Mutant, stop: StopToken| {
                let Some(place) = first_failed(&mutant.start(), &exams, jury, stop)? else {
                    return Ok((mutant.edit.clone(), None));
                };
                // A suspicion that is not borne out would only come again.
                let fate = self.confirm(&mutant.edit, &exams[place].input.load()?, tests)?;
                Ok((mutant.edit.clone(), Some(fate)))
            };
            unless_cancelled(ordered::for_each(&survivors, stop, examine, |(edit, fate)| {
                match fate {
                    Some(fate) => fates.push((edit, fate)),
                    None if exams.is_empty() => {}
                    None => examined.push(edit),
                }
                break_if(false)
            }))?;
            survivors.retain(|mutant| fates.iter().all(|(edit, _)| *edit != mutant.edit));
        }
        for Mutant { edit, .. } in survivors {
            let fate = if examined.contains(&edit) { Fate::Harmless } else { Fate::Untried };
            fates.push((edit, fate));
        }
        Ok(fates)
    }

    /// Gives those that the tests kill, and the others in optimised builds.
    fn run_tests(&self, tests: &[&ReadyTest], budget: Duration) -> Result<(Fates, Vec<Mutant>)> {
        let jury = self.hunt.jury;
        let mut exams = ordered::map(tests.iter().enumerate(), |(place, test)| {
            Ok((place, self.exam_of(test)?))
        })?;
        exams.sort_by_key(|(_, exam)| exam.bytes);
        let (small, large) = exams.split_at(exams.partition_point(|(_, exam)| exam.is_small()));
        let control = self.source.control()?;
        ensure!(
            first_failed(
                &control.start(),
                small.iter().map(|(_, exam)| exam),
                jury,
                StopToken::INTERRUPT
            )?
            .is_none(),
            "a copy of {} in another folder fails the tests",
            self.reference.name.shown()
        );
        // Each step has its share, and the rest of the time is for the search.
        let stops = [2, 3, 4, 5].map(|parts| StopToken::INTERRUPT.or_after(budget * parts / 7));
        let mut edits = self.source.edits(Purpose::Mutate);
        edits.truncate(MAX_MUTANTS);
        let (mut killed, mut survivors) = (Vec::new(), Vec::new());
        for ((finish, exams), stops) in
            [(Finish::Rough, small), (Finish::Optimised, large)].into_iter().zip(stops.chunks(2))
        {
            survivors.clear();
            let examine = |mutant: Mutant, stop: StopToken| {
                let failed =
                    first_failed(&mutant.start(), exams.iter().map(|(_, exam)| exam), jury, stop)?;
                Ok((mutant, failed))
            };
            let (mutants, unbuilt) = self.source.build_all(&edits, finish, stops[0])?;
            let mut unrun: VecDeque<SourceEdit> =
                mutants.iter().map(|each| each.edit.clone()).collect();
            unless_cancelled(ordered::for_each(mutants, stops[1], examine, |(mutant, failed)| {
                unrun.pop_front();
                match failed {
                    Some(place) => killed.push((mutant.edit, Fate::Killed(exams[place].0))),
                    None => survivors.push(mutant),
                }
                break_if(false)
            }))?;
            killed.extend(unrun.into_iter().chain(unbuilt).map(|edit| (edit, Fate::Untried)));
            edits = survivors.iter().map(|mutant| mutant.edit.clone()).collect();
        }
        Ok((killed, survivors))
    }

    fn exam_of(&self, test: &ReadyTest) -> Result<Exam> {
        let mut exam = Exam {
            bytes: test.input.load()?.len(),
            input: test.input.clone(),
            expected: test.expected.clone(),
            usual_time: Duration::ZERO,
        };
        let whole_limit = self.reference.limits.time;
        exam.usual_time =
            exam.put_to(self.reference, self.hunt.jury, whole_limit, StopToken::INTERRUPT)?.0;
        Ok(exam)
    }

    /// Builds the mutant as a contestant would send it, and judges it on the tests and on `input`.
    pub fn confirm(&self, edit: &SourceEdit, input: &[u8], tests: &[&ReadyTest]) -> Result<Fate> {
        let Hunt { setup, jury, .. } = self.hunt;
        let Some(mutant) = self.source.build_alone(edit, Finish::Optimised)? else {
            return Ok(Fate::Harmless);
        };
        let mut program = mutant.start();
        let stop = StopToken::INTERRUPT;
        let Some(answers) = jury.ask(input, None, stop)?.known() else { return Ok(Fate::Harmless) };
        if let Some((place, _)) = first_rejection(&program, tests)? {
            return Ok(Fate::Killed(place));
        }
        program.limits.time = time_limit(setup, answers.cpu);
        let subject = ProgramSubject::new(program, Arc::clone(jury));
        let cases = file::read_in_order(&*jury.problem, input)?;
        let found = subject.try_against(&cases, None, stop)?.1;
        let Some(found) = found.filter(|found| found.rejection.verdict != Verdict::JudgeError)
        else {
            return Ok(Fate::Harmless);
        };
        let found = self.shrunk(&subject, found);
        for _ in (0..REPEATS).filter(|_| found.rejection.verdict != Verdict::TimeLimit) {
            if !subject.fails_again(&found)? {
                return Ok(Fate::Harmless);
            }
        }
        Ok(Fate::Hole(Box::new(found)))
    }

    fn shrunk(&self, subject: &ProgramSubject, found: Counterexample) -> Counterexample {
        let jury = self.hunt.jury;
        if !self.shrinks || found.rejection.verdict.is_limit() {
            return found;
        }
        let plan = ShrinkPlan { time: SHRINK_TIME, ..ShrinkPlan::default() };
        Reducer { jury, subject, plan: &plan, observer: &Silent }.minimal(found, None)
    }

    pub fn report(&self, fates: &[(SourceEdit, Fate)]) -> MutantResults {
        let mut report =
            MutantResults { source: self.reference.name.clone(), ..MutantResults::default() };
        for (edit, fate) in fates {
            match fate {
                Fate::Killed(_) => report.killed += 1,
                Fate::Hole(found) => report.holes.push(Hole {
                    change: self.source.changed_line(edit),
                    input: String::from_utf8_lossy(&found.input(&*self.hunt.jury.problem))
                        .into_owned(),
                    verdict: found.rejection.verdict,
                    reason: found.rejection.reason.clone(),
                }),
                Fate::Harmless => {}
                Fate::Untried => report.undecided += 1,
            }
        }
        report.tried = fates.len() - report.undecided;
        report.holes.sort_by_key(|hole| hole.change.line);
        report
    }
}

/// The judge's, unless the reference itself comes near that.
fn time_limit(setup: &Setup, reference_time: Duration) -> Duration {
    setup.limits.time.max(4 * reference_time)
}
