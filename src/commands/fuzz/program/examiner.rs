//! Runs the program on one input, and says whether it is at fault.
//!
//! A quick run gives only a suspicion. Nothing is reported until a new process, with all the time
//! that it is allowed, has done the same.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;

use super::fault::{Fault, Symptom};
use super::inputs::Input;
use super::kinds::{Form, Harm, Skip};
use crate::exec::{Job, Program, Run, Timing};
use crate::jury::Jury;
use crate::problem::checker::TestText;
use crate::system::interrupt::StopToken;
use crate::text::Tokens;

/// What a quick run gets beyond a few times what the valid file took.
const SHORT_TIME: Duration = Duration::from_millis(100);
/// A sanitizer takes a while to find the lines for its report.
const REPORT_TIME: Duration = Duration::from_secs(10);
/// A program that chooses among right answers by chance seldom repeats itself so often.
const REPEATS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Build {
    Plain,
    /// Its reports give no lines. For this and the next, the plain one serves if there is no other.
    Sanitized,
    Traced,
}

/// A program built with sanitizers.
pub(super) struct Sanitized {
    pub quick: Program,
    pub traced: Program,
}

/// The terms of one try.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub build: Build,
    /// None for a new process with all its time.
    pub short_time: Option<Duration>,
    pub stop: StopToken<'a>,
}

pub(super) enum Outcome {
    Passed,
    /// A damaged file got a status other than 0.
    Refused,
    /// Its check is turned off, or its clean file fails too. It is no pass.
    Excused,
    Failed(Box<Fault>),
}

pub(super) struct Examiner<'a> {
    pub jury: &'a Jury,
    pub plain: Program,
    sanitized: Option<Sanitized>,
    skipped: &'a [Skip],
    /// It has given two answers to one file, so that only the jury can fault an answer.
    is_erratic: AtomicBool,
}

impl Trial<'_> {
    pub fn in_full(build: Build) -> Self {
        Self { build, short_time: None, stop: StopToken::INTERRUPT }
    }
}

impl Outcome {
    pub fn fault(self) -> Option<Fault> {
        match self {
            Self::Failed(fault) => Some(*fault),
            Self::Passed | Self::Refused | Self::Excused => None,
        }
    }
}

impl Build {
    /// Sanitizers change a program's time, memory and unset variables, so they only bear witness
    /// to what they report.
    pub fn that_shows(fault: &Fault) -> Self {
        if fault.is_crash() { Self::Sanitized } else { Self::Plain }
    }
}

impl<'a> Examiner<'a> {
    pub fn new(
        jury: &'a Jury,
        plain: Program,
        sanitized: Option<Sanitized>,
        skipped: &'a [Skip],
    ) -> Self {
        Self { jury, plain, sanitized, skipped, is_erratic: AtomicBool::new(false) }
    }

    pub fn is_erratic(&self) -> bool {
        self.is_erratic.load(Relaxed)
    }

    /// The time for a quick run on a file like one that `took` so long.
    pub fn short_time(&self, took: Duration) -> Duration {
        (SHORT_TIME + 4 * took).min(self.plain.limits.time)
    }

    pub fn run(&self, bytes: &[u8], trial: Trial) -> Result<Run> {
        let program = match (&self.sanitized, trial.build) {
            (Some(sanitized), Build::Sanitized) => &sanitized.quick,
            (Some(sanitized), Build::Traced) => &sanitized.traced,
            _ => &self.plain,
        };
        let job = |timing: Timing| Job::new(bytes, timing, trial.stop);
        let Some(time) = trial.short_time else { return program.run_afresh(job(Timing::Alone)) };
        let run = program.run(job(Timing::Trial(time)))?;
        if run.timed_out() && (run.stderr.has("Sanitizer") || run.stderr.has("runtime error: ")) {
            return program.run_afresh(job(Timing::Trial(REPORT_TIME)));
        }
        Ok(run)
    }

    /// `clean` is a run on the clean file that ended well, if there has been one.
    pub fn examine(&self, input: &Input, clean: Option<&Run>, trial: Trial) -> Result<Outcome> {
        if input.form.is_left_out(self.skipped) {
            return Ok(Outcome::Excused);
        }
        if !matches!(input.form, Form::Respelled(_)) {
            return Ok(self.rule_on_ending(input.form, &self.run(&input.bytes, trial)?, trial));
        }
        let own_run;
        let clean = match clean {
            Some(clean) => clean,
            None => {
                own_run = self.run(&input.clean, trial)?;
                &own_run
            }
        };
        if let Outcome::Failed(_) = self.rule_on_ending(Form::Valid, clean, trial) {
            return Ok(Outcome::Excused);
        }
        let run = self.run(&input.bytes, trial)?;
        match self.rule_on_ending(input.form, &run, trial) {
            Outcome::Passed if self.is_other_answer(input, clean, &run, trial)? => {
                let reason = "it gave another answer than for the same file as a judge spells it";
                let fault = Fault::new(Symptom::OtherAnswer, reason.to_owned(), &run);
                let expected = Some(clean.output.clone());
                Ok(Outcome::Failed(Box::new(Fault { expected, ..fault })))
            }
            outcome => Ok(outcome),
        }
    }

    pub fn rule_on_ending(&self, form: Form, run: &Run, trial: Trial) -> Outcome {
        let mut fault = Fault::of_harm(run);
        // A short run ends before a program that only grows has reached the limit.
        let is_growing = run.timed_out() && run.memory > self.plain.limits.memory / 4;
        if trial.short_time.is_some() && is_growing {
            fault = Some(Fault::new(Symptom::Harm(Harm::Memory), String::new(), run));
        }
        let is_allowed = |fault: &Fault| {
            let Symptom::Harm(harm) = fault.symptom else { return false };
            form == Form::Damaged && self.skipped.contains(&Skip::Harm(harm))
        };
        match (fault, &run.rejection) {
            (Some(fault), _) if is_allowed(&fault) => Outcome::Excused,
            (Some(fault), _) => Outcome::Failed(Box::new(fault)),
            (None, None) => Outcome::Passed,
            (None, Some(_)) if form == Form::Damaged => Outcome::Refused,
            (None, Some(rejection)) => {
                let fault = Fault::new(Symptom::Refusal, rejection.reason.clone(), run);
                Outcome::Failed(Box::new(fault))
            }
        }
    }

    fn is_other_answer(&self, input: &Input, clean: &Run, run: &Run, trial: Trial) -> Result<bool> {
        if has_same_words(clean, run) {
            return Ok(false);
        }
        if trial.short_time.is_some() && !self.is_erratic() {
            return Ok(true);
        }
        match self.are_right(input, [clean, run], trial.stop)? {
            Some([_, true]) => Ok(false),
            Some([true, false]) => Ok(true),
            _ => Ok(!self.is_erratic() && self.always_differs(input, clean, trial)?),
        }
    }

    /// None if the jury cannot say.
    fn are_right(
        &self,
        input: &Input,
        runs: [&Run; 2],
        stop: StopToken,
    ) -> Result<Option<[bool; 2]>> {
        let Some(answers) = self.jury.ask_afresh(&input.clean, stop)?.known() else {
            return Ok(None);
        };
        let test = TestText { input: &input.clean, expected: &answers.text };
        let [one, other] = runs.map(|run| self.jury.compare(test, &run.output, stop));
        let are_right = [one?.is_none(), other?.is_none()];
        Ok(Some(are_right))
    }

    fn always_differs(&self, input: &Input, clean: &Run, trial: Trial) -> Result<bool> {
        for _ in 0..REPEATS {
            if !has_same_words(clean, &self.run(&input.clean, trial)?)
                || has_same_words(clean, &self.run(&input.bytes, trial)?)
            {
                self.is_erratic.store(true, Relaxed);
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Tries a suspicion in full. What comes of it may be another fault.
    pub fn confirm(&self, input: &Input, suspicion: &Fault) -> Result<Option<Fault>> {
        self.examine_in_full(input, Build::that_shows(suspicion)).map(Outcome::fault)
    }

    pub fn examine_in_full(&self, input: &Input, build: Build) -> Result<Outcome> {
        if build != Build::Plain && self.sanitized.is_some() {
            let trial =
                Trial { short_time: Some(self.plain.limits.time), ..Trial::in_full(Build::Traced) };
            if let Outcome::Failed(fault) = self.examine(input, None, trial)?
                && Build::that_shows(&fault) == Build::Sanitized
            {
                return Ok(Outcome::Failed(fault));
            }
        }
        self.examine(input, None, Trial::in_full(Build::Plain))
    }
}

fn has_same_words(one: &Run, other: &Run) -> bool {
    Tokens::exact(&one.output).eq(Tokens::exact(&other.output))
}
