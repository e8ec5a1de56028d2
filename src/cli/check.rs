//! `check`: a testlib checker and a Kattis output validator.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;

use super::context::Context;
use super::conventions::PolygonOptions;
use super::{Status, console};
use crate::commands::check::{Checked, Convention, Request, check};
use crate::problem::{Rejection, Verdict};
use crate::text::Name;

const WRONG: Status = Status(1);
const PRESENTATION: Status = Status(2);
/// Also for bad usage, since to a judge 2 would be the contestant's fault.
pub(super) const JURY_FAULT: Status = Status(3);

#[derive(Args)]
#[command(
    override_usage = "mazebench check [OPTIONS] INPUT OUTPUT [ANSWER [RESULT [-appes]]]\n       mazebench check --kattis INPUT ANSWER FEEDBACK_DIR [FLAG]... < OUTPUT"
)]
pub(super) struct Options {
    /// The files. The exit status is 0 if the output is right, 1 if it is wrong, 2 for a presentation error, and 3 if it cannot be judged
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Exit with 42 if the output is right and 43 if not, and write the reason to FEEDBACK_DIR/judgemessage.txt
    #[arg(long)]
    kattis: bool,
    /// Accept right words with wrong spacing or line breaks, which matter in a drawing, a built-in puzzle or a package
    #[arg(long)]
    lenient: bool,
    /// Write RESULT as XML; testlib's spelling, -appes, works too
    #[arg(long, conflicts_with = "kattis")]
    appes: bool,
    #[command(flatten)]
    _polygon: PolygonOptions,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    let message_file;
    let request = match (&options.files[..], options.kattis) {
        ([input, answer, feedback, flags @ ..], true) => {
            message_file = feedback.join("judgemessage.txt");
            Request {
                input,
                output: Path::new("-"),
                answer: Some(answer),
                result: Some(&message_file),
                convention: Convention::Kattis { flags: flags.iter().map(Name::spelled).collect() },
            }
        }
        ([input, output, rest @ ..], false) if rest.len() <= 2 => Request {
            input,
            output,
            answer: rest.first().map(PathBuf::as_path),
            result: rest.get(1).map(PathBuf::as_path),
            convention: Convention::Testlib { is_xml: options.appes },
        },
        _ => bail!("expected INPUT OUTPUT [ANSWER], or --kattis INPUT ANSWER FEEDBACK_DIR"),
    };
    context.choices.flags.lenient = options.lenient;
    let checked = check(&mut context.setup()?, &request)?;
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
