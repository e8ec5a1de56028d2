//! `fuzz`: mutation fuzzing of every parser, or of a user's program, on stable Rust.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Status;
use super::context::Context;
use super::options::{LimitOptions, ShrinkOptions};
use super::reporting::ReportOptions;
use super::shorthand::Programs;
use crate::commands::fuzz::{Request, Skip, fuzz};
use crate::exec::Start;
use crate::report::Body;
use crate::text::units;

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    programs: Programs,
    /// What to leave out, with commas between: one way of saving a valid file, all damaged files, or one kind of failure on a damaged file
    #[arg(long, value_name = "KIND", requires = "tested", value_delimiter = ',', value_parser = skip())]
    skip: Vec<Skip>,
    /// Stop after this long [default: 10s, unless --runs is given]
    #[arg(long, value_name = "TIME", value_parser = units::positive_duration)]
    time: Option<Duration>,
    /// Stop after this many inputs for each problem
    #[arg(long, visible_alias = "cases", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// The same seed gives the same inputs [default: picked and printed]
    #[arg(long, value_name = "SEED")]
    seed: Option<u64>,
    /// Try one saved input, and generate no others
    #[arg(long, value_name = "FILE", conflicts_with_all = ["time", "runs", "seed"])]
    replay: Option<PathBuf>,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    shrinking: ShrinkOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

fn skip() -> impl TypedValueParser<Value = Skip> {
    let named = |name: String| Skip::all().find(|skip| skip.name() == name);
    PossibleValuesParser::new(Skip::all().map(Skip::name))
        .map(move |name| named(name).expect("clap has checked the name"))
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    let destinations = options.report.checked(&options.replay, &context)?;
    context.choices.add(options.limits.settings(false));
    // A second build has the sanitizers, since only the plain one can be held to the limits.
    context.choices.flags.sanitize = false;
    context.choices.start = Start::Reused;
    let exec = options.programs.choose(&mut context)?;
    let setup = context.setup()?;
    let request = Request {
        exec,
        skipped: options.skip.clone(),
        seed: if options.replay.is_some() { 0 } else { context.seed(options.seed) },
        runs: options.runs,
        time: options.time,
        shrinking: options.shrinking.plan(),
        replay: options.replay.clone(),
    };
    destinations.conclude(&setup, Body::Fuzz(fuzz(&setup, &request)?))
}
