//! `check`: a testlib checker and a Kattis output validator.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;

use super::context::Context;
use super::{Status, console};
use crate::harness::check::{Checked, Request, check};
use crate::puzzle::{Rejection, Verdict};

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

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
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
    context.choices.lenient = options.lenient;
    let request = Request {
        input,
        output,
        answer: answer.map(PathBuf::as_path),
        result: feedback.as_deref(),
    };
    let checked = check(&mut context.into_setup()?, &request)?;
    if !options.kattis {
        console::tell(&checked.message());
    }
    Ok(match checked {
        Checked::Right { .. } if options.kattis => Status::KATTIS_YES,
        Checked::Wrong(_) if options.kattis => Status::KATTIS_NO,
        Checked::Right { .. } => Status::FINE,
        Checked::Wrong(Rejection { verdict: Verdict::Presentation, .. }) => PRESENTATION,
        Checked::Wrong(_) => WRONG,
    })
}
