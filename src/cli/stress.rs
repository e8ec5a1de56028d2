//! `stress`: generate, cross-check, time, shrink.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;

use super::context::Context;
use super::options::{self, FixOptions, LimitOptions, ShrinkOptions};
use super::reporting::ReportOptions;
use super::shorthand::Programs;
use super::{Status, watch};
use crate::commands::postmortem::Postmortem;
use crate::commands::stress::{Request, stress};
use crate::config::Setup;
use crate::exec::Start;
use crate::problem::size_limits::SizeLimits;
use crate::report::{Body, Shard};
use crate::text::units;

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    programs: Programs,
    /// Stop after this many cases of each problem
    #[arg(long, visible_alias = "runs", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Stop the whole search after this long [default: 10s, unless --cases is given]
    #[arg(long, value_name = "TIME", value_parser = units::positive_duration)]
    time: Option<Duration>,
    /// The same seed gives the same cases [default: picked and printed]
    #[arg(long, value_name = "SEED")]
    seed: Option<u64>,
    /// Run again whenever the program or the reference is saved, until Ctrl-C
    #[arg(long, requires = "tested")]
    watch: bool,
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
    #[arg(long, requires = "tested", conflicts_with_all = ["shard", "pace"])]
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
    let destinations = options.report.checked([], &context)?;
    context.choices.add(options.limits.settings(options.lenient));
    context.choices.start = Start::Reused;
    let exec = options.programs.choose(&mut context)?;
    ensure!(exec.is_some() || options.fixing.time().is_none(), "--fix needs a program to test");
    let search = |setup: &Setup| {
        let request = Request {
            exec: exec.clone(),
            cases: options.cases,
            time: options.time,
            seed: context.seed(options.seed),
            family: options.family.clone(),
            max_size: options.max_size,
            loose: options.loose,
            slowest: options.slowest,
            shard: options.shard,
            size_limits: options.pace,
            shrinking: options.shrinking.plan(),
        };
        let postmortem =
            exec.as_ref().map(|exec| Postmortem::start(setup, exec, options.fixing.time()));
        let (report, tested) = stress(setup, &request)?;
        destinations.conclude_with_postmortem(setup, Body::Stress(report), postmortem.zip(tested))
    };
    match &exec {
        Some(exec) if options.watch => watch::repeat_on_each_save(&context, exec, &search),
        _ => search(&context.setup()?),
    }
}
