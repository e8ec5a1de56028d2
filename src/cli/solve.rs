//! `solve`: answers for stdin, files, directories and zips.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::console::Console;
use super::context::Context;
use crate::commands::solve::solve;
use crate::exec::Start;

#[derive(Args)]
pub(super) struct Options {
    /// Input files, or folders or zips of them [default: stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the answers to files in this folder: a/b.in is answered in DIR/a/b.out
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Writes answers without drawing over the progress bar.
struct Answers<'a>(&'a Console);

impl Write for Answers<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.above_bar(|| io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    context.choices.start = Start::Copied;
    let mut out = Answers(context.console);
    let is_all_solved =
        solve(&mut context.setup()?, &options.paths, options.out.as_deref(), &mut out)?;
    Ok(Status::FINE.unusable_if(!is_all_solved))
}
