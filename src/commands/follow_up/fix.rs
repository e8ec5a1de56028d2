//! Looks among the mutants of a wrong program for one that is right.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Accused;
use crate::commands::stress::hunt::{Hunt, measure_pace, sample_files};
use crate::config::Setup;
use crate::exec::Finish;
use crate::jury::subject::ProgramSubject;
use crate::mutants::{
    Exam, Mutant, Purpose, Scale, SourceCode, SourceEdit, draw_exams, first_failed,
};
use crate::problem::size_limits::SizeLimits;
use crate::problem::{Case, file};
use crate::report::{Failure, Fix};
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::ordered::{self, break_if};
use crate::system::spool::{Kept, Spool};

const MAX_FIXES: usize = 3;
/// So many edits are built at a time, and the search ends with the first wave that has a fix.
const WAVE: usize = 48;
/// An edit passes this many small files before it gets a search of its own.
const SCREENING_FILES: u64 = 80;
const SEARCH_TIME: Duration = Duration::from_secs(3);
/// Neither is the seed of the run that found the failure, or is likely to be.
const SCREENING_SEED: u64 = u64::MAX;
const SEARCH_SEED: u64 = u64::MAX - 1;

pub(super) struct Fixer<'a> {
    setup: &'a Setup<'a>,
    accused: &'a Accused,
    source: &'a SourceCode<'a>,
    size_limits: SizeLimits,
    time: Duration,
    deadline: Instant,
}

impl<'a> Fixer<'a> {
    pub fn new(
        setup: &'a Setup,
        accused: &'a Accused,
        source: &'a SourceCode,
        time: Duration,
    ) -> Result<Self> {
        let deadline = Instant::now() + time;
        let size_limits = match accused.subject.size_limits.get() {
            Some(size_limits) => *size_limits,
            None => measure_pace(setup, &accused.jury)?,
        };
        Ok(Self { setup, accused, source, size_limits, time, deadline })
    }

    /// Adds each fix to `failure` as it is found. The program fails on `inputs`.
    pub fn search(&self, inputs: &[Vec<u8>], failure: &mut Failure) -> Result<()> {
        let jury = &self.accused.jury;
        let stop =
            StopToken::INTERRUPT.or_after(self.deadline.saturating_duration_since(Instant::now()));
        let read = |input: &Vec<u8>| file::read_in_order(&*jury.problem, input);
        let mut known = inputs.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        known.extend(sample_files(self.setup, jury)?);
        let edits = self.source.edits(Purpose::Repair);
        let stage = Stage::of_search(
            self.setup.observer,
            "looking for a fix",
            Some(edits.len() as u64),
            Some(self.time),
        );
        let (control, exams) = rayon::join(|| self.source.control(), || self.exams(&known));
        control?;
        let mut exams = exams?;
        for wave in edits.chunks(WAVE) {
            let (tried, passed) = self.screen(wave, Finish::Rough, &exams, stop)?;
            failure.edits_tried += tried;
            stage.show(failure.edits_tried as u64, "");
            let fixes = failure.fixes.get_or_insert_default();
            let mut candidates = self.screen_at_full_size(passed, &exams, stop)?.into_iter();
            // One that has come so far gets its search, even if that ends a little late.
            while fixes.len() < MAX_FIXES
                && Instant::now()
                    < self.deadline + if fixes.is_empty() { SEARCH_TIME } else { Duration::ZERO }
                && let Some(edit) = candidates.next()
            {
                fixes.extend(self.verify(&edit, &known, &mut exams)?);
            }
            if !fixes.is_empty() || stop.is_due() {
                break;
            }
        }
        Ok(())
    }

    /// Gives how many of the edits were run, and those that passed. A rough build gets only the
    /// small exams.
    fn screen(
        &self,
        edits: &[SourceEdit],
        finish: Finish,
        exams: &[Exam],
        stop: StopToken,
    ) -> Result<(usize, Vec<SourceEdit>)> {
        let (mutants, _) = self.source.build_all(edits, finish, stop)?;
        let (mut tried, mut passed) = (0, Vec::new());
        let examine = |mutant: &Mutant, stop: StopToken| {
            let own = exams.iter().filter(|exam| exam.is_small() == (finish == Finish::Rough));
            let failed = first_failed(&mutant.start(), own, &self.accused.jury, stop)?;
            Ok(failed.is_none().then(|| mutant.edit.clone()))
        };
        unless_cancelled(ordered::for_each(&mutants, stop, examine, |edit| {
            tried += 1;
            passed.extend(edit);
            break_if(false)
        }))?;
        Ok((tried, passed))
    }

    fn screen_at_full_size(
        &self,
        edits: Vec<SourceEdit>,
        exams: &[Exam],
        stop: StopToken,
    ) -> Result<Vec<SourceEdit>> {
        if edits.len() <= 1 || exams.iter().all(Exam::is_small) {
            return Ok(edits);
        }
        Ok(self.screen(&edits, Finish::Optimised, exams, stop)?.1)
    }

    /// The `known` files and some new ones, timed on the original. Those that it fails come first.
    fn exams(&self, known: &[Vec<Case>]) -> Result<Vec<Exam>> {
        let Accused { jury, subject } = self.accused;
        let mut exams = ordered::map(known, |cases| self.exam_of(cases))?;
        let deadline = Instant::now() + self.time / 20;
        let scale = Scale {
            files: SCREENING_FILES,
            size_limits: self.size_limits,
            has_large: false,
            deadline,
        };
        let spool = Arc::new(Spool::in_memory());
        exams.extend(draw_exams(self.setup, jury, SCREENING_SEED, scale, &known.concat(), &spool)?);
        let patience = subject.short_time();
        let in_time = StopToken::INTERRUPT.or_after(self.time / 20);
        let wanted = exams
            .into_iter()
            .enumerate()
            .take_while(|(place, _)| *place < known.len() || !in_time.is_due());
        let mut timed = ordered::map(wanted, |(_, exam)| {
            let time = if exam.is_small() { patience } else { subject.program.limits.time };
            let (took, rejection) =
                exam.put_to(&subject.program, jury, time, StopToken::INTERRUPT)?;
            // Where the original hangs on a small input, its time says nothing.
            let is_hang =
                exam.is_small() && rejection.as_ref().is_some_and(|each| each.verdict.is_limit());
            let usual_time = if is_hang { subject.start_time() } else { took }.max(exam.usual_time);
            Ok((rejection.is_none(), Exam { usual_time, ..exam }))
        })?;
        timed.sort_by_key(|(is_passed, _)| *is_passed);
        Ok(timed.into_iter().map(|(_, exam)| exam).collect())
    }

    fn exam_of(&self, cases: &[Case]) -> Result<Exam> {
        let jury = &self.accused.jury;
        let input = file::write(&*jury.problem, cases);
        let answers = jury.ask(&input, Some(self.time / 10), StopToken::INTERRUPT)?.known();
        Ok(Exam {
            bytes: input.len(),
            input: Kept::InMemory(input),
            usual_time: answers
                .as_ref()
                .map_or(Duration::ZERO, |answers| answers.cpu)
                .min(self.accused.subject.short_time()),
            expected: answers.map(|answers| Kept::InMemory(answers.text)),
        })
    }

    /// Builds the edit as its user would, and searches for a failure of it. One that is found joins
    /// the `exams`, so that the next edit which only dodges the bug is dropped sooner.
    fn verify(
        &self,
        edit: &SourceEdit,
        known: &[Vec<Case>],
        exams: &mut Vec<Exam>,
    ) -> Result<Option<Fix>> {
        let jury = &self.accused.jury;
        let Some(mutant) = self.source.build_alone(edit, Finish::Optimised)? else {
            return Ok(None);
        };
        let subject = Arc::new(ProgramSubject::new(mutant.start(), Arc::clone(jury)));
        if first_failed(&subject.program, &*exams, jury, StopToken::INTERRUPT)?.is_some() {
            return Ok(None);
        }
        let hunt = Hunt {
            setup: self.setup,
            jury,
            size_limits: self.size_limits,
            samples: &known.concat(),
        };
        let hunted = hunt.search(&subject, SEARCH_SEED, SEARCH_TIME)?;
        StopToken::INTERRUPT.check()?;
        let Some(found) = hunted.failure else {
            return Ok(Some(Fix { change: self.source.changed_line(edit), cases: hunted.passed }));
        };
        let exam = self.exam_of(&found.cases)?;
        let usual_time = exam.usual_time.max(found.took);
        exams.insert(0, Exam { usual_time, ..exam });
        Ok(None)
    }
}
