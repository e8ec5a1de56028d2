//! `audit`: what a test set lets through.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::context::Context;
use super::options::{LimitOptions, WrongOptions};
use super::reporting::ReportOptions;
use crate::commands::audit::audit;
use crate::report::Body;

#[derive(Args)]
pub(super) struct Options {
    /// The tests: folders, zips, packages or input files
    #[arg(value_name = "DIR", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    wrong: WrongOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    let destinations = options.report.checked(&options.paths, &context.registry)?;
    context.choices.add(options.limits.settings(options.wrong.lenient));
    context.choices.is_search = true;
    let mut setup = context.into_setup()?;
    let audited = audit(&mut setup, &options.paths, &options.wrong.programs())?;
    let status = destinations.conclude(&setup, Body::Audit(audited.report))?;
    Ok(status.unusable_if(audited.has_unreadable))
}
