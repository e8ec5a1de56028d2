//! Tests a user's program, on many cases per process where a file holds many.

mod examination;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, bail};

use super::{BatchResult, Care, Subject, Watch};
use crate::exec::{Job, Program, Run, Timing};
use crate::jury::Jury;
use crate::jury::counterexample::Counterexample;
use crate::jury::oracle::{Answers, Oracle, Reply};
use crate::problem::checker::TestText;
use crate::problem::file::{self, FileLimits, Written};
use crate::problem::pace::{Checking, Pace};
use crate::problem::{Case, Rejection, Verdict};
use crate::system::interrupt::StopToken;

/// What a short run gets beyond the program's start-up, so that a hang is cornered quickly.
const SHORT_TIME: Duration = Duration::from_millis(200);

pub(crate) struct ProgramSubject {
    pub program: Program,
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

    fn run(&self, file: &File, timing: Timing, stop: StopToken) -> Result<Run> {
        let run = self.program.run(Job::new(&file.text, timing, stop))?;
        if run.rejection.is_none() {
            self.quickest.fetch_min(run.cpu.as_micros() as u64, Relaxed);
        }
        Ok(run)
    }

    fn ask_oracle(&self, file: &File, stop: StopToken) -> Result<Reply> {
        let Some(oracle) = &self.jury.oracle else { return Ok(Reply::TooSlow) };
        Ok(unless_empty(oracle.answer(&file.text, None, stop)?, &**oracle))
    }

    /// Rules again with whatever came from a warm start replaced by a new process's word.
    fn rule_afresh(
        &self,
        file: &File,
        mut run: Run,
        reply: Reply,
        care: Care,
        stop: StopToken,
    ) -> Result<Ruling> {
        if run.is_warm {
            let job = Job::new(&file.text, Timing::Fair, stop);
            run = self.program.repeat_afresh(job, &run.output)?;
        }
        let reply = match (reply, &self.jury.oracle) {
            (Reply::Answered(answers), Some(oracle)) => {
                unless_empty(oracle.confirm(&file.text, answers, stop)?, &**oracle)
            }
            (reply, _) => reply,
        };
        self.rule(file, run, reply, care, stop)
    }

    fn rule(
        &self,
        file: &File,
        run: Run,
        reply: Reply,
        care: Care,
        stop: StopToken,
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
                Some(_) if run.is_warm && !run.timed_out() => {
                    return self.rule_afresh(file, run, Reply::TooSlow, care, stop);
                }
                Some(rejection) => (rejection.clone(), None),
                None => return Ok(Ruling::Unchecked),
            },
            Reply::Answered(answers) => {
                let test = TestText { input: &file.text, expected: &answers.text };
                let Some(mut rejection) = self.jury.compare_run(test, &run, &self.program, stop)?
                else {
                    return Ok(Ruling::Passed(answers));
                };
                // Only a short trial can run out of time in a warm start, and that accuses nobody.
                if (run.is_warm || answers.is_warm) && !run.timed_out() {
                    return self.rule_afresh(file, run, Reply::Answered(answers), care, stop);
                }
                if care == Care::Full {
                    rejection = self.jury.confirm_case_by_case(
                        file.cases,
                        test,
                        &run.output,
                        rejection,
                        stop,
                    )?;
                    rejection = self.jury.confirm(test, rejection, stop)?;
                }
                (rejection, Some(answers))
            }
        };
        if care == Care::Full && !rejection.verdict.is_limit() {
            self.program.suspect(&file.text);
        }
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

    /// Runs the program on one file with all the time that it is allowed. An error says why the
    /// file cannot be judged. With `raw_input`, the program gets that in place of the clean text.
    pub fn try_in_full(
        &self,
        cases: &[Case],
        raw_input: Option<&[u8]>,
        stop: StopToken,
    ) -> Result<Option<Counterexample>> {
        let file = File { cases, text: file::write(&*self.jury.problem, cases) };
        let run = self.program.run_afresh(Job::new(
            raw_input.unwrap_or(&file.text),
            Timing::Fair,
            stop,
        ))?;
        let reply = self.ask_oracle(&file, stop)?;
        match self.rule(&file, run, reply, Care::Full, stop)? {
            Ruling::Passed(_) => Ok(None),
            Ruling::Failed { counterexample, .. } => Ok(Some(Counterexample {
                raw_input: raw_input.map(<[u8]>::to_vec),
                ..*counterexample
            })),
            Ruling::Unjudged(why) => bail!("JE: {why}"),
            Ruling::Unchecked => {
                self.jury.required_oracle()?;
                bail!("JE: the input is too large for the reference; see --reference-time-limit")
            }
        }
    }
}

fn unless_empty(reply: Reply, oracle: &dyn Oracle) -> Reply {
    match reply {
        Reply::Answered(answers) if oracle.is_program() && answers.text.trim_ascii().is_empty() => {
            Reply::Failed("it printed nothing".to_owned())
        }
        reply => reply,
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
        examination::examine(self, cases, written, watch)
    }

    fn program(&self) -> Option<&Program> {
        Some(&self.program)
    }

    fn fails_again(&self, found: &Counterexample) -> Result<bool> {
        let problem = &*self.jury.problem;
        let run = self.program.run_afresh(Job::new(
            &found.input(problem),
            Timing::Fair,
            StopToken::INTERRUPT,
        ))?;
        let Some(expected) = &found.expected else { return Ok(run.rejection.is_some()) };
        let test = TestText { input: &file::write(problem, &found.cases), expected };
        Ok(self.jury.compare_run(test, &run, &self.program, StopToken::INTERRUPT)?.is_some())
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
        let run = self.run(&file, timing, stop)?;
        let is_about_output = original.expected.is_some()
            && matches!(original.rejection.verdict, Verdict::WrongAnswer | Verdict::Presentation);
        if run.rejection.is_none() && !is_about_output {
            return Ok(None);
        }
        let was_unchecked = original.expected.is_none() && care == Care::Quick;
        let is_too_large =
            self.checking(cases) == Checking::Never || was_unchecked && self.pace.get().is_none();
        let reply = if is_too_large { Reply::TooSlow } else { self.ask_oracle(&file, stop)? };
        Ok(match self.rule(&file, run, reply, care, stop)? {
            Ruling::Failed { counterexample, .. } => Some(*counterexample),
            _ => None,
        })
    }
}
