//! `check`: the verdict on one output that is already in a file.

use std::path::Path;

use anyhow::{Result, anyhow, bail};

use crate::config::Setup;
use crate::config::outputs::{Output, XML_RESULT};
use crate::jury::{Inquiry, Jury};
use crate::problem::{Rejection, Verdict};
use crate::system::files::{self, Existing};
use crate::testset::Entry;
use crate::text::{counted, printable_lines};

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
    pub convention: Convention,
}

pub(crate) enum Convention {
    /// With `-appes` the result is XML.
    Testlib {
        is_xml: bool,
    },
    Kattis {
        flags: Vec<String>,
    },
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
    let Some(result) = request.result else { return judge(setup, request) };
    let reads: Vec<&Path> =
        [request.input, request.output].into_iter().chain(request.answer).collect();
    Output::Message.ensure_may_replace(result, &reads, &setup.registry)?;
    let checked = judge(setup, request);
    let mut message = match &checked {
        Ok(checked) => checked.message(),
        Err(error) => format!("{error:#}"),
    };
    if let Convention::Testlib { is_xml: true } = request.convention {
        message = xml_result(&checked, &message);
    }
    files::write(result, Existing::Replace, (message + "\n").as_bytes())?;
    checked
}

fn xml_result(checked: &Result<Checked>, message: &str) -> String {
    let outcome = match checked {
        Ok(Checked::Right { .. }) => "accepted",
        Ok(Checked::Wrong(Rejection { verdict: Verdict::Presentation, .. })) => {
            "presentation-error"
        }
        Ok(Checked::Wrong(_)) => "wrong-answer",
        Err(_) => "fail",
    };
    // The spaces around `=` are testlib's, and a judge may look for just that text.
    let text = maud::html! { (printable_lines(message)) }.into_string();
    format!("{XML_RESULT} outcome = \"{outcome}\">{text}</result>")
}

fn judge(setup: &mut Setup, request: &Request) -> Result<Checked> {
    let Request { input, output, answer, .. } = *request;
    let flags = match &request.convention {
        Convention::Kattis { flags } => &flags[..],
        Convention::Testlib { .. } => &[],
    };
    let entry = setup.single_input(input)?;
    let loaded = setup.load_input(&entry)?;
    let answers = loaded.cases;
    let jury = setup.jury(&loaded.problem)?.with_validator_flags(flags)?;
    let input = loaded.into_text_for(&jury)?;
    let answer = answer.map(Entry::named);
    let output = Entry::named(output);
    let loaded = output.source.load();
    let verdict_of = |jury: &Jury| {
        let expected =
            jury.answers_to(Inquiry::in_full(&input, answer.as_ref()), setup.observer)?;
        let expected =
            expected.required().map_err(|error| anyhow!("{}: {}", entry.name, error.reason))?;
        match &loaded {
            Ok(text) => jury.judge_output(&input, &expected, without_mark(text, request)),
            Err(error) => match jury.judge_unreadable_output(&output.name, error) {
                None => bail!("cannot read {}: {error}", output.name),
                rejection => Ok(rejection),
            },
        }
    };
    // A judge calls this for every test, so a reference is built and run only before a rejection.
    let is_right = answer.is_some()
        && jury.without_reference().is_some_and(|alone| matches!(verdict_of(&alone), Ok(None)));
    let rejection = if is_right { None } else { verdict_of(&jury)? };
    Ok(rejection.map_or(Checked::Right { answers }, Checked::Wrong))
}

fn without_mark<'a>(output: &'a [u8], request: &Request) -> &'a [u8] {
    match request.convention {
        Convention::Testlib { .. } => output.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(output),
        Convention::Kattis { .. } => output,
    }
}
