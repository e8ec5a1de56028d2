//! `audit`: what a test set lets through.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::{Status, console};
use crate::harness::audit::audit;
use crate::report::Body;

#[derive(Args)]
pub(super) struct Options {
    /// Directories, zips or input files
    #[arg(value_name = "DIR", required = true)]
    paths: Vec<PathBuf>,
    /// Print a report in place of the table
    #[arg(long)]
    json: bool,
}

pub(super) fn run(context: Context, options: &Options) -> Result<Status> {
    let setup = context.into_setup()?;
    let audited = audit(&setup, &options.paths)?;
    let status = console::conclude(&setup, Body::Audit(audited.report), options.json)?;
    Ok(status.unusable_if(audited.has_unreadable))
}
