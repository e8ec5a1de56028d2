//! `report`: merge saved reports and render them.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::{Status, console};
use crate::harness::reports::merge_and_render;

#[derive(Args)]
pub(super) struct Options {
    /// Reports saved with --json
    #[arg(value_name = "JSON", required = true)]
    reports: Vec<PathBuf>,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print the merged report in place of the table
    #[arg(long)]
    json: bool,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let Options { reports, html, junit, json } = options;
    let reports = merge_and_render(reports, html.as_deref(), junit.as_deref(), &context.registry)?;
    let mut status = Status::FINE;
    for (index, report) in reports.iter().enumerate() {
        if index > 0 {
            console::print("\n")?;
        }
        status = status.max(console::print_report(report, *json, &context.registry)?);
    }
    Ok(status)
}
