//! `audit`: what a test set lets through.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::context::Context;
use super::reporting::ReportOptions;
use crate::harness::audit::audit;
use crate::report::Body;

#[derive(Args)]
pub(super) struct Options {
    /// Directories, zips or input files
    #[arg(value_name = "DIR", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportOptions,
}

pub(super) fn run(context: Context, options: &Options) -> Result<Status> {
    let destinations = options.report.checked(&options.paths, &context.registry)?;
    let setup = context.into_setup()?;
    let audited = audit(&setup, &options.paths)?;
    let status = destinations.conclude(&setup, Body::Audit(audited.report))?;
    Ok(status.unusable_if(audited.has_unreadable))
}
