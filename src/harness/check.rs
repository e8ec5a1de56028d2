//! `check`: the verdict on one output that is already in a file.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::judge::{Truth, find_truth};
use super::setup::Setup;
use crate::problems::checker::TestText;
use crate::puzzle::{Rejection, Verdict};
use crate::system::interrupt;
use crate::testset::Entry;

pub(crate) enum Checked {
    Right {
        answers: usize,
    },
    /// A WA or a PE.
    Wrong(Rejection),
}

/// An error is the jury's fault, or ours.
pub(crate) fn check(
    setup: &mut Setup,
    input: &Path,
    output: &Path,
    answer: Option<&Path>,
) -> Result<Checked> {
    let entry = setup.single_input(input)?;
    let loaded = setup.load_input(&entry)?;
    let answers = loaded.cases;
    let jury = setup.jury(&loaded.problem)?;
    let input = loaded.into_text_for(&jury)?;
    let expected = match find_truth(setup, &jury, &input, answer.map(Entry::named).as_ref())? {
        Truth::Known(expected) => expected,
        Truth::Unknown(why) => bail!("{}: {why}", entry.name),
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
