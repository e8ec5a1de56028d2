//! `audit`: what a test set lets through.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::context::Context;
use super::options::{LimitOptions, WrongOptions};
use super::reporting::ReportOptions;
use crate::commands::audit::{MutantSearch, audit};
use crate::exec::Start;
use crate::report::Body;
use crate::text::units;

#[derive(Args)]
pub(super) struct Options {
    /// The tests: folders, zips, packages or input files
    #[arg(value_name = "DIR", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    wrong: WrongOptions,
    /// Also try small edits of the reference, and name those that pass the tests and are wrong
    #[arg(long)]
    mutants: bool,
    /// How long to search for inputs that show them wrong [default: a fixed effort, and at most 40s]
    #[arg(long, value_name = "TIME", requires = "mutants", value_parser = units::positive_duration)]
    mutant_time: Option<Duration>,
    /// The same seed gives the same inputs in that search [default: picked and printed]
    #[arg(long, value_name = "SEED", requires = "mutants")]
    seed: Option<u64>,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    let destinations = options.report.checked(&options.paths, &context)?;
    context.choices.add(options.limits.settings(options.wrong.lenient));
    context.choices.start = Start::Reused;
    let mut setup = context.setup()?;
    let mutants = options
        .mutants
        .then(|| MutantSearch { seed: context.seed(options.seed), time: options.mutant_time });
    let audited = audit(&mut setup, &options.paths, &options.wrong.programs(), mutants)?;
    let status = destinations.conclude(&setup, Body::Audit(audited.report))?;
    Ok(status.unusable_if(audited.has_unreadable))
}
