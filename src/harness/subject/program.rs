//! Tests a user's program, on many cases per process where a file holds many.
//!
//! If the statement sets no limit on a file, a batch that passes a limit proves nothing: the
//! judge's files may be smaller. So such a batch is halved until it fits, or one case is to blame.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, bail};
use xxhash_rust::xxh3::xxh3_64;

use super::{BatchResult, Care, Outcome, Slowest, Subject, Watch};
use crate::exec::{Job, Program, Run, Timing};
use crate::harness::counterexample::Counterexample;
use crate::harness::jury::Jury;
use crate::problems::checker::TestText;
use crate::problems::file::{self, FileLimits, Origin, Written};
use crate::problems::oracle::{Answers, Reply};
use crate::problems::pace::{Checking, Pace};
use crate::problems::steering::{Signature, is_worth_keeping};
use crate::problems::{Case, total_cells};
use crate::puzzle::{Rejection, Verdict};
use crate::system::interrupt::IsCancelled;

/// What a short run gets beyond the program's start-up, so that a hang is cornered quickly.
const SHORT_TIME: Duration = Duration::from_millis(200);
/// No right answer takes this many bytes for each cell of the input.
const FLOOD_PER_CELL: u64 = 1000;
/// Of the files that a slow reference gets only for a new answer, it gets one in this many anyway.
const SPOT_CHECK_EVERY: u64 = 32;

pub(crate) struct ProgramSubject {
    program: Program,
    jury: Arc<Jury>,
    /// The CPU time of the quickest run so far, in microseconds: about what starting costs.
    quickest: AtomicU64,
    /// Until it is set, the reference gets every file.
    pub pace: OnceLock<Pace>,
}

/// One file that the program is run on.
struct File<'a> {
    cases: &'a [Case],
    text: Vec<u8>,
}

/// The jury's word on one run.
enum Ruling {
    Passed(Answers),
    /// The program ended well, and the oracle cannot say whether it is right.
    Unchecked,
    /// The reference failed, with this reason.
    Unjudged(String),
    Failed {
        counterexample: Box<Counterexample>,
        lengths: Vec<Option<usize>>,
    },
}

/// One batch being examined.
struct Examination<'a> {
    subject: &'a ProgramSubject,
    cases: &'a [Case],
    written: &'a Written,
    watch: &'a Watch<'a>,
    result: BatchResult,
}

/// What to do after a part of a batch.
enum Next {
    GoOn,
    Halve,
    Stop,
}

impl ProgramSubject {
    pub fn new(program: Program, jury: Arc<Jury>) -> Self {
        Self { program, jury, quickest: AtomicU64::new(u64::MAX), pace: OnceLock::new() }
    }

    pub fn start_time(&self) -> Duration {
        match self.quickest.load(Relaxed) {
            u64::MAX => Duration::ZERO,
            micros => Duration::from_micros(micros),
        }
    }

    fn short_time(&self) -> Duration {
        (SHORT_TIME + 4 * self.start_time()).min(self.program.limits.time)
    }

    fn checking(&self, cases: &[Case]) -> Checking {
        let Some(pace) = self.pace.get() else { return Checking::Always };
        let cells = cases.iter().map(|case| case.size().area()).max().unwrap_or(0);
        let magnitude =
            cases.iter().map(|case| self.jury.problem.magnitude(case)).max().unwrap_or(0);
        pace.checking(cells, magnitude)
    }

    fn run(&self, file: &File, timing: Timing, is_cancelled: IsCancelled) -> Result<Run> {
        let run = self.program.run(Job::new(&file.text, timing, is_cancelled))?;
        if run.rejection.is_none() {
            self.quickest.fetch_min(run.cpu.as_micros() as u64, Relaxed);
        }
        Ok(run)
    }

    fn ask_oracle(&self, file: &File, is_cancelled: IsCancelled) -> Result<Reply> {
        let Some(oracle) = &self.jury.oracle else { return Ok(Reply::TooSlow) };
        Ok(match oracle.answer(&file.text, None, is_cancelled)? {
            Reply::Answered(answers)
                if oracle.is_program() && answers.text.trim_ascii().is_empty() =>
            {
                Reply::Failed("it printed nothing".to_owned())
            }
            reply => reply,
        })
    }

    fn rule(
        &self,
        file: &File,
        run: Run,
        reply: Reply,
        care: Care,
        is_cancelled: IsCancelled,
    ) -> Result<Ruling> {
        let (rejection, answers) = match reply {
            Reply::Failed(why) => {
                let oracle = self.jury.required_oracle()?;
                let why = format!("the reference {} failed: {why}", oracle.name());
                if oracle.is_program() {
                    return Ok(Ruling::Unjudged(why));
                }
                (Rejection::judge_error(why), None)
            }
            Reply::TooSlow => match &run.rejection {
                Some(rejection) => (rejection.clone(), None),
                None => return Ok(Ruling::Unchecked),
            },
            Reply::Answered(answers) => {
                let test = TestText { input: &file.text, expected: &answers.text };
                let Some(mut rejection) =
                    self.jury.compare_run(test, &run, &self.program, is_cancelled)?
                else {
                    return Ok(Ruling::Passed(answers));
                };
                if care == Care::Full {
                    rejection = self.jury.confirm_case_by_case(
                        file.cases,
                        test,
                        &run.output,
                        rejection,
                        is_cancelled,
                    )?;
                    rejection = self.jury.confirm(test, rejection, is_cancelled)?;
                }
                (rejection, Some(answers))
            }
        };
        let (expected, lengths) = answers.map(|answers| (answers.text, answers.lengths)).unzip();
        let counterexample = Counterexample {
            expected,
            output: run.output,
            stderr: run.stderr,
            took: run.wall,
            ..Counterexample::new(file.cases, &self.program.name, rejection)
        };
        Ok(Ruling::Failed {
            counterexample: Box::new(counterexample),
            lengths: lengths.unwrap_or_default(),
        })
    }

    fn try_file(
        &self,
        cases: &[Case],
        timing: Timing,
        care: Care,
        is_cancelled: IsCancelled,
    ) -> Result<Ruling> {
        let file = File { cases, text: file::write(&*self.jury.problem, cases) };
        let run = self.run(&file, timing, is_cancelled)?;
        let reply = self.ask_oracle(&file, is_cancelled)?;
        self.rule(&file, run, reply, care, is_cancelled)
    }

    /// Runs the program on one file with all the time that it is allowed. An error says why the
    /// file cannot be judged.
    pub fn try_in_full(
        &self,
        cases: &[Case],
        is_cancelled: IsCancelled,
    ) -> Result<Option<Counterexample>> {
        match self.try_file(cases, Timing::Fair, Care::Full, is_cancelled)? {
            Ruling::Passed(_) => Ok(None),
            Ruling::Failed { counterexample, .. } => Ok(Some(*counterexample)),
            Ruling::Unjudged(why) => bail!("JE: {why}"),
            Ruling::Unchecked => {
                self.jury.required_oracle()?;
                bail!("JE: the input is too large for the reference; see --reference-time-limit")
            }
        }
    }
}

impl Examination<'_> {
    fn file(&self, part: &Range<usize>) -> File<'_> {
        let text =
            self.subject.jury.problem.framing().frame(part.len(), self.written.text(part.clone()));
        File { cases: &self.cases[part.clone()], text }
    }

    fn run(&self, part: &Range<usize>, timing: Timing) -> Result<Run> {
        self.subject.run(&self.file(part), timing, self.watch.is_cancelled)
    }

    fn examine(mut self) -> Result<BatchResult> {
        let mut length = self.cases.len();
        let mut start = 0;
        while start < self.cases.len() {
            let part = start..self.cases.len().min(start + length);
            match self.try_part(&part)? {
                Next::GoOn => start = part.end,
                Next::Halve => length = part.len().div_ceil(2),
                Next::Stop => break,
            }
            if self.watch.is_late() {
                break;
            }
        }
        Ok(self.result)
    }

    fn try_part(&mut self, part: &Range<usize>) -> Result<Next> {
        let limits = &self.subject.program.limits;
        if part.len() == 1 || self.subject.batch_limits().origin == Origin::Statement {
            let run = self.run(part, Timing::Fair)?;
            return self.conclude(part, run);
        }
        let run = self.run(part, Timing::Trial(limits.time))?;
        let cells = total_cells(&self.cases[part.clone()]) as u64;
        match run.rejection.as_ref().map(|rejection| rejection.verdict) {
            Some(Verdict::TimeLimit) => self.corner_hang(part),
            Some(Verdict::OutputLimit) if limits.output <= FLOOD_PER_CELL * cells => {
                Ok(Next::Halve)
            }
            Some(Verdict::MemoryLimit) => Ok(Next::Halve),
            _ => self.conclude(part, run),
        }
    }

    /// Looks with short runs for what makes `part` slow: one case, or one that derails another.
    fn corner_hang(&mut self, part: &Range<usize>) -> Result<Next> {
        let short = self.subject.short_time();
        let mut slow = part.clone();
        'narrow: while slow.len() > 1 {
            let middle = slow.start + slow.len() / 2;
            let mut total = Duration::ZERO;
            for half in [slow.start..middle, middle..slow.end] {
                let run = self.run(&half, Timing::Trial(short))?;
                if run.timed_out() {
                    slow = half;
                    continue 'narrow;
                }
                total += run.cpu.max(run.wall / 2);
            }
            if total * 4 >= short {
                return Ok(Next::Halve);
            }
            break;
        }
        let run = self.run(&slow, Timing::Fair)?;
        if !run.timed_out() {
            return Ok(Next::Halve);
        }
        let mut apart = Examination { result: BatchResult::default(), ..*self };
        apart.conclude(&slow, run)?;
        self.result.failure = apart.result.failure;
        Ok(if self.result.failure.is_some() { Next::Stop } else { Next::Halve })
    }

    fn is_worth_checking(&self, file: &File, run: &Run) -> bool {
        match (self.subject.checking(file.cases), self.watch.corpus) {
            _ if self.subject.jury.oracle.is_none() => false,
            (Checking::Never, _) => false,
            (Checking::IfNovel, Some(corpus)) => {
                let signatures = Signature::of_each(&run.output, file.cases.len());
                run.rejection.is_some()
                    || signatures.iter().any(|signature| !corpus.has(signature))
                    || xxh3_64(&file.text).is_multiple_of(SPOT_CHECK_EVERY)
            }
            _ => true,
        }
    }

    fn conclude(&mut self, part: &Range<usize>, run: Run) -> Result<Next> {
        let Watch { is_cancelled, .. } = *self.watch;
        let file = self.file(part);
        let cpu = run.cpu;
        let has_suspicion = run.rejection.is_some();
        let gives_up = || is_cancelled() || !has_suspicion && self.watch.is_late();
        let is_checked = self.is_worth_checking(&file, &run);
        let reply =
            if is_checked { self.subject.ask_oracle(&file, &gives_up)? } else { Reply::TooSlow };
        if part.len() > 1 && is_checked && matches!(reply, Reply::TooSlow) {
            return Ok(Next::Halve);
        }
        // If the run passes, its output is as good as the reference's.
        let signatures = match self.watch.corpus {
            Some(_) if file.cases.iter().any(is_worth_keeping) => {
                Signature::of_each(&run.output, part.len())
            }
            _ => Vec::new(),
        };
        let checked = |lengths: &[Option<usize>], index: usize| Outcome::Checked {
            length: lengths.get(index).copied().flatten(),
        };
        let ruling = self.subject.rule(&file, run, reply, Care::Full, is_cancelled)?;
        let result = &mut self.result;
        match ruling {
            Ruling::Passed(answers) => {
                result
                    .outcomes
                    .extend((0..part.len()).map(|index| checked(&answers.lengths, index)));
            }
            Ruling::Unchecked => result.outcomes.resize(part.end, Outcome::Unchecked),
            Ruling::Unjudged(_) if part.len() > 1 => return Ok(Next::Halve),
            Ruling::Unjudged(why) => {
                result.discards.add_broken(why, Some(&self.cases[part.start]));
                result.outcomes.push(Outcome::Discarded);
                return Ok(Next::GoOn);
            }
            Ruling::Failed { counterexample, lengths } => {
                result
                    .outcomes
                    .extend((0..counterexample.suspect()).map(|index| checked(&lengths, index)));
                result.failure = Some((part.start, *counterexample));
                return Ok(Next::Stop);
            }
        }
        let answered = signatures.into_iter().zip(self.cases[part.clone()].iter().cloned());
        result.kept.extend(answered.filter(|(_, case)| is_worth_keeping(case)));
        if result.slowest.as_ref().is_none_or(|slowest| cpu > slowest.cpu) {
            result.slowest = Some(Slowest { cpu, cases: part.clone() });
        }
        Ok(Next::GoOn)
    }
}

impl Subject for ProgramSubject {
    fn name(&self, _: usize) -> &str {
        &self.program.name
    }

    fn batch_limits(&self) -> FileLimits {
        self.jury.problem.file_limits()
    }

    fn examine(&self, cases: &[Case], written: &Written, watch: &Watch) -> Result<BatchResult> {
        Examination { subject: self, cases, written, watch, result: BatchResult::default() }
            .examine()
    }

    fn retry(
        &self,
        cases: &[Case],
        original: &Counterexample,
        care: Care,
        is_cancelled: IsCancelled,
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
        let run = self.run(&file, timing, is_cancelled)?;
        let is_about_output = original.expected.is_some()
            && matches!(original.rejection.verdict, Verdict::WrongAnswer | Verdict::Presentation);
        if run.rejection.is_none() && !is_about_output {
            return Ok(None);
        }
        let was_unchecked = original.expected.is_none() && care == Care::Quick;
        let is_too_large =
            self.checking(cases) == Checking::Never || was_unchecked && self.pace.get().is_none();
        let reply =
            if is_too_large { Reply::TooSlow } else { self.ask_oracle(&file, is_cancelled)? };
        Ok(match self.rule(&file, run, reply, care, is_cancelled)? {
            Ruling::Failed { counterexample, .. } => Some(*counterexample),
            _ => None,
        })
    }
}
