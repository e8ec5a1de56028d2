//! `check`: a testlib checker and a Kattis output validator.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use clap::Args;

use super::context::Context;
use super::{Status, console};
use crate::harness::judge::check_answer_file;
use crate::harness::ruling::Solved;
use crate::problems::registry::with_puzzle;
use crate::puzzle::Rules;
use crate::report::Verdict;
use crate::system::files::{self, Existing};
use crate::testset::Entry;
use crate::text::counted;

const WRONG: Status = Status(1);
const PRESENTATION: Status = Status(2);
/// Also for bad usage, since to a judge 2 would be the contestant's fault.
pub(super) const JURY_FAULT: Status = Status(3);

#[derive(Args)]
#[command(
    override_usage = "mazebench check [OPTIONS] INPUT OUTPUT [ANSWER [RESULT]]\n       mazebench check --kattis INPUT ANSWER FEEDBACK_DIR < OUTPUT"
)]
pub(super) struct Options {
    /// Exit 0 accepted, 1 wrong, 2 presentation error, 3 the jury's fault
    #[arg(value_name = "FILE", required = true, num_args = 2..)]
    files: Vec<PathBuf>,
    /// Exit 42 or 43, and write the reason to FEEDBACK_DIR/judgemessage.txt
    #[arg(long)]
    kattis: bool,
    /// Accept the right words in another layout
    #[arg(long)]
    lenient: bool,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let (input, output, answer, feedback) = match (&options.files[..], options.kattis) {
        // Kattis passes a problem's `validator_flags` after these.
        ([input, answer, feedback, ..], true) => {
            (input, Path::new("-"), Some(answer), Some(feedback.join("judgemessage.txt")))
        }
        // testlib's fourth argument is a file for the message.
        ([input, output, rest @ ..], false) if rest.len() <= 2 => {
            (input, output.as_path(), rest.first(), rest.get(1).cloned())
        }
        _ => bail!("expected INPUT OUTPUT [ANSWER], or --kattis INPUT ANSWER FEEDBACK_DIR"),
    };
    let ruling = context.open(&Entry::named(input), |source| {
        with_puzzle!(source.kind(), P => rule(&context.solve::<P>(&source.cases::<P>()?)?, output, answer.map(PathBuf::as_path), options.lenient))
    });
    if let Some(path) = feedback {
        let message = ruling
            .as_ref()
            .map_or_else(|error| format!("{error:#}"), |(_, message)| message.clone());
        files::write(&path, Existing::Replace, (message + "\n").as_bytes())?;
    }
    let (status, message) = ruling?;
    if options.kattis {
        return Ok(if status == Status::FINE { Status::KATTIS_YES } else { Status::KATTIS_NO });
    }
    console::tell(&message);
    Ok(status)
}

/// An error is the jury's fault, or ours.
fn rule<P: Rules>(
    solved: &Solved<P>,
    output: &Path,
    answer: Option<&Path>,
    lenient: bool,
) -> Result<(Status, String)> {
    if let Some(answer) = answer.map(Entry::named) {
        check_answer_file(solved, &answer, &|message| console::warn(&message))?;
    }
    let output = Entry::named(output);
    let text = match output.source.load() {
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            return Ok((WRONG, format!("wrong answer: {error}")));
        }
        loaded => loaded.with_context(|| format!("cannot read {}", output.name))?,
    };
    let Err(objection) = solved.judge_output(&text, lenient) else {
        return Ok((Status::FINE, format!("ok: {}", counted(solved.cases.len(), "answer"))));
    };
    ensure!(objection.verdict != Verdict::JudgeError, "{}", objection.reason);
    let (status, kind) = if objection.verdict == Verdict::Presentation {
        (PRESENTATION, "presentation error")
    } else {
        (WRONG, "wrong answer")
    };
    Ok((status, format!("{kind}: {}", objection.reason)))
}
