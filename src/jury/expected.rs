//! The right answer to a test, from the oracle and from its answer file.

use std::time::Duration;

use anyhow::Result;

use super::{AnswerFile, Comparison, Jury, Protocol, answer_text};
use crate::problem::answering::TestText;
use crate::problem::{JudgeError, Rejection, Verdict};
use crate::system::interrupt::StopToken;
use crate::system::observer::Observer;
use crate::testset::Entry;
use crate::text::without_sample_heading;

/// What the jury knows of the right output for an input.
pub(crate) enum Expected {
    Known(Answers),
    /// There is no reference, or it was not worth asking.
    Unasked,
    /// The reference ran out of time or memory, as this says. That is no fault of the input.
    TooLarge(String),
    /// The jury is at fault, unless the input is illegal.
    Failed(JudgeError),
}

#[derive(Clone, Default)]
pub(crate) struct Answers {
    pub text: Vec<u8>,
    pub source: AnswerSource,
    /// The length of each case's answer, None where there is no solution. A program gives none.
    pub lengths: Vec<Option<usize>>,
    /// How many cases have a solution, the ones whose lengths were not kept included.
    pub solvable: usize,
    pub cpu: Duration,
}

/// Tells who says that an answer is right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum AnswerSource {
    /// It is a reference in a warm start, which accuses nobody until a new process agrees.
    WarmStart,
    #[default]
    Oracle,
    AnswerFile,
    OracleAndAnswerFile,
}

/// What is asked of the jury about one test.
#[derive(Clone, Copy)]
pub(crate) struct Inquiry<'a> {
    pub input: &'a [u8],
    pub answer_file: Option<&'a Entry>,
    /// It shortens a reference's time limit.
    pub patience: Option<Duration>,
    pub stop: StopToken<'a>,
}

impl<'a> Inquiry<'a> {
    /// The reference gets its whole limit.
    pub fn in_full(input: &'a [u8], answer_file: Option<&'a Entry>) -> Self {
        Self { input, answer_file, patience: None, stop: StopToken::INTERRUPT }
    }
}

impl Answers {
    pub fn new(text: Vec<u8>, source: AnswerSource) -> Self {
        Self { text, source, ..Self::default() }
    }
}

impl AnswerSource {
    pub fn has_answer_file(self) -> bool {
        matches!(self, Self::AnswerFile | Self::OracleAndAnswerFile)
    }
}

impl Expected {
    /// Gives the answers to a test that cannot do without them.
    pub fn required(self) -> Result<Answers, JudgeError> {
        match self {
            Self::Known(answers) => Ok(answers),
            Self::Unasked => Err(JudgeError::new("its answer file is missing")),
            Self::TooLarge(why) => Err(JudgeError::new(why)),
            Self::Failed(error) => Err(error),
        }
    }

    pub(super) fn failed(reason: impl Into<String>) -> Self {
        Self::Failed(JudgeError::new(reason))
    }

    pub fn answers(&self) -> Option<&Answers> {
        if let Self::Known(answers) = self { Some(answers) } else { None }
    }

    pub fn known(self) -> Option<Answers> {
        if let Self::Known(answers) = self { Some(answers) } else { None }
    }
}

impl Jury {
    /// Gives the oracle's answer to a file that parses. `patience` shortens a program's time limit.
    pub fn ask(
        &self,
        input: &[u8],
        patience: Option<Duration>,
        stop: StopToken,
    ) -> Result<Expected> {
        let Some(oracle) = &self.oracle else {
            return Ok(Expected::Unasked);
        };
        Ok(self.unless_blank(oracle.answer(
            input,
            patience.into_iter().chain(self.patience).min(),
            stop,
        )?))
    }

    /// Gives the oracle's answers to many small files, or None if it fails on one of them.
    pub fn ask_each(
        &self,
        inputs: &[Vec<u8>],
        patience: Duration,
        stop: StopToken,
    ) -> Result<Option<Vec<Vec<u8>>>> {
        if let Some(reference) = self.reference() {
            reference.program()?.prefetch(inputs, stop);
        }
        let answer = |input| Ok(self.ask(input, Some(patience), stop)?.known().map(|it| it.text));
        inputs.iter().map(Vec::as_slice).map(answer).collect()
    }

    /// Replaces an answer from a warm start by that of a new process.
    pub fn ask_again(&self, input: &[u8], expected: Expected, stop: StopToken) -> Result<Expected> {
        Ok(match (expected, &self.oracle) {
            (Expected::Known(answers), Some(oracle))
                if answers.source == AnswerSource::WarmStart =>
            {
                self.unless_blank(oracle.confirm(input, answers, stop)?)
            }
            (expected, _) => expected,
        })
    }

    /// Gives the oracle's answer from a new process, which is fit to be saved.
    pub fn ask_afresh(&self, input: &[u8], stop: StopToken) -> Result<Expected> {
        self.ask_again(input, self.ask(input, None, stop)?, stop)
    }

    /// Gives the right answers, for a command that cannot go on without them.
    pub fn solve(&self, input: &[u8]) -> Result<Answers> {
        self.required_oracle()?;
        Ok(self.ask_afresh(input, StopToken::INTERRUPT)?.required()?)
    }

    /// A program that prints nothing has most likely read or written the wrong file.
    fn unless_blank(&self, expected: Expected) -> Expected {
        match (&expected, &self.oracle) {
            (Expected::Known(answers), Some(oracle))
                if oracle.tool().is_some() && answers.text.trim_ascii().is_empty() =>
            {
                Expected::failed(format!("the reference {} printed nothing", oracle.name()))
            }
            _ => expected,
        }
    }

    /// Takes the oracle's answer, and checks the answer file against it. The answer file alone
    /// serves where there is no oracle, or the input is too large for the reference.
    pub fn answers_to(&self, inquiry: Inquiry, observer: &dyn Observer) -> Result<Expected> {
        let Inquiry { input, answer_file, patience, stop } = inquiry;
        let Some(file) = answer_file else {
            return Ok(match self.ask(input, patience, stop)? {
                Expected::TooLarge(why) => {
                    Expected::TooLarge(format!("it has no answer file, and {why}"))
                }
                expected => expected,
            });
        };
        let saved = match file.load() {
            Ok(bytes) => answer_text(&bytes),
            Err(error) => return Ok(Expected::failed(format!("{error:#}"))),
        };
        let alone = || {
            let text = without_sample_heading(&saved).to_vec();
            Ok(Expected::Known(Answers::new(text, AnswerSource::AnswerFile)))
        };
        let Some(oracle) = &self.oracle else { return alone() };
        // A blank answer is no failure here, since the answer file may say the same.
        let mut answers = match oracle.answer(input, patience, stop)? {
            Expected::Known(answers) => answers,
            Expected::TooLarge(_) => return alone(),
            failed => return Ok(failed),
        };
        let checked = if self.takes_any_answer_file() {
            let output = std::mem::replace(&mut answers.text, saved);
            let rejection =
                self.compare(TestText { input, expected: &answers.text }, &output, stop)?;
            rejection.map_or(AnswerFile::Right { ignored: Vec::new() }, AnswerFile::Wrong)
        } else {
            self.check_answer_file(TestText { input, expected: &answers.text }, &saved, stop)?
        };
        let name = &file.name;
        Ok(match checked {
            AnswerFile::Right { ignored } => {
                for line in ignored {
                    observer.warn(&format!("{name}: ignored the line {line}"));
                }
                Expected::Known(Answers { source: AnswerSource::OracleAndAnswerFile, ..answers })
            }
            AnswerFile::Wrong(Rejection { verdict: Verdict::JudgeError, reason, .. }) => {
                Expected::failed(reason)
            }
            AnswerFile::Wrong(Rejection { reason, .. }) if oracle.tool().is_some() => {
                Expected::failed(format!(
                    "the answer file {name} and the reference {} disagree: {reason}",
                    oracle.name()
                ))
            }
            AnswerFile::Wrong(Rejection { reason, .. }) => {
                Expected::failed(format!("the answer file {name} is wrong: {reason}"))
            }
        })
    }

    /// A Kattis answer file holds whatever its validator wants, and need not be a right output.
    pub(super) fn takes_any_answer_file(&self) -> bool {
        matches!(&self.comparison, Comparison::Program(checker) if checker.protocol == Protocol::Kattis)
    }
}
