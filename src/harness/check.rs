//! `check`: the verdict on one output that is already in a file.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::judge::{Asking, Truth, find_truth};
use super::outputs::Output;
use super::setup::Setup;
use crate::problems::checker::TestText;
use crate::puzzle::{Rejection, Verdict};
use crate::system::files::{self, Existing};
use crate::system::interrupt;
use crate::testset::Entry;
use crate::text::counted;

pub(crate) enum Checked {
    Right {
        answers: usize,
    },
    /// A WA or a PE.
    Wrong(Rejection),
}

pub(crate) struct Request<'a> {
    pub input: &'a Path,
    pub output: &'a Path,
    pub answer: Option<&'a Path>,
    /// A file for the message.
    pub result: Option<&'a Path>,
}

impl Checked {
    pub fn message(&self) -> String {
        match self {
            Self::Right { answers } => format!("ok: {}", counted(answers, "answer")),
            Self::Wrong(Rejection { verdict: Verdict::Presentation, reason, .. }) => {
                format!("presentation error: {reason}")
            }
            Self::Wrong(Rejection { reason, .. }) => format!("wrong answer: {reason}"),
        }
    }
}

/// An error is the jury's fault, or ours.
pub(crate) fn check(setup: &mut Setup, request: &Request) -> Result<Checked> {
    let Request { input, output, answer, result } = *request;
    let Some(result) = result else { return rule(setup, input, output, answer) };
    let reads: Vec<&Path> = [input, output].into_iter().chain(answer).collect();
    Output::Message.ensure_may_replace(result, &reads, &setup.registry)?;
    let ruling = rule(setup, input, output, answer);
    let message = match &ruling {
        Ok(checked) => checked.message(),
        Err(error) => format!("{error:#}"),
    };
    files::write(result, Existing::Replace, (message + "\n").as_bytes())?;
    ruling
}

fn rule(setup: &mut Setup, input: &Path, output: &Path, answer: Option<&Path>) -> Result<Checked> {
    let entry = setup.single_input(input)?;
    let loaded = setup.load_input(&entry)?;
    let answers = loaded.cases;
    let jury = setup.jury(&loaded.problem)?;
    let input = loaded.into_text_for(&jury)?;
    let expected =
        match find_truth(setup, &jury, &input, answer.map(Entry::named).as_ref(), Asking::IN_FULL)?
        {
            Truth::Known(expected) => expected,
            Truth::Unknown(why) | Truth::Missing(why) => bail!("{}: {why}", entry.name),
        };
    let output = Entry::named(output);
    let text = match output.source.load() {
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            return Ok(Checked::Wrong(Rejection::new(Verdict::WrongAnswer, error.to_string())));
        }
        loaded => loaded.with_context(|| format!("cannot read {}", output.name))?,
    };
    match jury.judge(
        TestText { input: &input, expected: &expected },
        &text,
        &interrupt::requested,
    )? {
        None => Ok(Checked::Right { answers }),
        Some(Rejection { verdict: Verdict::JudgeError, reason, .. }) => bail!("{reason}"),
        Some(rejection) => Ok(Checked::Wrong(rejection)),
    }
}
