//! The right answer to a test, from the oracle and from its answer file.

use std::time::Duration;

use anyhow::Result;

use super::oracle::Reply;
use super::{AnswerFile, Jury, answer_text};
use crate::config::Setup;
use crate::problem::checker::TestText;
use crate::problem::{Rejection, Verdict};
use crate::system::interrupt::StopToken;
use crate::testset::Entry;

/// A reference that only double-checks an answer file is not waited for longer.
pub(crate) const DOUBLE_CHECK_TIME: Duration = Duration::from_secs(2);

/// The right answer to a test.
pub(crate) enum Truth {
    Known(Vec<u8>),
    /// The jury's fault, with this reason.
    Unknown(String),
    /// Nothing gives it, for this reason.
    Missing(String),
}

/// How long to wait for the oracle.
#[derive(Clone, Copy)]
pub(crate) struct Asking<'a> {
    /// It shortens a reference's time limit.
    pub patience: Option<Duration>,
    pub stop: StopToken<'a>,
}

impl Asking<'_> {
    pub const IN_FULL: Self = Self { patience: None, stop: StopToken::INTERRUPT };
}

/// Takes the oracle's answer if there is one, and checks the answer file against it. The answer
/// file alone serves where there is no oracle, or the input is too large for the reference.
pub(crate) fn find_truth(
    setup: &Setup,
    jury: &Jury,
    input: &[u8],
    answer: Option<&Entry>,
    Asking { patience, stop }: Asking,
) -> Result<Truth> {
    let saved = match answer.map(Entry::load).transpose() {
        Ok(saved) => saved.as_deref().map(answer_text),
        Err(error) => return Ok(Truth::Unknown(format!("{error:#}"))),
    };
    let Some(oracle) = &jury.oracle else {
        return Ok(
            saved.map_or(Truth::Missing("its answer file is missing".to_owned()), Truth::Known)
        );
    };
    let patience = saved.as_ref().map(|_| DOUBLE_CHECK_TIME).into_iter().chain(patience).min();
    let expected = match oracle.answer(input, patience, stop)? {
        Reply::Answered(answers) => answers.text,
        Reply::TooSlow => {
            let why = format!(
                "it has no answer file, and is too large for the reference {}",
                oracle.name()
            );
            return Ok(saved.map_or(Truth::Missing(why), Truth::Known));
        }
        Reply::Failed(why) => {
            return Ok(Truth::Unknown(format!("the reference {} failed: {why}", oracle.name())));
        }
    };
    let (Some(saved), Some(answer)) = (saved, answer) else {
        if oracle.is_program() && expected.trim_ascii().is_empty() {
            return Ok(Truth::Unknown(format!("the reference {} printed nothing", oracle.name())));
        }
        return Ok(Truth::Known(expected));
    };
    let test = TestText { input, expected: &expected };
    match jury.check_answer_file(test, &saved, stop)? {
        AnswerFile::Right { ignored } => {
            for line in ignored {
                setup.observer.warn(&format!("{}: ignored the line {line}", answer.name));
            }
            Ok(Truth::Known(expected))
        }
        AnswerFile::Wrong(Rejection { verdict: Verdict::JudgeError, reason, .. }) => {
            Ok(Truth::Unknown(reason))
        }
        AnswerFile::Wrong(Rejection { reason, .. }) if oracle.is_program() => {
            let (file, reference) = (&answer.name, oracle.name());
            Ok(Truth::Unknown(format!(
                "the answer file {file} and the reference {reference} disagree: {reason}"
            )))
        }
        AnswerFile::Wrong(Rejection { reason, .. }) => {
            Ok(Truth::Unknown(format!("the answer file {} is wrong: {reason}", answer.name)))
        }
    }
}
