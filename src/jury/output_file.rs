//! Judges an output that is already in a file, by the rules that hold for a program's.

use std::io::{self, ErrorKind};

use anyhow::Result;

use super::{Answers, Jury};
use crate::problem::answering::TestText;
use crate::problem::{JudgeError, Rejection, Verdict};
use crate::system::interrupt::StopToken;

impl Jury {
    /// Gives the WA or PE of an output, if it has one. One that cannot be judged is an error.
    pub fn judge_output(
        &self,
        input: &[u8],
        answers: &Answers,
        output: &[u8],
    ) -> Result<Option<Rejection>> {
        let (test, stop) = (TestText { input, expected: &answers.text }, StopToken::INTERRUPT);
        let Some(rejection) = self.compare(test, output, stop)? else { return Ok(None) };
        if let Some(guess) = self.excuse(test, output) {
            let reason = format!(
                "the output may be right too ({}). The guess: {}",
                rejection.reason, guess.text
            );
            return Err(JudgeError::new(reason).into());
        }
        match self.confirm(test, answers.source, output, rejection, stop)? {
            Rejection { verdict: Verdict::JudgeError, reason, .. } => {
                Err(JudgeError::new(reason).into())
            }
            rejection => Ok(Some(rejection)),
        }
    }

    /// Gives the verdict on an output that cannot be read, if that is its program's fault.
    pub fn judge_unreadable_output(&self, name: &str, error: &io::Error) -> Option<Rejection> {
        match error.kind() {
            ErrorKind::FileTooLarge => {
                Some(Rejection::new(Verdict::WrongAnswer, error.to_string()))
            }
            // For testlib, a program that never writes its output file is at fault.
            ErrorKind::NotFound => Some(Rejection::new(
                Verdict::Presentation,
                format!("there is no output file {name}"),
            )),
            _ => None,
        }
    }
}
