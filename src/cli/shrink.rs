//! `shrink`: minimise a failing input that the user already has.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use clap::Args;

use super::context::Context;
use super::options::{FixOptions, LimitOptions, ShrinkOptions};
use super::reporting::ReportOptions;
use super::{Status, shorthand};
use crate::commands::postmortem::Postmortem;
use crate::commands::shrink::shrink;
use crate::exec::{Exec, Start};
use crate::report::Body;

#[derive(Args)]
pub(super) struct Options {
    /// An input on which the program fails, then the program's source file, and then the reference's
    #[arg(value_name = "FILE", required = true, num_args = 1..=3)]
    paths: Vec<PathBuf>,
    /// The program to test: a source file in C, C++, Go, Java, JavaScript, Kotlin, Pascal, Python or Rust, or a command line
    #[arg(long, value_name = "CMD")]
    exec: Option<OsString>,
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
    let (sources, inputs) = shorthand::programs_and_inputs(&options.paths, &[]);
    let [file] = &inputs[..] else { bail!("give one input on which the program fails") };
    let mut programs = options.exec.iter().map(Exec::new).chain(sources);
    let exec =
        programs.next().context("give the program's source file, or its command line as --exec")?;
    for reference in programs {
        shorthand::set_reference(&mut context, Some(&reference.line))?;
    }
    let destinations = options.report.checked([file], &context)?;
    context.choices.add(options.limits.settings(options.lenient));
    context.choices.start = Start::Reused;
    // Limits guessed from small samples would forbid the input. A pipe cannot be read twice.
    if context.choices.has_only_samples() && file.is_file() {
        context.choices.flags.samples.push(file.clone());
    }
    let mut setup = context.setup()?;
    let postmortem = Postmortem::start(&setup, &exec, options.fixing.time());
    let (report, tested) = shrink(&mut setup, file, &exec, &options.shrinking.plan())?;
    destinations.conclude_with_postmortem(
        &setup,
        Body::Shrink(report),
        Some(postmortem).zip(tested),
    )
}
