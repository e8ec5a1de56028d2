//! `shrink`: minimise a failing input that the user already has.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::context::Context;
use super::options::{FixOptions, LimitOptions, ShrinkOptions};
use super::reporting::ReportOptions;
use crate::commands::postmortem::Postmortem;
use crate::commands::shrink::shrink;
use crate::exec::{Exec, Start};
use crate::report::Body;

#[derive(Args)]
pub(super) struct Options {
    /// An input on which the program fails
    file: PathBuf,
    /// The program to test: a source file in C, C++, Go, Java, JavaScript, Kotlin, Pascal, Python or Rust, or a command line
    #[arg(long, value_name = "CMD")]
    exec: OsString,
    /// Accept right words with wrong spacing or line breaks, which matter in a drawing, a built-in puzzle or a package
    #[arg(long)]
    lenient: bool,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    shrinking: ShrinkOptions,
    #[command(flatten)]
    fixing: FixOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    let destinations = options.report.checked([&options.file], &context.registry)?;
    context.choices.add(options.limits.settings(options.lenient));
    context.choices.start = Start::Reused;
    // Limits guessed from small samples would forbid the input. A pipe cannot be read twice.
    if context.choices.has_only_samples() && options.file.is_file() {
        context.choices.flags.samples.push(options.file.clone());
    }
    let mut setup = context.into_setup()?;
    let exec = Exec::new(&options.exec);
    let postmortem = Postmortem::start(&setup, &exec, options.fixing.time());
    let (report, tested) = shrink(&mut setup, &options.file, &exec, &options.shrinking.plan())?;
    destinations.conclude_with_postmortem(
        &setup,
        Body::Shrink(report),
        Some(postmortem).zip(tested),
    )
}
