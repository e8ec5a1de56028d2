//! `stress`: generate, cross-check, time, shrink.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::context::Context;
use super::options::{self, FixOptions, LimitOptions, ShrinkOptions};
use super::reporting::ReportOptions;
use crate::commands::postmortem::Postmortem;
use crate::commands::stress::{Request, stress};
use crate::exec::{Exec, Start};
use crate::problem::size_limits::SizeLimits;
use crate::report::{Body, Shard};
use crate::text::units;

#[derive(Args)]
pub(super) struct Options {
    /// The program to test: a source file in C, C++, Go, Java, JavaScript, Kotlin, Pascal, Python or Rust, or a command line [default: the built-in solvers]
    #[arg(long, value_name = "CMD")]
    exec: Option<OsString>,
    /// Stop after this many cases of each problem
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Stop the whole search after this long [default: 10s, unless --cases is given]
    #[arg(long, value_name = "TIME", value_parser = units::positive_duration)]
    time: Option<Duration>,
    /// The same seed gives the same cases [default: picked and printed]
    #[arg(long, value_name = "SEED")]
    seed: Option<u64>,
    /// Use only this kind of case; `mazebench gen --list` names the families
    #[arg(long, value_name = "FAMILY")]
    family: Option<String>,
    /// The longest side of a grid [default: the problem's limit]
    #[arg(long, value_name = "N")]
    max_size: Option<usize>,
    /// For a built-in puzzle, also make inputs that mazebench accepts and the judge would never send
    #[arg(long)]
    loose: bool,
    /// Look for the valid input on which the program is slowest, instead of a bug, and save it
    #[arg(long, requires = "exec", conflicts_with_all = ["shard", "pace"])]
    slowest: bool,
    /// Accept right words with wrong spacing or line breaks, which matter in a drawing, a built-in puzzle or a package
    #[arg(long)]
    lenient: bool,
    /// Run only part I of N of the cases, so that several machines can share a run
    #[arg(long, value_name = "I/N", requires_all = ["cases", "seed"], value_parser = options::shard)]
    shard: Option<Shard>,
    /// Only for replaying a run: the sizes that the reference managed in it [default: measured]
    #[arg(long, value_name = "PACE")]
    pace: Option<SizeLimits>,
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
    let destinations = options.report.checked([], &context.registry)?;
    context.choices.add(options.limits.settings(options.lenient));
    context.choices.start = Start::Reused;
    context.choices.required_by = options.exec.as_ref().map(|_| "--exec");
    let setup = context.into_setup()?;
    let request = Request {
        exec: options.exec.as_ref().map(Exec::new),
        cases: options.cases,
        time: options.time,
        seed: options::seed(options.seed),
        family: options.family.clone(),
        max_size: options.max_size,
        loose: options.loose,
        slowest: options.slowest,
        shard: options.shard,
        size_limits: options.pace,
        shrinking: options.shrinking.plan(),
    };
    let postmortem =
        request.exec.as_ref().map(|exec| Postmortem::start(&setup, exec, options.fixing.time()));
    let (report, tested) = stress(&setup, &request)?;
    destinations.conclude_with_postmortem(&setup, Body::Stress(report), postmortem.zip(tested))
}
