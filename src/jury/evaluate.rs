//! Runs a subject on a test, and gives the outcome. No command has another way to do that.

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::subject::{Builds, History};
use super::{
    AnswerSource, Check, Effort, Evaluation, Expected, Finding, Form, Jury, Legality, Outcome,
    Subject, Test, Unchecked, Watch, checks, timeouts,
};
use crate::exec::{Job, Program, Run, Timing};
use crate::problem::answering::TestText;
use crate::problem::size_limits::Checking;
use crate::problem::steering::{Corpus, Signature};
use crate::problem::{Rejection, Verdict, total_cells};

/// No right answer takes this many bytes for each cell of the input.
const FLOOD_PER_CELL: u64 = 1000;
/// Of the files that a slow reference gets only for a new answer, it gets one in this many anyway.
const SPOT_CHECK_EVERY: u64 = 32;

impl Jury {
    /// Runs `subject` on `test` and decides what that shows. An error is no fault of the subject's.
    pub fn evaluate<'a>(
        &self,
        subject: &Subject,
        test: Test,
        effort: Effort,
        watch: impl Into<Watch<'a>>,
    ) -> Result<Evaluation> {
        let watch = watch.into();
        match subject {
            Subject::Program(builds) => self.evaluate_builds(builds, test, effort, watch),
            Subject::Solvers(panel) => panel.cross_check(self, test, effort, watch),
            Subject::Parser(probe) => Ok(checks::robustness::of_parser(probe, test)),
        }
    }

    fn evaluate_builds(
        &self,
        builds: &Builds,
        test: Test,
        effort: Effort,
        watch: Watch,
    ) -> Result<Evaluation> {
        let attempt = |program: &Program, effort: Effort| {
            Attempt { jury: self, program, history: &builds.history, test, effort, watch }
                .evaluate()
        };
        let Some(sanitized) = &builds.sanitized else { return attempt(&builds.plain, effort) };
        if !effort.confirms() {
            return attempt(&sanitized.quick, effort);
        }
        let traced = attempt(&sanitized.traced, Effort::ScreenAfresh(builds.plain.limits.time))?;
        let bucket = traced.outcome.finding().and_then(|found| found.bucket.as_ref());
        if bucket.is_some_and(|bucket| bucket.is_crash()) {
            Ok(traced)
        } else {
            attempt(&builds.plain, effort)
        }
    }
}

/// One build of a program on one test.
pub(super) struct Attempt<'a> {
    pub jury: &'a Jury,
    pub program: &'a Program,
    pub history: &'a History,
    pub test: Test<'a>,
    pub effort: Effort,
    pub watch: Watch<'a>,
}

/// A right output, with who says that it is right.
#[derive(Clone, Copy)]
pub(super) struct RightAnswer<'a> {
    pub text: TestText<'a>,
    pub source: AnswerSource,
}

impl<'a> Attempt<'a> {
    fn evaluate(&self) -> Result<Evaluation> {
        let mut run = self.run(self.test.bytes, self.timing(), self.effort.may_start_warm())?;
        let mut expected = Expected::Unasked;
        let outcome = if self.is_overwhelmed(&run) {
            Outcome::Unchecked(Unchecked::Overfull)
        } else {
            expected = self.ask_reference(&run)?;
            self.decide(&mut run, &mut expected)?
        };
        let (ending, Run { output, cpu, wall, memory, .. }) = (run.verdict(), run);
        Ok(Evaluation {
            outcome,
            ending,
            output,
            cpu,
            wall,
            memory,
            expected,
            solver_times: Vec::new(),
        })
    }

    pub fn timing(&self) -> Timing {
        match (self.effort.screening_time(), self.test.legality) {
            (Some(time), _) => Timing::Trial(time),
            (None, Legality::Overfull) => Timing::Trial(self.program.limits.time),
            (None, _) if self.effort == Effort::Confirm => Timing::Alone,
            (None, _) => Timing::Fair,
        }
    }

    fn job<'b>(&'b self, bytes: &'b [u8], timing: Timing) -> Job<'b> {
        let Test { arguments, files, .. } = self.test;
        Job { arguments, files, ..Job::new(bytes, timing, self.watch.stop) }
    }

    pub fn run(&self, bytes: &[u8], timing: Timing, may_start_warm: bool) -> Result<Run> {
        let job = self.job(bytes, timing);
        let run =
            if may_start_warm { self.program.run(job) } else { self.program.run_afresh(job) }?;
        if !self.effort.confirms() && run.timed_out() && run.stderr.has_sanitizer_report() {
            return self
                .program
                .run_afresh(self.job(bytes, Timing::Trial(timeouts::SANITIZER_REPORT)));
        }
        Ok(run)
    }

    /// Whether the run passed a limit that a file of fewer cases might keep.
    fn is_overwhelmed(&self, run: &Run) -> bool {
        let most_output = || FLOOD_PER_CELL * total_cells(self.test.cases) as u64;
        self.test.legality == Legality::Overfull
            && run.verdict().is_some_and(|verdict| match verdict {
                Verdict::OutputLimit => self.program.limits.output <= most_output(),
                other => other.is_about_resources(),
            })
    }

    fn ask_reference(&self, run: &Run) -> Result<Expected> {
        let Test { input, cases, form, check, .. } = self.test;
        let has_failed = run.rejection.is_some();
        let is_novel = |corpus: &Corpus| {
            Signature::of_each(&run.output, cases.len()).iter().any(|kind| !corpus.has(kind))
                || xxh3_64(input).is_multiple_of(SPOT_CHECK_EVERY)
        };
        let patience = match check {
            Check::Reference(patience) => patience,
            Check::ReferenceIfNovel(corpus) if has_failed || is_novel(corpus) => None,
            Check::Ending | Check::Robustness(_)
                if has_failed
                    && form != Form::Damaged
                    && self.jury.checking(cases) != Checking::Never =>
            {
                Some(timeouts::REFERENCE_AS_EXPLANATION)
            }
            _ => return Ok(Expected::Unasked),
        };
        let Watch { stop, budget, .. } = self.watch;
        self.jury.ask(input, patience, if has_failed { stop } else { stop.within(budget) })
    }

    fn right_answer<'b>(&'b self, expected: &'b Expected) -> Option<RightAnswer<'b>> {
        let (expected, source) = match (self.test.check, expected) {
            (Check::Answer(text, source), _) => (text, source),
            (_, Expected::Known(answers)) => (&answers.text[..], answers.source),
            _ => return None,
        };
        Some(RightAnswer { text: TestText { input: self.test.input, expected }, source })
    }

    /// Before a failure, a `run` or an `expected` from a warm start is replaced by a new process's.
    fn decide(&self, run: &mut Run, expected: &mut Expected) -> Result<Outcome> {
        if let Expected::Failed(error) = expected {
            // Our own solvers answer every input that parses.
            let is_legal = self.test.legality == Legality::Given || self.jury.reference().is_none();
            return Ok(match is_legal {
                true => self.finding(run, error.clone().into(), None).into(),
                false => Outcome::Discard(error.clone()),
            });
        }
        let answer = self.right_answer(expected);
        let suspicion = match checks::check(self, run, answer)? {
            Outcome::Fail(found) | Outcome::JudgeError(found) => *found,
            Outcome::Unchecked(_) if matches!(expected, Expected::TooLarge(_)) => {
                return Ok(Outcome::Unchecked(Unchecked::TooLargeForReference));
            }
            outcome => return Ok(outcome),
        };
        let is_answer_warm = answer.is_some_and(|answer| answer.source == AnswerSource::WarmStart);
        // Only a short run can time out in a warm start, and that accuses nobody.
        if (run.is_warm || is_answer_warm) && !run.timed_out() {
            if run.is_warm {
                *run = self
                    .program
                    .repeat_afresh(self.job(self.test.bytes, Timing::Fair), &run.output)?;
            }
            let warm = std::mem::replace(expected, Expected::Unasked);
            *expected = self.jury.ask_again(self.test.input, warm, self.watch.stop)?;
            return self.decide(run, expected);
        }
        self.weigh(suspicion, run, expected, answer)
    }

    pub fn finding(&self, run: &Run, rejection: Rejection, answer: Option<RightAnswer>) -> Finding {
        let mut finding = Finding::new(self.test, &self.program.name, rejection);
        finding.expected = answer.map(|answer| answer.text.expected.to_vec());
        (finding.output, finding.stderr) = (run.output.clone(), run.stderr.clone());
        finding.took = run.wall;
        finding
    }
}
