//! `fuzz`: mutation fuzzing of every parser, on stable Rust.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::reporting::ReportOptions;
use super::{Status, options};
use crate::harness::fuzz::{Request, fuzz};
use crate::report::Body;
use crate::text::units;

#[derive(Args)]
pub(super) struct Options {
    /// Stop after this long [default: 10s, unless --runs is given]
    #[arg(long, value_name = "D", value_parser = units::positive_duration)]
    time: Option<Duration>,
    /// Stop after this many inputs for each puzzle
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// The same seed gives the same inputs [default: picked and printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Where each finding gets a new folder
    #[arg(long, value_name = "DIR", default_value = "mazebench-failures")]
    failures: PathBuf,
    /// Check one saved input, from this fuzzer or from cargo-fuzz
    #[arg(long, value_name = "FILE", conflicts_with_all = ["time", "runs", "seed"])]
    replay: Option<PathBuf>,
    #[command(flatten)]
    report: ReportOptions,
}

pub(super) fn run(context: Context, options: &Options) -> Result<Status> {
    options.report.check(&options.replay, &context.registry)?;
    let setup = context.into_setup()?;
    let request = Request {
        seed: if options.replay.is_some() { 0 } else { options::seed(options.seed) },
        runs: options.runs,
        time: options.time,
        failures: options.failures.clone(),
        replay: options.replay.clone(),
    };
    options.report.conclude(&setup, Body::Fuzz(fuzz(&setup, &request)?))
}
