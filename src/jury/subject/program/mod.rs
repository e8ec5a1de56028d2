//! Tests a user's program, on many cases per process where a file holds many.

mod examination;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, bail};

use super::{BatchResult, Subject, Watch};
use crate::exec::{Job, Program, Run, Timing};
use crate::jury::counterexample::Counterexample;
use crate::jury::{AnswerSource, Answers, Care, Expected, Hearing, Jury, Ruling};
use crate::problem::file::{self, FileLimits, Written};
use crate::problem::size_limits::{Checking, SizeLimits};
use crate::problem::{Case, Rejection, Verdict};
use crate::system::interrupt::StopToken;

/// What a short run gets beyond the program's start-up, so that a hang is cornered quickly.
const SHORT_TIME: Duration = Duration::from_millis(200);

pub(crate) struct ProgramSubject {
    pub program: Arc<Program>,
    jury: Arc<Jury>,
    /// The CPU time of the quickest run so far, in microseconds: about what starting costs.
    quickest: AtomicU64,
    /// Until it is set, the reference gets every file.
    pub size_limits: OnceLock<SizeLimits>,
    /// So many more files may pass the time or memory limit without that being a failure.
    pub pardons: AtomicU64,
}

/// One file that the program is run on.
struct File<'a> {
    cases: &'a [Case],
    text: Vec<u8>,
}

impl ProgramSubject {
    pub fn new(program: Program, jury: Arc<Jury>) -> Self {
        Self {
            program: Arc::new(program),
            jury,
            quickest: AtomicU64::new(u64::MAX),
            size_limits: OnceLock::new(),
            pardons: AtomicU64::new(0),
        }
    }

    /// The same program before another jury.
    pub fn before(&self, jury: Arc<Jury>) -> Self {
        let quickest = AtomicU64::new(self.quickest.load(Relaxed));
        Self {
            program: Arc::clone(&self.program),
            jury,
            quickest,
            size_limits: self.size_limits.clone(),
            pardons: AtomicU64::new(0),
        }
    }

    pub fn start_time(&self) -> Duration {
        match self.quickest.load(Relaxed) {
            u64::MAX => Duration::ZERO,
            micros => Duration::from_micros(micros),
        }
    }

    pub fn short_time(&self) -> Duration {
        (SHORT_TIME + 4 * self.start_time()).min(self.program.limits.time)
    }

    fn checking(&self, cases: &[Case]) -> Checking {
        let Some(size_limits) = self.size_limits.get() else { return Checking::Always };
        let cells = cases.iter().map(|case| case.size().area()).max().unwrap_or(0);
        let magnitude =
            cases.iter().map(|case| self.jury.problem.magnitude(case)).max().unwrap_or(0);
        size_limits.checking(cells, magnitude)
    }

    fn run(&self, file: &File, timing: Timing, stop: StopToken) -> Result<Run> {
        let run = self.program.run(Job::new(&file.text, timing, stop))?;
        if run.rejection.is_none() {
            self.quickest.fetch_min(run.cpu.as_micros() as u64, Relaxed);
        }
        Ok(run)
    }

    fn rule(
        &self,
        file: &File,
        run: &mut Run,
        truth: &mut Expected,
        care: Care,
        stop: StopToken,
    ) -> Result<Ruling> {
        let hearing = Hearing { program: &self.program, input: &file.text, care, stop };
        self.jury.rule(hearing, run, truth)
    }

    fn counterexample(
        &self,
        cases: &[Case],
        rejection: Rejection,
        run: Run,
        truth: Expected,
    ) -> Counterexample {
        Counterexample {
            expected: truth.known().map(|answers| answers.text),
            output: run.output,
            stderr: run.stderr,
            took: run.wall,
            ..Counterexample::new(cases, &self.program.name, rejection)
        }
    }

    fn pardons(&self, rejection: &Rejection) -> bool {
        rejection.verdict.is_about_resources()
            && self.pardons.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    /// None unless it ends well. With full care it is in a new process.
    pub(super) fn clean_run(
        &self,
        cases: &[Case],
        care: Care,
        stop: StopToken,
    ) -> Result<Option<Run>> {
        let text = file::write(&*self.jury.problem, cases);
        let job = Job::new(&text, Timing::Trial(self.program.limits.time), stop);
        let run =
            if care == Care::Full { self.program.run_afresh(job) } else { self.program.run(job) }?;
        Ok(run.rejection.is_none().then_some(run))
    }

    /// Runs the program on a file whose `answer` is known, or else asked of the reference with its
    /// whole limit. Also says whether there was an answer to check.
    pub fn try_against(
        &self,
        cases: &[Case],
        answer: Option<&[u8]>,
        stop: StopToken,
    ) -> Result<(bool, Option<Counterexample>)> {
        let file = File { cases, text: file::write(&*self.jury.problem, cases) };
        let mut truth = match answer {
            Some(answer) => {
                Expected::Known(Answers::new(answer.to_vec(), AnswerSource::AnswerFile))
            }
            None => self.jury.ask(&file.text, None, stop)?,
        };
        if !matches!(truth, Expected::Known(_)) {
            return Ok((false, None));
        }
        let mut run = self.run(&file, Timing::Fair, stop)?;
        Ok(match self.rule(&file, &mut run, &mut truth, Care::Full, stop)? {
            Ruling::Failed(rejection) => {
                (true, Some(self.counterexample(cases, rejection, run, truth)))
            }
            ruling => (matches!(ruling, Ruling::Passed), None),
        })
    }

    /// Runs the program on one file with all the time that it is allowed. An error says why the
    /// file cannot be judged. With `raw_input`, the program gets that in place of the clean text.
    pub fn try_in_full(
        &self,
        cases: &[Case],
        raw_input: Option<&[u8]>,
        stop: StopToken,
    ) -> Result<Option<Counterexample>> {
        let file = File { cases, text: file::write(&*self.jury.problem, cases) };
        let job = Job::new(raw_input.unwrap_or(&file.text), Timing::Fair, stop);
        let mut run = self.program.run_afresh(job)?;
        let mut truth = self.jury.ask(&file.text, None, stop)?;
        match (self.rule(&file, &mut run, &mut truth, Care::Full, stop)?, truth) {
            (Ruling::Failed(rejection), truth) => Ok(Some(Counterexample {
                raw_input: raw_input.map(<[u8]>::to_vec),
                ..self.counterexample(cases, rejection, run, truth)
            })),
            (_, Expected::Known(_)) => Ok(None),
            (_, Expected::Missing(why) | Expected::Failed(why)) => {
                self.jury.required_oracle()?;
                bail!("JE: {why}")
            }
        }
    }
}

impl Subject for ProgramSubject {
    fn name(&self, _: usize) -> &str {
        &self.program.name
    }

    fn batch_limits(&self) -> FileLimits {
        self.jury.problem.file_limits()
    }

    fn prefetch(&self, batches: &[(&[Case], &Written)], watch: &Watch) {
        let framing = self.jury.problem.framing();
        let text = |(cases, written): &(&[Case], &Written)| {
            framing.frame(cases.len(), written.text(0..cases.len()))
        };
        self.program.prefetch(&Vec::from_iter(batches.iter().map(text)), watch.stop);
        if let Some(oracle) = self.jury.oracle.as_ref().filter(|oracle| oracle.is_program()) {
            let checked =
                batches.iter().filter(|(cases, _)| self.checking(cases) == Checking::Always);
            oracle.prefetch(&Vec::from_iter(checked.map(text)), watch.stop);
        }
    }

    fn examine(&self, cases: &[Case], written: &Written, watch: &Watch) -> Result<BatchResult> {
        examination::examine(self, cases, written, watch)
    }

    fn program(&self) -> Option<&Program> {
        Some(&self.program)
    }

    fn fails_again(&self, found: &Counterexample) -> Result<bool> {
        let problem = &*self.jury.problem;
        let stop = StopToken::INTERRUPT;
        let mut run =
            self.program.run_afresh(Job::new(&found.input(problem), Timing::Fair, stop))?;
        let file = File { cases: &found.cases, text: file::write(problem, &found.cases) };
        let known = |text: Vec<u8>| Expected::Known(Answers::new(text, AnswerSource::Oracle));
        let mut truth = found.expected.clone().map_or_else(Expected::unasked, known);
        Ok(self.rule(&file, &mut run, &mut truth, Care::Quick, stop)?.rejection().is_some())
    }

    fn retry(
        &self,
        cases: &[Case],
        original: &Counterexample,
        care: Care,
        stop: StopToken,
    ) -> Result<Option<Counterexample>> {
        // Waiting out the whole limit on each candidate would leave time for only a few.
        let is_time_out = original.rejection.verdict == Verdict::TimeLimit;
        let needed = if is_time_out { Duration::ZERO } else { 3 * original.took };
        let timing = match care {
            Care::Quick => {
                Timing::Trial((self.short_time() + needed).min(self.program.limits.time))
            }
            Care::Full => Timing::Alone,
        };
        let file = File { cases, text: file::write(&*self.jury.problem, cases) };
        let mut run = self.run(&file, timing, stop)?;
        let is_about_output = original.expected.is_some()
            && matches!(original.rejection.verdict, Verdict::WrongAnswer | Verdict::Presentation);
        if run.rejection.is_none() && !is_about_output {
            return Ok(None);
        }
        let was_unchecked = original.expected.is_none() && care == Care::Quick;
        let is_too_large = self.checking(cases) == Checking::Never && !is_about_output
            || was_unchecked && self.size_limits.get().is_none();
        let mut truth = if is_too_large {
            Expected::unasked()
        } else {
            self.jury.ask(&file.text, None, stop)?
        };
        Ok(match self.rule(&file, &mut run, &mut truth, care, stop)? {
            Ruling::Failed(rejection) => Some(self.counterexample(cases, rejection, run, truth)),
            _ => None,
        })
    }
}
