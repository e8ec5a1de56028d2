//! Weighs a failure that a new process has shown. It stands only if the input is legal, the expected
//! answer holds and no guess is needed. Otherwise it is a discard, a JE or a question.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;

use super::evaluate::{Attempt, RightAnswer};
use super::{
    Check, Expected, Finding, Form, Jury, Legality, Outcome, TimeLimitSource, Unchecked, timeouts,
};
use crate::exec::{Job, Program, Run, Timing};
use crate::problem::guesses::{Guess, Topic};
use crate::problem::size_limits::SMALL_CELLS;
use crate::problem::{Case, JudgeError, Verdict, file, total_cells};
use crate::system::interrupt::StopToken;
use crate::text::Input;

/// No legal input of up to so many bytes should keep both programs busy.
const TINY_INPUT: usize = 200;
/// A sanitized reference is tried on so many cases of the samples, each in a run of its own.
const MAX_SAMPLE_CASES: usize = 50;
const PYTHON_GUESS: &str = "the judge gives Python no more time than other languages. Many give it more, or run it with PyPy. Give --time-limit what yours allows, or try --exec 'PYTHON=pypy3 FILE'.";
const PACKAGE_GUESS: &str = "the time limit is the usual one. The package states none; `mazebench judge` works one out, which you can give as --time-limit.";
const DISCARD_GUESS: &str =
    "this input has an answer. It is too large for the reference to say so.";
const RELATION_GUESS: &str =
    "what held of the reference's answers to small cases holds for large ones.";

impl Attempt<'_> {
    pub(super) fn weigh(
        &self,
        mut finding: Finding,
        run: &Run,
        expected: &Expected,
        answer: Option<RightAnswer>,
    ) -> Result<Outcome> {
        let Self { jury, test, effort, watch, .. } = *self;
        let is_ours = test.legality != Legality::Given;
        let unvetted = match self.vet()? {
            Ok(guess) => guess,
            Err(objection) => return Ok(Outcome::Discard(objection)),
        };
        if is_ours
            && answer.is_some()
            && let Some(objection) = jury.ask_sanitized_reference(test.input, watch.stop)?
        {
            return Ok(Outcome::Discard(objection));
        }
        if let Some(RightAnswer { text, source }) =
            answer.filter(|_| effort.confirms() && finding.bucket.is_none())
        {
            finding.rejection =
                jury.confirm(text, source, &run.output, finding.rejection, watch.stop)?;
        }
        let broken_guess =
            is_ours.then(|| jury.guesses.doubt_about(test.cases)).flatten().or(unvetted);
        if let Some(error) = finding.judge_error() {
            return Ok(if broken_guess.is_some() {
                Outcome::Discard(error)
            } else {
                finding.into()
            });
        }
        let is_slow = effort.confirms() && run.timed_out() && test.form != Form::Damaged;
        let doubt_about_limit = self.doubt_about_time_limit().filter(|_| is_slow);
        let is_reference_as_slow = is_slow
            && (is_ours || doubt_about_limit.is_some())
            && self.is_reference_as_slow(expected)?;
        let guess = |text: &str, topic: Topic| Some(Guess { text: text.to_owned(), topic });
        finding.guess = if let Some(doubt) = doubt_about_limit
            && (is_reference_as_slow || self.may_be_in_time()?)
        {
            broken_guess.or(guess(doubt, Topic::TimeLimit))
        } else if is_ours && run.timed_out() && answer.is_none() && self.may_go_round_in_circles() {
            return Ok(Outcome::Unchecked(Unchecked::TooLargeForReference));
        } else if finding.follow_up.is_some() && jury.oracle.is_some() {
            guess(RELATION_GUESS, Topic::Relation)
        } else {
            broken_guess
        };
        if is_ours && finding.guess.is_some() {
            finding.unread.clone_from(&jury.guesses.unread);
        }
        if effort.confirms() && finding.bucket.is_none() {
            self.add_remarks(&mut finding, run, is_reference_as_slow);
        }
        Ok(finding.into())
    }

    /// Applies `discard` to the cases that were too large for that when they were made. It gives a
    /// guess if the reference still cannot say, and the inner error if a case is ruled out.
    fn vet(&self) -> Result<Result<Option<Guess>, JudgeError>> {
        let Self { jury, test, effort, watch, .. } = *self;
        let mut guess = None;
        let cases = if test.legality == Legality::Given { &[] } else { test.cases };
        for case in cases.iter().filter(|case| jury.is_unvetted(std::slice::from_ref(case))) {
            let input = file::write_one(&*jury.problem, case);
            let patience = match test.check {
                Check::Reference(patience) => patience,
                _ if effort.confirms() => Some(timeouts::REFERENCE_AS_EXPLANATION),
                _ => Some(Duration::ZERO),
            };
            let is_asked = patience != Some(Duration::ZERO);
            let answers = is_asked.then(|| jury.ask(&input, patience, watch.stop)).transpose()?;
            match answers.and_then(Expected::known).map(|it| jury.validity.objection_to(&it.text)) {
                Some(Some(why)) => return Ok(Err(JudgeError::new(why))),
                Some(None) => {}
                None => {
                    let topic = Topic::Input("may be one that `discard` rules out".to_owned());
                    guess = Some(Guess { text: DISCARD_GUESS.to_owned(), topic });
                }
            }
        }
        Ok(Ok(guess))
    }

    fn add_remarks(&self, finding: &mut Finding, run: &Run, is_reference_as_slow: bool) {
        let input = self.test.input;
        if !finding.verdict().is_limit() {
            self.program.suspect(input);
        }
        let is_invalid = self.test.legality == Legality::Given
            && self.cases().is_ok_and(|cases| !self.jury.keeps_known_rules(&cases));
        let remarks = [
            self.program.hint_about_files(run),
            is_reference_as_slow.then(|| "the reference is as slow on it".to_owned()),
            is_invalid
                .then(|| "the input is outside the judge's limits: see `validate`".to_owned()),
        ];
        for remark in remarks.into_iter().flatten() {
            finding.rejection.reason += &format!(" ({remark})");
        }
    }

    /// Reads the test's cases, unless it has them already.
    fn cases(&self) -> Result<Cow<'_, [Case]>> {
        Ok(match self.test.cases {
            [] => file::read(&*self.jury.problem, Input::from_text(self.test.input))?.into(),
            cases => cases.into(),
        })
    }

    /// Gives the guess that is made if nobody has said what the judge allows this program.
    fn doubt_about_time_limit(&self) -> Option<&'static str> {
        let is_python_on_draft = self.jury.guesses.is_draft && self.program.exec().is_python();
        match self.jury.time_limit {
            TimeLimitSource::Typed => None,
            TimeLimitSource::Problem => is_python_on_draft.then_some(PYTHON_GUESS),
            TimeLimitSource::Unknown => Some(PACKAGE_GUESS),
        }
    }

    /// Whether a judge that gives more time might accept the program on this input. It would
    /// not if the program hangs on a small one.
    fn may_be_in_time(&self) -> Result<bool> {
        let (problem, cases) = (&*self.jury.problem, self.cases()?);
        let has_large_number = |case: &Case| {
            problem.probes().is_some_and(|probes| probes.magnitude(case) > SMALL_CELLS as u64)
        };
        if total_cells(&cases) > SMALL_CELLS || cases.iter().any(has_large_number) {
            return Ok(true);
        }
        if self.history.has_hung.load(Relaxed) {
            return Ok(false);
        }
        let longer = Timing::Trial(timeouts::stretched_for_python(self.program.limits.time));
        let hangs = self.run(self.test.bytes, longer, false)?.timed_out();
        self.history.has_hung.fetch_or(hangs, Relaxed);
        Ok(!hangs)
    }

    fn is_reference_as_slow(&self, expected: &Expected) -> Result<bool> {
        let limit = self.program.limits.time;
        Ok(match expected {
            _ if self.jury.reference().is_none() => false,
            Expected::Known(answers) => answers.cpu > limit,
            _ => matches!(
                self.jury.ask(self.test.input, Some(limit), self.watch.stop)?,
                Expected::TooLarge(_)
            ),
        })
    }

    /// Whether the reference has no answer either, to a tiny input that guesses have made.
    fn may_go_round_in_circles(&self) -> bool {
        self.jury.guesses.is_draft
            && self.jury.reference().is_some()
            && self.test.input.len() <= TINY_INPUT
            && !matches!(self.test.check, Check::EndingAlone)
    }
}

impl Jury {
    /// Says why an `input` that guesses have made is taken to be illegal, if the reference shows that.
    fn ask_sanitized_reference(&self, input: &[u8], stop: StopToken) -> Result<Option<JudgeError>> {
        let Some((reference, rules)) = self.reference().zip(self.guesses.rules()) else {
            return Ok(None);
        };
        let trips = |sanitized: &Program, input: &[u8], stop: StopToken| -> Result<bool> {
            let run = sanitized.run(Job::new(input, Timing::Trial(sanitized.limits.time), stop))?;
            Ok(run.verdict() == Some(Verdict::RuntimeError))
        };
        // What the sanitizers find on a sample too is harmless, and says nothing of an input.
        let build = || {
            rules.samples.first()?;
            let sanitized = reference.program().ok()?.with_sanitizers()?.without_symbols();
            let passes = |sample: &Case| {
                let input = file::write_one(&*self.problem, sample);
                matches!(trips(&sanitized, &input, StopToken::INTERRUPT), Ok(false))
            };
            rules.samples.iter().take(MAX_SAMPLE_CASES).all(passes).then_some(sanitized)
        };
        let Some(sanitized) = self.learnt.sanitized_reference.get_or_init(build) else {
            return Ok(None);
        };
        let why = || {
            format!("{} trips a sanitizer on it, so it is likely to be illegal", reference.title())
        };
        Ok(trips(sanitized, input, stop)?.then(why).map(JudgeError::new))
    }
}
