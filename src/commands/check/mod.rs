//! `check`: the verdict on one output that is already in a file.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::config::Setup;
use crate::config::outputs::{Output, XML_RESULT};
use crate::jury::{Expected, Inquiry};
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
    let Some(result) = request.result else { return rule(setup, request) };
    let reads: Vec<&Path> =
        [request.input, request.output].into_iter().chain(request.answer).collect();
    Output::Message.ensure_may_replace(result, &reads, &setup.registry)?;
    let ruling = rule(setup, request);
    let mut message = match &ruling {
        Ok(checked) => checked.message(),
        Err(error) => format!("{error:#}"),
    };
    if let Convention::Testlib { is_xml: true } = request.convention {
        message = xml_result(&ruling, &message);
    }
    files::write(result, Existing::Replace, (message + "\n").as_bytes())?;
    ruling
}

fn xml_result(ruling: &Result<Checked>, message: &str) -> String {
    let outcome = match ruling {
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

fn rule(setup: &mut Setup, request: &Request) -> Result<Checked> {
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
    let expected = match jury.truth(Inquiry::in_full(&input, answer.as_ref()), setup.observer)? {
        Expected::Known(expected) => expected,
        Expected::Missing(why) | Expected::Failed(why) => bail!("{}: {why}", entry.name),
    };
    let output = Entry::named(output);
    let text = match output.source.load() {
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            return Ok(Checked::Wrong(Rejection::new(Verdict::WrongAnswer, error.to_string())));
        }
        // For testlib, a program that never writes its output file is at fault.
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let reason = format!("there is no output file {}", output.name);
            return Ok(Checked::Wrong(Rejection::new(Verdict::Presentation, reason)));
        }
        loaded => loaded.with_context(|| format!("cannot read {}", output.name))?,
    };
    let text = match request.convention {
        Convention::Testlib { .. } => text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text),
        Convention::Kattis { .. } => &text,
    };
    match jury.rule_on_output(&input, &expected, text)? {
        None => Ok(Checked::Right { answers }),
        Some(Rejection { verdict: Verdict::JudgeError, reason, .. }) => bail!("{reason}"),
        Some(rejection) => Ok(Checked::Wrong(rejection)),
    }
}
