//! The ruling on a run. Every command that judges a program comes through here.

use std::mem;

use anyhow::Result;

use super::Jury;
use super::expected::{AnswerSource, Answers, Expected};
use crate::exec::{Job, Program, Run, Timing};
use crate::problem::checker::TestText;
use crate::problem::{Rejection, Verdict};
use crate::system::interrupt::StopToken;

/// In bytes.
const SMALL_INPUT: usize = 200;

pub(crate) enum Ruling {
    Passed,
    /// The program ended well, and nothing can say whether it is right.
    Unchecked,
    /// The reference failed, with this reason, so the input may be illegal.
    Unjudged(String),
    /// A JE among them is the jury's own failure.
    Failed(Rejection),
}

/// How much is spent on making sure of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Care {
    /// A short time-out, which may take slow for endless, and the jury's word alone.
    Quick,
    /// All the time that a program is allowed, and every confirmation.
    Full,
}

/// Who ran on what.
#[derive(Clone, Copy)]
pub(crate) struct Hearing<'a> {
    pub program: &'a Program,
    /// As a judge would write it.
    pub input: &'a [u8],
    pub care: Care,
    pub stop: StopToken<'a>,
}

impl Ruling {
    pub fn rejection(self) -> Option<Rejection> {
        match self {
            Self::Passed | Self::Unchecked => None,
            Self::Unjudged(why) => Some(Rejection::judge_error(why)),
            Self::Failed(rejection) => Some(rejection),
        }
    }
}

impl Jury {
    /// Before a failure, a `run` or a `truth` from a warm start is replaced by a new process's.
    pub fn rule(&self, hearing: Hearing, run: &mut Run, truth: &mut Expected) -> Result<Ruling> {
        let Hearing { program, input, care, stop } = hearing;
        let answers = match &*truth {
            Expected::Known(answers) => Some(answers),
            Expected::Missing(_) => None,
            // Our own solvers answer every input that parses.
            Expected::Failed(why) if self.oracle.as_ref().is_some_and(|own| !own.is_program()) => {
                return Ok(Ruling::Failed(Rejection::judge_error(why.clone())));
            }
            Expected::Failed(why) => return Ok(Ruling::Unjudged(why.clone())),
        };
        let rejection = match (&run.rejection, answers) {
            // An illegal input may send both programs round in circles.
            (Some(_), None)
                if self.scrutiny.is_some() && run.timed_out() && input.len() <= SMALL_INPUT =>
            {
                return Ok(Ruling::Unchecked);
            }
            (Some(rejection), _) => rejection.clone(),
            (None, None) => return Ok(Ruling::Unchecked),
            (None, Some(answers)) => {
                match self.compare(
                    TestText { input, expected: &answers.text },
                    &run.output,
                    stop,
                )? {
                    Some(rejection) => rejection,
                    None => return Ok(Ruling::Passed),
                }
            }
        };
        let is_truth_warm =
            answers.is_some_and(|answers| answers.source == AnswerSource::WarmStart);
        // Only a short trial can run out of time in a warm start, and that accuses nobody.
        if (run.is_warm || is_truth_warm) && !run.timed_out() {
            if run.is_warm {
                *run = program.repeat_afresh(Job::new(input, Timing::Fair, stop), &run.output)?;
            }
            *truth = self.ask_again(input, mem::replace(truth, Expected::unasked()), stop)?;
            return self.rule(hearing, run, truth);
        }
        if let Some(scrutiny) = self.scrutiny.as_ref().filter(|_| answers.is_some())
            && let Some(why) = scrutiny.objection(input, stop)?
        {
            return Ok(Ruling::Unjudged(why));
        }
        if care == Care::Quick {
            return Ok(Ruling::Failed(rejection));
        }
        let mut rejection = match answers {
            Some(answers) => self.confirm(input, answers, &run.output, rejection, stop)?,
            None => rejection,
        };
        if !rejection.verdict.is_limit() {
            program.suspect(input);
        }
        if rejection.verdict != Verdict::JudgeError
            && let Some(hint) = program.hint_about_files(run)
        {
            rejection.reason += &format!(" ({hint})");
        }
        Ok(Ruling::Failed(rejection))
    }

    /// The same for an output that is already in a file.
    pub fn rule_on_output(
        &self,
        input: &[u8],
        answers: &Answers,
        output: &[u8],
    ) -> Result<Option<Rejection>> {
        let stop = StopToken::INTERRUPT;
        let rejection = self.compare(TestText { input, expected: &answers.text }, output, stop)?;
        rejection.map(|found| self.confirm(input, answers, output, found, stop)).transpose()
    }
}
